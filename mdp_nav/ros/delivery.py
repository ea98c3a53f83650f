"""The `mdp_nav_delivery` node: a shell around `Courier`."""

import math
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from sensor_msgs.msg import BatteryState
from std_msgs.msg import String
from std_srvs.srv import Trigger

from mdp_nav import messages
from mdp_nav.delivery import Dispatcher, load_building
from mdp_nav.delivery.courier import Courier
from mdp_nav.delivery.progress import Phase, Progress
from mdp_nav.errors import InvalidInput
from mdp_nav.inputs import Pose
from mdp_nav.params import Params, load_params
from mdp_nav.params.delivery import DeliveryParams
from mdp_nav.planning import Layer
from mdp_nav.ros.conversions import diagnostic_message, goal_message, header_message
from mdp_nav.ros.delivery_chores import Chore
from mdp_nav.ros.delivery_driver import DirectDriver
from mdp_nav.ros.delivery_floors import FLOOR_LAYERS, Floors
from mdp_nav.ros.feeds import MASK_TOPICS
from mdp_nav.ros.parameters import Parameters
from mdp_nav.ros.topics import Listener, PolledClock, advertise, steady_timer

if TYPE_CHECKING:
    from mdp_nav.ros.delivery_nav2 import Nav2Driver

DELIVERY_NODE = "mdp_nav_delivery"

_PERIOD, _REPEAT = 0.1, 1.0  # s between steps, and between unchanged reports
_LAST_WORD = 0.2  # s for a cancellation to leave before the process ends
_LEVELS = {Phase.REFUSED: DiagnosticStatus.WARN, Phase.REQUEST_HELP: DiagnosticStatus.ERROR}


