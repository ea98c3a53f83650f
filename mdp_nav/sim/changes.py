"""Ways in which a real floor differs from its map, or looks the same in two places."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from mdp_nav.inputs import Pose
from mdp_nav.maps import FREE, OCCUPIED, UNKNOWN
from mdp_nav.sim.lidar import Lidar
from mdp_nav.sim.world import World

_FURNITURE = 2.0  # m; anything free-standing and no longer than this can be moved
_DOOR_WIDTH, _WALL_DEPTH, _ROOM_SIDE = 0.9, 0.5, 3.0  # m
_DIFFERENT = 0.3  # m between two ranges
_LIDAR = Lidar()


def block(world: World, low: tuple[float, float], high: tuple[float, float]) -> World:
    """Walls off the pixels between two corners (m), on the map too, as when a door shuts."""
    rows, columns = world.grid.frame.index([low, high])
    data = world.grid.data.copy()
    data[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1] = OCCUPIED
    return replace(world, grid=replace(world.grid, data=data))


def move_furniture(world: World, *, seed: int, share: float = 0.5) -> World:
    """Moves a share of the free-standing obstacles by 0.5 to 1.5 m, for the lidar alone."""
    random = np.random.default_rng(seed)
    seen = world.seen or world.grid
    data = seen.data.copy()
    pieces, _ = ndimage.label(world.visible.marked, np.ones((3, 3)))
    for number, box in enumerate(ndimage.find_objects(pieces), start=1):
        longest = max(side.stop - side.start for side in box) * seen.resolution
        if longest <= _FURNITURE and random.random() < share:
            rows, columns = np.nonzero(pieces[box] == number)
            rows, columns = rows + box[0].start, columns + box[1].start
            data[rows, columns] = FREE
            move = random.uniform(0.5, 1.5) * _unit(random.uniform(0, math.tau))
            data[seen.frame.index(seen.frame.centre(rows, columns) + move)] = OCCUPIED
    return replace(world, seen=replace(seen, data=data))


def open_doors(world: World, *, seed: int, spacing: float = 20.0) -> World:
    """Opens about one door in each `spacing` metres of wall face, for the lidar alone.

    Behind it lies whatever the map shows there, or a room where the map is unknown.
    """
    random = np.random.default_rng(seed)
    seen = world.seen or world.grid
    data, frame, solid = seen.data.copy(), seen.frame, world.visible.marked
    faces = frame.centre(*np.nonzero(ndimage.binary_dilation(solid) & ~solid))
    shell = ndimage.binary_dilation(~solid, iterations=math.ceil(0.2 / seen.resolution))
    hidden = (data == UNKNOWN) & ~shell  # SLAM maps store many walls as unknown
    count = math.ceil(len(faces) * seen.resolution / spacing)
    doorway = _rectangle(_WALL_DEPTH, _DOOR_WIDTH, seen.resolution)
    room = _rectangle(_ROOM_SIDE, _ROOM_SIDE, seen.resolution) + np.array([_WALL_DEPTH, 0])
    around = _unit(np.linspace(0, math.tau, 32, endpoint=False))
    for face in random.choice(faces, count, replace=False):
        inwards = around[solid[frame.index(face + around * 2.5 * seen.resolution)]].sum(axis=0)
        cos, sin = _unit(math.atan2(inwards[1], inwards[0]))
        turn = np.array([[cos, sin], [-sin, cos]])
        data[frame.index(face + doorway @ turn)] = FREE
        behind = frame.index(face + room @ turn)
        data[behind] = np.where(hidden[behind], FREE, data[behind])
    return replace(world, seen=replace(seen, data=data))


def unlikeness(world: World, one: Pose, other: Pose, lidar: Lidar = _LIDAR) -> float:
    """The share of beams whose exact ranges differ by over 0.3 m between two poses.

    Near zero, no scan can tell the poses apart, whatever the detector.
    """
    first, second = (np.minimum(lidar.exact(world, at), lidar.range_max) for at in (one, other))
    return float(np.mean(np.abs(first - second) > _DIFFERENT))


def find_twin(world: World, pose: Pose, *, seed: int, apart: float = 3.0) -> Pose:
    """The `offset` for a `Twin` fault: to the most similar view found `apart` metres away or more.

    The twin faces the same way or the opposite way.
    """
    random = np.random.default_rng(seed)
    lidar = Lidar(beams=60)
    spots = world.grid.frame.centre(*np.nonzero(~world.walls.marked))

    def best(points: NDArray[np.float64], turns: tuple[float, ...]) -> Pose:
        far = points[np.hypot(*(points - pose.xy).T) >= apart].tolist()
        views = (Pose(x, y, pose.yaw + turn) for x, y in far for turn in turns)
        return min(views, key=lambda view: unlikeness(world, pose, view, lidar))

    rough = best(random.choice(spots, 2000), (0.0, math.pi))
    nearby = rough.xy + np.vstack([(0, 0), random.normal(0, 0.25, (200, 2))])
    twin = best(nearby, (rough.yaw - pose.yaw,))
    return Pose(twin.x - pose.x, twin.y - pose.y, twin.yaw - pose.yaw)


def _unit(angles: float | NDArray[np.float64]) -> NDArray[np.float64]:
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def _rectangle(depth: float, width: float, pixel: float) -> NDArray[np.float64]:
    """Points that cover every pixel of a rectangle ahead of the origin, however it is turned."""
    ahead, aside = np.mgrid[0 : depth : pixel / 2, -width / 2 : width / 2 : pixel / 2]
    return np.stack([ahead.ravel(), aside.ravel()], axis=-1)
