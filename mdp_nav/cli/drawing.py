"""Draws floors, values and routes on matplotlib axes, in metres."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from mdp_nav.errors import InvalidInput
from mdp_nav.maps import OCCUPIED, Frame
from mdp_nav.planning import STEPS, Floor, Layer, Policy, Route

MASK_COLOURS = {
    Layer.SLIPPERY: (60, 150, 255, 130),
    Layer.KEEPOUT: (150, 60, 190, 190),
    Layer.HAZARD: (225, 40, 40, 235),
    Layer.OBSTACLES: (40, 40, 40, 255),
}
_MOST_PIXELS = 2000  # along one side of an image; a figure shows no more
_ARROWS = 45  # along the longer side


def new_figure(width: float = 11.0, height: float = 7.0) -> Figure:
    """A figure that needs no screen. Sizes are in inches, at 110 pixels each."""
    return Figure(figsize=(width, height), dpi=110, layout="constrained")


def save(figure: Figure, path: Path) -> None:
    """Writes a picture in the format that the file's name ends in, or as PNG."""
    try:
        figure.savefig(path, format=path.suffix[1:] or "png")
    except ValueError as error:
        raise InvalidInput(f"cannot draw {path}: {error}") from error


def draw_raster(axes: Axes, frame: Frame, image: NDArray[np.generic], **style: object) -> AxesImage:
    """Shows a [row, column] image where `frame` puts it, turned if the frame is."""
    x, y, yaw = frame.origin
    height, width = (size * frame.resolution for size in frame.shape)
    drawn = AxesImage(axes, origin="lower", extent=(0, width, 0, height))
    drawn.set_data(image)
    drawn.set(transform=Affine2D().rotate(yaw).translate(x, y) + axes.transData, **style)
    return axes.add_image(drawn)


def bounds(floor: Floor) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The lower left and upper right corner (m) of the known part of the map."""
    known = floor.grid.data >= 0
    rows, columns = (np.flatnonzero(known.any(axis=axis) | ~known.any()) for axis in (1, 0))
    corners = [(u, v) for u in (columns[0], columns[-1] + 1) for v in (rows[0], rows[-1] + 1)]
    points = floor.grid.frame.to_metres(corners)
    return points.min(axis=0) - 0.3, points.max(axis=0) + 0.3


def draw_floor(axes: Axes, floor: Floor) -> None:
    """Walls, unknown space and masks, above any values; frames the known part of the map."""
    data = _pooled(floor.grid.data)
    colours = np.zeros((256, 4), np.uint8)
    colours[floor.params.occupied_threshold : 128] = (25, 25, 25, 255)
    colours[128:] = (205, 205, 205, 90 if floor.params.allow_unknown else 255)
    draw_raster(axes, floor.grid.frame, colours[data.view(np.uint8)], zorder=1.6)
    for layer, mask in floor.masks.items():
        share = _pooled(mask.data).clip(0, OCCUPIED) / np.float32(OCCUPIED)
        strength = {Layer.KEEPOUT: share**0.5, Layer.OBSTACLES: share == 1}.get(layer, share > 0)
        image = np.full((*share.shape, 4), MASK_COLOURS[layer], np.uint8)
        image[..., 3] = image[..., 3] * strength
        draw_raster(axes, mask.frame, image, zorder=1.5)
    low, high = bounds(floor)
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), xlabel="x (m)", ylabel="y (m)")
    axes.set_aspect("equal")


def draw_values(axes: Axes, policy: Policy) -> AxesImage:
    """The expected cost to the goal as a heat map. The few costly cells by a ledge saturate."""
    values = np.ma.masked_invalid(policy.values)
    top = max(float(np.percentile(values.compressed(), 97)), 1.0)
    stride = math.ceil(max(values.shape) / _MOST_PIXELS)
    style = {"cmap": "viridis_r", "clim": (0, top), "interpolation": "nearest", "alpha": 0.85}
    return draw_raster(axes, policy.floor.cells, values[::stride, ::stride], **style)


def draw_arrows(axes: Axes, policy: Policy) -> None:
    """The policy's action in a thinned-out lattice of cells."""
    cells = policy.floor.cells
    extent = max(np.ptp(index) for index in np.nonzero(policy.values < np.inf))
    stride = max(math.ceil(extent / _ARROWS), 1)
    rows, columns = (i * stride for i in np.nonzero(policy.actions[::stride, ::stride] >= 0))
    steps = STEPS[policy.actions[rows, columns]]
    tails = cells.centre(rows, columns)
    arrows = cells.centre(rows + steps[:, 0], columns + steps[:, 1]) - tails
    arrows *= 0.65 * stride / np.hypot(*steps.T)[:, None]
    style: dict[str, Any] = {
        "angles": "xy",
        "scale_units": "xy",
        "scale": 1,
        "pivot": "middle",
        "units": "dots",
    }
    axes.quiver(*tails.T, *arrows.T, width=1.2, headwidth=4, color="white", zorder=1.4, **style)


def draw_route(axes: Axes, route: Route) -> None:
    """The route, with its two ends marked."""
    axes.plot(*route.points.T, color="orangered", linewidth=2.2, label="route")
    marker: dict[str, Any] = {"linestyle": "", "markeredgecolor": "black", "zorder": 4}
    axes.plot(*route.points[0], marker="o", color="white", markersize=9, label="start", **marker)
    axes.plot(
        *route.points[-1], marker="*", color="orangered", markersize=17, label="goal", **marker
    )


def _pooled(data: NDArray[np.int8]) -> NDArray[np.int8]:
    """A large image made smaller by block maxima, which keeps its thin walls."""
    stride = math.ceil(max(data.shape) / _MOST_PIXELS)
    for axis in (0, 1) if stride > 1 else ():
        data = np.maximum.reduceat(data, np.arange(0, data.shape[axis], stride), axis=axis)
    return data
