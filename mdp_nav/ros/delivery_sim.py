"""The simulated robot in a whole building, with its battery and the building's lift system."""

from dataclasses import replace

from diagnostic_msgs.msg import DiagnosticStatus
from sensor_msgs.msg import BatteryState
from std_srvs.srv import Trigger

from mdp_nav.delivery import load_building
from mdp_nav.delivery.building import known_name
from mdp_nav.delivery.premises import LiftEvent, Premises, floor_worlds
from mdp_nav.inputs import Pose
from mdp_nav.params.delivery import DeliverySimulatorParams
from mdp_nav.ros.conversions import header_message
from mdp_nav.ros.delivery import DELIVERY_NODE
from mdp_nav.ros.sim_robot import SimulatorNode
from mdp_nav.ros.topics import Listener, advertise, steady_timer
from mdp_nav.sim import WORLDS
from mdp_nav.sim.scenarios import Scenario

_BATTERY_PERIOD = 0.2  # s


class DeliverySimulatorNode(SimulatorNode):
    """Answers lift requests and confirms each ride, as a building's system would."""

    defaults = DeliverySimulatorParams(building=str(WORLDS / "building.yaml"))
    params: DeliverySimulatorParams

    def __init__(self) -> None:
        super().__init__()
        params, lifts = self.params, self._building.lifts
        self._premises = Premises(
            building=self._building,
            worlds=self._worlds,
            simulation=self.simulation,
            floor=self._start.floor,
            battery=params.battery,
            broken=[known_name(params.broken_lift, lifts, "lift")] if params.broken_lift else [],
            seed=params.seed,
        )
        self._confirm = {
            event: self.create_client(Trigger, f"{DELIVERY_NODE}/{event.value}")
            for event in LiftEvent
        }
        self._battery = advertise(self, BatteryState, "battery_state")
        Listener(self, DiagnosticStatus, f"{DELIVERY_NODE}/lift_request", self._on_request)
        steady_timer(self, _BATTERY_PERIOD, self._publish_battery)

    def make_scenario(self) -> Scenario:
        """The floor of the place that `start` names."""
        self._building = building = load_building(self.params.building)
        self._worlds = floor_worlds(building)
        start = known_name(self.params.start, building.places, "place")
        self._start = spot = building.places[start].spot
        world = replace(self._worlds[spot.floor], places={start: Pose(*spot.xy, spot.yaw or 0.0)})
        return Scenario(world=world, seed=self.params.seed, pickup=start)

    def step(self) -> None:
        """Drives on, and moves the lifts."""
        super().step()
        if event := self._premises.step():
            self._confirm[event].call_async(Trigger.Request())

    def _on_request(self, message: DiagnosticStatus) -> None:
        wanted = {pair.key: pair.value for pair in message.values}
        self._premises.call(wanted.get("lift"), wanted.get("to_floor", ""))

    def _publish_battery(self) -> None:
        state = BatteryState(
            header=header_message(self.simulation.time, ""),
            percentage=float(self._premises.battery),
            power_supply_status=BatteryState.POWER_SUPPLY_STATUS_CHARGING
            if self._premises.charging
            else BatteryState.POWER_SUPPLY_STATUS_DISCHARGING,
            present=True,
        )
        self._battery.publish(state)
