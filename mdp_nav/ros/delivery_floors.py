"""Puts a floor in force: its map, its masks and the robot's pose, with the planner paused."""

import math
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseWithCovarianceStamped
from lifecycle_msgs.msg import State, Transition
from lifecycle_msgs.srv import ChangeState, GetState
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from rclpy.publisher import Publisher

from mdp_nav.delivery.building import Storey
from mdp_nav.inputs import Pose, PoseEstimate
from mdp_nav.maps import Grid
from mdp_nav.params.delivery import DeliveryParams
from mdp_nav.params.files import NODE_NAME
from mdp_nav.planning import Layer
from mdp_nav.ros.conversions import estimate_message, grid_message, header_message
from mdp_nav.ros.delivery_chores import Chore, ask, pause
from mdp_nav.ros.feeds import MASK_TOPICS
from mdp_nav.ros.topics import advertise

FLOOR_LAYERS = (Layer.KEEPOUT, Layer.SLIPPERY, Layer.HAZARD)

_NO_MASK = Grid(np.zeros((1, 1), np.int8), 0.05)
_LANDING = np.diag([0.25, 0.25, 0.26]) ** 2  # m and rad: the goal tolerance, and RViz's 15 degrees
_DISCOVERY = 3.0  # s in which a running map_server is found
_START_UP = 30  # s in which it is activated
_SETTLING, _PIXELS_A_SECOND = 0.5, 1e7  # s for every subscriber to take a map in
_LANDING_TRIES, _LANDING_WAIT = 3, 2.0  # s each


class Floors:
    """`paused` says whether this has deactivated the planner. `now` gives the time in seconds."""

    def __init__(self, node: Node, params: DeliveryParams, now: Callable[[], float]) -> None:
        self.paused = False
        self._node, self._params, self._now = node, params, now
        self._get_state = node.create_client(GetState, f"{NODE_NAME}/get_state")
        self._change_state = node.create_client(ChangeState, f"{NODE_NAME}/change_state")
        self._initialpose = advertise(node, PoseWithCovarianceStamped, "initialpose")
        self._map: Publisher | None = None
        self._masks = {
            layer: advertise(node, OccupancyGrid, MASK_TOPICS[layer], latched=True)
            for layer in FLOOR_LAYERS
        }
        self._latest: PoseEstimate | None = None
        self._map_server: Any = None
        if find_spec("nav2_msgs"):  # the rclpy wheels have none
            from nav2_msgs.srv import LoadMap

            self._map_server = node.create_client(LoadMap, "map_server/load_map")

    def observe(self, estimate: PoseEstimate) -> None:
        """Takes the localiser's pose, which tells `land` that it was heard."""
        self._latest = estimate

    def set_planner(self, *, active: bool) -> Chore[None]:
        """In a lift the scans match no map, so the planner is deactivated and judges nothing."""
        wanted = State.PRIMARY_STATE_ACTIVE if active else State.PRIMARY_STATE_INACTIVE
        number = Transition.TRANSITION_ACTIVATE if active else Transition.TRANSITION_DEACTIVATE
        request = ChangeState.Request(transition=Transition(id=number))
        trouble = ""
        while True:
            state = (yield from ask(self._get_state, GetState.Request(), trouble)).current_state
            if state.id == wanted:
                break
            if not (yield from ask(self._change_state, request, trouble)).success:
                trouble = f"{NODE_NAME} is {state.label}"
                yield from pause(1.0, trouble)
        self.paused = not active

    def show(self, storey: Storey, masks: Mapping[Layer, Grid], *, first: bool) -> Chore[None]:
        """Switches the map and masks. The `first` floor clears no mask that others have sent."""
        server = self._map_server
        if server and first:
            yield from pause(_DISCOVERY, unless=server.service_is_ready)
        header = header_message(self._now(), self._params.frame)
        if server and (self._params.nav2 or server.service_is_ready()):
            if self._map:  # or a late subscriber would get two floors
                self._node.destroy_publisher(self._map)
                self._map = None
            yield from self._load(storey.path)
        else:
            self._map = self._map or advertise(self._node, OccupancyGrid, "map", latched=True)
            self._map.publish(grid_message(storey.grid, header))
        for layer, publisher in self._masks.items():
            if layer in masks or not first:
                publisher.publish(grid_message(masks.get(layer, _NO_MASK), header))
        yield from pause(_SETTLING + storey.grid.data.size / _PIXELS_A_SECOND)

    def land(self, pose: Pose) -> Chore[None]:
        """Sets the pose. If the localiser does not follow, the planner's checks will say so."""
        since = self._now()

        def heard() -> bool:
            latest = self._latest
            return bool(latest and latest.stamp >= since and math.dist(latest.pose.xy, pose.xy) < 1)

        for _ in range(_LANDING_TRIES):
            self._latest = None
            estimate = PoseEstimate(stamp=self._now(), pose=pose, covariance=_LANDING)
            self._initialpose.publish(estimate_message(estimate, self._params.frame))
            yield from pause(_LANDING_WAIT, unless=heard)
            if heard():
                break
        yield from pause(_SETTLING)

    def _load(self, path: Path) -> Chore[None]:
        server = self._map_server
        request, tries, trouble = server.srv_type.Request(map_url=str(path)), 0, ""
        while result := (yield from ask(server, request, trouble)).result:
            if (tries := tries + 1) > _START_UP:  # map_server refuses until it is active
                trouble = f"map_server cannot load {path} (result {result})"
            yield from pause(1.0, trouble)
