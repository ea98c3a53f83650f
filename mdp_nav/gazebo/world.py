"""Builds a Gazebo world from any map: its walls, a floor with holes at hazards, and wet patches."""

import struct
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mdp_nav.gazebo.robot import robot_model
from mdp_nav.gazebo.solids import solid
from mdp_nav.inputs import Pose
from mdp_nav.maps import Frame, Grid
from mdp_nav.planning.layers import resample
from mdp_nav.sim import Lidar, World

NAME = "mdp_nav"
WALL_HEIGHT, FLOOR_THICKNESS = 1.0, 0.2  # m
DRY, WET = 1.0, 0.04  # coefficients of friction; at 0.1 this robot's wheels hardly slip
_STEP = 0.005  # s

# A box's six faces as two triangles each, anticlockwise from outside. Corner i has the upper x
# where bit 0 of i is set, the upper y for bit 1 and the upper z for bit 2.
_FACES = np.array(
    [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)]
)
_TRIANGLES = _FACES[:, (0, 1, 2, 0, 2, 3)].reshape(-1, 3)
_STL_RECORD = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


def write_world(folder: Path, world: World, *, start: Pose, lidar: Lidar, speedup: float) -> Path:
    """Writes world.sdf and the walls' mesh, and returns the former. Its frame is the map's."""
    frame = world.grid.frame
    hole, wet = (_marked(mask, frame) for mask in (world.hazard, world.slippery))
    parts = [
        *_floor("dry", ~hole & ~wet, frame, DRY, "0.8 0.78 0.72"),
        *_floor("wet", ~hole & wet, frame, WET, "0.35 0.6 0.95"),
    ]
    # One mesh, since a SLAM map has thousands of boxes, and Gazebo pays for each at every step.
    if len(walls := rectangles(world.walls.marked)):
        (folder / "walls.stl").write_bytes(_mesh(walls * frame.resolution))
        parts.append(
            solid("walls", "0 0 0", "<mesh><uri>walls.stl</uri></mesh>", DRY, "0.6 0.6 0.6")
        )
    x, y, yaw = frame.origin
    path = folder / "world.sdf"
    path.write_text(f"""<?xml version="1.0"?>
<sdf version="1.9"><world name="{NAME}">
  <physics type="dart">
    <max_step_size>{_STEP}</max_step_size><real_time_factor>{speedup}</real_time_factor>
  </physics>
  <plugin filename="gz-sim-physics-system" name="gz::sim::systems::Physics"/>
  <plugin filename="gz-sim-user-commands-system" name="gz::sim::systems::UserCommands"/>
  <plugin filename="gz-sim-scene-broadcaster-system" name="gz::sim::systems::SceneBroadcaster"/>
  <plugin filename="gz-sim-sensors-system" name="gz::sim::systems::Sensors">
    <render_engine>ogre2</render_engine>
  </plugin>
  <scene><ambient>0.7 0.7 0.7</ambient><shadows>false</shadows></scene>
  <light name="lamp" type="directional"><direction>0.3 0.5 -1</direction></light>
  <model name="building"><static>true</static><pose>{x} {y} 0 0 0 {yaw}</pose>
    <link name="building">{"".join(parts)}
    </link>
  </model>
  {robot_model(start, lidar)}
</world></sdf>
""")
    return path


def rectangles(marked: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Rows of (left, bottom, right, top) pixel edges that cover each marked pixel once."""
    found = []
    growing: dict[tuple[int, int], int] = {}  # a run's ends, and the row in which it began
    for row, line in enumerate(np.pad(marked, ((0, 1), (1, 1)))):
        ends = np.flatnonzero(line[1:] != line[:-1]).tolist()
        runs = {run: growing.pop(run, row) for run in zip(ends[::2], ends[1::2], strict=True)}
        found += [(left, bottom, right, row) for (left, right), bottom in growing.items()]
        growing = runs
    return np.array(found, np.int64).reshape(-1, 4)


def _marked(mask: Grid | None, frame: Frame) -> NDArray[np.bool_]:
    if mask is None:
        return np.zeros(frame.shape, np.bool_)
    return resample((mask.data > 0).view(np.uint8), mask.frame, frame).view(np.bool_)


def _floor(
    name: str, marked: NDArray[np.bool_], frame: Frame, friction: float, colour: str
) -> list[str]:
    return [
        solid(
            f"{name}_{number}",
            f"{(left + right) / 2:.4f} {(bottom + top) / 2:.4f} {-FLOOR_THICKNESS / 2}",
            f"<box><size>{right - left:.4f} {top - bottom:.4f} {FLOOR_THICKNESS}</size></box>",
            friction,
            colour,
        )
        for number, (left, bottom, right, top) in enumerate(rectangles(marked) * frame.resolution)
    ]


def _mesh(boxes: NDArray[np.floating]) -> bytes:
    """Binary STL of walls on these (left, bottom, right, top) outlines, in metres."""
    corner = np.arange(8)
    x, y = boxes[:, 2 * (corner & 1)], boxes[:, 1 + (corner & 2)]
    z = np.broadcast_to(WALL_HEIGHT * (corner >> 2), x.shape)
    corners = np.stack([x, y, z], axis=-1)[:, _TRIANGLES].reshape(-1, 3, 3)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    records = np.zeros(len(corners), _STL_RECORD)
    records["corners"] = corners
    records["normal"] = normals / np.linalg.norm(normals, axis=1, keepdims=True)
    return struct.pack("<80xI", len(records)) + records.tobytes()
