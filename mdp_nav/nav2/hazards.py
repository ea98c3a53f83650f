"""The hazard mask, in the form that Nav2's keepout filter needs."""

import numpy as np

from mdp_nav.maps import OCCUPIED, Frame, Grid
from mdp_nav.planning.layers import resample


def keepout_mask(hazard: Grid | None) -> Grid:
    """100 at every hazard, cropped to them. It is not turned, since the filter ignores a yaw."""
    if hazard is None or not (marked := hazard.data > 0).any():
        return Grid(np.zeros((1, 1), np.int8), 1.0)
    rows, columns = (np.flatnonzero(marked.any(axis=axis))[[0, -1]] + (0, 1) for axis in (1, 0))
    corners = hazard.frame.to_metres([(u, v) for u in columns for v in rows])
    left, bottom = corners.min(axis=0).tolist()
    width, height = np.ceil(np.ptp(corners, axis=0) / hazard.resolution - 1e-6).astype(int).tolist()
    frame = Frame(hazard.resolution, (left, bottom, 0.0), (height, width))
    image = resample(marked.view(np.uint8), hazard.frame, frame)
    return Grid(image.view(np.int8) * np.int8(OCCUPIED), frame.resolution, frame.origin)
