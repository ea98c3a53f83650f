"""Lays the map and its masks over one another, pixel by pixel."""

import logging
import math
from collections.abc import Mapping
from enum import Enum
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdp_nav.errors import InvalidInput
from mdp_nav.maps import OCCUPIED, Frame, Grid, load_map
from mdp_nav.params.planning import PlanningParams
from mdp_nav.planning import pixel_kernel
from mdp_nav.planning.scale import UNKNOWN_MARK, WET_MARK, reach_in_metres

Image = NDArray[np.uint8]

_log = logging.getLogger(__name__)


class Layer(Enum):
    """What a mask means."""

    KEEPOUT = "keepout"  # 100 forbids, 1 to 99 means avoid
    SLIPPERY = "slippery"  # any value above 0
    HAZARD = "hazard"  # any value above 0
    OBSTACLES = "obstacles"  # a Nav2 costmap: 100 is an obstacle, the rest is its own inflation


class Layers(NamedTuple):
    """Where the robot may not be, the brinks of hazards, and what else each pixel costs."""

    wall: Image
    hazard: Image | None
    marks: Image | None


def load_masks(params: PlanningParams) -> dict[Layer, Grid]:
    """The mask files that the parameters name."""
    masks = {}
    for name, path in params.masks.values().items():
        try:
            if path:
                masks[Layer(name)] = checked_mask(load_map(str(path)), path)
        except InvalidInput as error:
            raise InvalidInput(f"masks.{name}: {error}") from error
    return masks


def checked_mask(mask: Grid, path: object) -> Grid:
    """A mask from a file. Raises InvalidInput if all of its paint is too pale to mark anything."""
    if mask.data.max() <= 0 and (pale := np.count_nonzero(mask.data)):
        raise InvalidInput(
            f"{path} marks nothing: {pale:,} pixels are grey, pale or transparent, and load as "
            "unknown; paint the zones opaque black, and the rest white"
        )
    return mask


def pixel_frame(grid: Grid, params: PlanningParams) -> Frame:
    """The map's own pixels or, where they are minute beside the robot, blocks of them."""
    reach = reach_in_metres(params, slippery=True) / grid.resolution
    block = math.ceil(reach / (0.8 * pixel_kernel.MAX_REACH))
    rows, columns = (math.ceil(size / block) for size in grid.data.shape)
    return Frame(grid.resolution * block, grid.origin, (rows, columns))


def map_walls(grid: Grid, params: PlanningParams) -> Image:
    """1 at the map's own obstacles. Unknown space counts, since SLAM stores walls that way."""
    if params.allow_unknown:
        return _occupied(grid, params)
    walls = (grid.data.view(np.uint8) >= params.occupied_threshold).view(np.uint8)
    pixel_kernel.clear_specks(np.require(grid.data, requirements="W"), walls)
    return walls


def mask_image(layer: Layer, mask: Grid, frame: Frame) -> Image:
    """A mask's values (0 for unknown) on the pixels of `frame`."""
    if layer is Layer.OBSTACLES:
        return resample((mask.data >= OCCUPIED).view(np.uint8), mask.frame, frame)
    image = resample(mask.data.clip(0, OCCUPIED).view(np.uint8), mask.frame, frame)
    if not image.any() and mask.data.max() > 0:  # no error, since a SLAM map may yet grow there
        _log.warning("the %s mask's zones all lie off the map; check its origin", layer.value)
    return image


def combine(
    grid: Grid, images: Mapping[Layer, Image], params: PlanningParams, frame: Frame
) -> Layers:
    """Fresh images on `frame`, from the map and the masks' `mask_image`s."""
    wall = resample(map_walls(grid, params), grid.frame, frame)
    marks = []
    if Layer.OBSTACLES in images:
        wall |= images[Layer.OBSTACLES]
    if Layer.KEEPOUT in images:
        forbidden = images[Layer.KEEPOUT] == OCCUPIED
        wall |= forbidden
        marks.append(images[Layer.KEEPOUT] * ~forbidden)
    if params.allow_unknown:
        unknown = resample((grid.data < 0).view(np.uint8), grid.frame, frame)
        if marks:  # a pixel has one mark, so the costlier meaning wins
            unknown &= marks[0] * np.float32(params.cost.avoid / 99) <= params.cost.unknown
        marks = [np.where(unknown, np.uint8(UNKNOWN_MARK), marks[0] if marks else np.uint8(0))]
    if Layer.SLIPPERY in images:
        marks.append((images[Layer.SLIPPERY] > 0) * np.uint8(WET_MARK))
    hazard = None
    if Layer.HAZARD in images:
        solid = resample(_occupied(grid, params), grid.frame, frame)
        zone = images[Layer.HAZARD] > 0
        hazard = _brink(zone, solid.view(np.bool_)).view(np.uint8)
        wall |= zone ^ hazard
    return Layers(wall, hazard, reduce(np.bitwise_or, marks) if marks else None)


def resample(image: Image, source: Frame, target: Frame) -> Image:
    """The image on other pixels, each taking the largest value in it, so no thin line is lost."""
    if source == target:
        return image
    result = np.zeros(target.shape, np.uint8)
    if source.resolution > 0.7 * target.resolution:
        pixel_kernel.project(image, result, _affine(target, source), True)
    # Turned pixels of up to sqrt(2) times the size can still fall between the target's centres.
    if source.resolution < 1.5 * target.resolution:
        pixel_kernel.project(image, result, _affine(source, target), False)
    return result


def _occupied(grid: Grid, params: PlanningParams) -> Image:
    return (grid.data >= params.occupied_threshold).view(np.uint8)


def _brink(zone: NDArray[np.bool_], solid: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Where a hazard borders on floor. Stairs behind a wall are no danger to those who pass it."""
    floor = ~(zone | solid)
    beside = np.zeros_like(floor)
    beside[1:] |= floor[:-1]
    beside[:-1] |= floor[1:]
    beside[:, 1:] |= floor[:, :-1]
    beside[:, :-1] |= floor[:, 1:]
    return beside & zone & ~solid


def _affine(source: Frame, target: Frame) -> NDArray[np.float64]:
    """The 2 x 3 matrix that takes (u, v, 1) of one raster to (u, v) of another."""
    span = 1024  # a long base keeps the digits that large map coordinates would cancel
    corner, along, up = target.to_raster(source.to_metres([(0, 0), (span, 0), (0, span)]))
    return np.column_stack([(along - corner) / span, (up - corner) / span, corner]).copy()