class DeliveryNode(Node):
    """Takes a place's name, and sends the robot there leg by leg."""

    def __init__(self) -> None:
        super().__init__(DELIVERY_NODE, automatically_declare_parameters_from_overrides=True)
        paths = ["building", "planner_params"]
        self._params = params = Parameters(self, DeliveryParams(), paths=paths).current
        self._dispatcher, self._courier = _courier(params)
        self._now = PolledClock(self).now
        self._floors = Floors(self, params, self._now)
        self._driver = self._make_driver()
        self._status = advertise(self, String, "~/status", latched=True)
        self._report = advertise(self, DiagnosticStatus, "~/progress", latched=True)
        self._lift = advertise(self, DiagnosticStatus, "~/lift_request", latched=True)
        self._progress = self._courier.step(self._now())
        self._gist: tuple[object, ...] = ()
        self._repeated, self._rejected = -math.inf, ""

        self._listen(String, "~/deliver", self._on_order)
        self._listen(PoseWithCovarianceStamped, "amcl_pose", self._on_pose, latched=True)
        self._listen(BatteryState, "battery_state", self._on_battery, latched=True)
        for layer in FLOOR_LAYERS:
            on_mask = partial(self._on_mask, layer)
            self._listen(OccupancyGrid, MASK_TOPICS[layer], on_mask, latched=True, large=True)
        for name, act, refusal in (
            ("cancel", self._courier.cancel, "there is no delivery"),
            ("confirm_boarding", self._courier.confirm_boarding, "the robot waits for no lift"),
            ("refuse_lift", self._courier.refuse_lift, "the robot waits for no lift"),
            ("confirm_floor", self._courier.confirm_floor, "the robot waits for no lift"),
        ):
            self.create_service(Trigger, f"~/{name}", partial(self._serve, act, refusal))
        self._chores = self._do_chores()
        steady_timer(self, _PERIOD, self._step)

    def destroy_node(self) -> None:
        """Stops the robot on the way out."""
        self._driver.stop()
        self._courier.cancel()
        self._publish(self._courier.step(self._now()), "")
        time.sleep(_LAST_WORD)
        super().destroy_node()

    def _make_driver(self) -> "DirectDriver | Nav2Driver":
        if not self._params.nav2:
            tolerance = self._dispatcher.params.goal_tolerance
            return DirectDriver(self, self._courier, tolerance=tolerance)
        if not find_spec("nav2_msgs"):
            raise InvalidInput("nav2 is true, but nav2_msgs is not installed")
        from mdp_nav.ros.delivery_nav2 import Nav2Driver

        return Nav2Driver(self, self._courier)

    def _step(self) -> None:
        self._progress = self._courier.step(self._now())
        self._publish(self._progress, next(self._chores))

    def _do_chores(self) -> Chore[None]:
        """Makes the rest of the robot do what the Courier says, one thing at a time."""
        yield from self._show_floor(first=True)
        while True:
            progress = self._progress
            if progress.landing:
                yield from self._floors.set_planner(active=False)
                yield from self._show_floor(first=False)
                yield from self._floors.land(progress.landing)
                yield from self._driver.forget_floor()
                yield from self._floors.set_planner(active=True)
                self._courier.floor_changed()
            elif progress.goal:
                yield from self._drive(progress.goal)
            elif bool(progress.call) != self._floors.paused:
                yield from self._floors.set_planner(active=not progress.call)
            yield ""

    def _show_floor(self, *, first: bool) -> Chore[None]:
        floor, dispatcher = self._progress.floor, self._dispatcher
        storey, masks = dispatcher.building.floors[floor], dispatcher.legs.masks(floor)
        yield from self._floors.show(storey, masks, first=first)

    def _drive(self, goal: Pose) -> Chore[None]:
        yield from self._floors.set_planner(active=True)
        message = goal_message(goal, header_message(0.0, self._params.frame))
        yield from self._driver.drive(message, lambda: self._progress.goal is goal)

    def _publish(self, progress: Progress, trouble: str) -> None:
        phase = Phase.REQUEST_HELP if trouble else progress.phase
        reason = trouble or progress.reason
        call = progress.call if self._floors.paused else None
        gist = phase, reason, progress.floor, progress.stops, call, self._rejected
        if gist == self._gist and time.monotonic() < self._repeated + _REPEAT:
            return
        if gist[:4] != self._gist[:4]:
            detail = reason or ", ".join(progress.stops)
            self.get_logger().info(phase.value + (f": {detail}" if detail else ""))
        self._gist, self._repeated = gist, time.monotonic()
        name, level = self.get_fully_qualified_name(), _LEVELS.get(phase, DiagnosticStatus.OK)
        values = {
            "reason": reason,
            "destination": progress.destination,
            "floor": progress.floor,
            "stops": "\n".join(progress.stops),
            "eta_s": progress.eta,
            "success_probability": progress.success_probability,
            "battery": progress.battery,
            "rejected_order": self._rejected or None,
        }
        self._report.publish(diagnostic_message(name, level, phase.value, values))
        state, wanted = "none", {}
        if call:
            state, stop = "waiting" if call.boarded is None else "riding", call.stop
            wanted = {"lift": stop.name, "from_floor": stop.spot.floor, "to_floor": stop.exit.floor}
        self._lift.publish(diagnostic_message(name, DiagnosticStatus.OK, state, wanted))
        self._status.publish(String(data=phase.value))

    def _listen(self, kind: type, topic: str, handle: Callable[[Any], None], **qos: bool) -> None:
        def receive(message: Any) -> None:
            try:
                handle(message)
            except InvalidInput as error:
                self.get_logger().warning(f"dropped {topic}: {error}", throttle_duration_sec=5.0)

        Listener(self, kind, topic, receive, **qos)

    def _serve(
        self, act: Callable[[], bool], refusal: str, _: Trigger.Request, response: Trigger.Response
    ) -> Trigger.Response:
        response.success = act()
        response.message = "" if response.success else refusal
        self._step()
        return response

    def _on_order(self, message: String) -> None:
        try:
            self._courier.deliver(message.data)
            self._rejected = ""
        except InvalidInput as error:
            self._rejected = str(error)
            self.get_logger().error(self._rejected)
        self._step()

    def _on_pose(self, message: PoseWithCovarianceStamped) -> None:
        estimate = messages.estimate_from(message, self._params.frame)
        self._floors.observe(estimate)
        self._courier.observe_pose(estimate.pose)

    def _on_battery(self, message: BatteryState) -> None:
        fraction = message.percentage
        if math.isnan(fraction) and message.capacity > 0:  # NaN means "not measured"
            fraction = message.charge / message.capacity
        full = message.power_supply_status == BatteryState.POWER_SUPPLY_STATUS_FULL
        self._courier.observe_battery(fraction, full=full)

    def _on_mask(self, layer: Layer, message: OccupancyGrid) -> None:
        if (frame := messages.frame_of(message)) not in ("", self._params.frame):
            raise InvalidInput(f"it is in frame {frame!r}, not {self._params.frame!r}")
        self._courier.set_mask(layer, messages.grid_from(message))


def _courier(params: DeliveryParams) -> tuple[Dispatcher, Courier]:
    if not params.building:
        raise InvalidInput("the parameter `building` must name a building file")
    planning = load_params(params.planner_params) if params.planner_params else Params()
    dispatcher = Dispatcher(load_building(params.building, planning), planning)
    first, *others = dispatcher.building.floors
    if others and not params.floor:
        raise InvalidInput("the parameter `floor` must name the floor that the robot is on")
    floor = params.floor or first
    return dispatcher, Courier(dispatcher, floor=floor, lift_timeout=params.lift_timeout)
