"""Sees one delivery through, stop by stop. It has no ROS and no clock: time is an argument."""

import math
from dataclasses import replace

import numpy as np

from mdp_nav.delivery.building import Spot, known_name
from mdp_nav.delivery.dispatcher import Dispatcher
from mdp_nav.delivery.itinerary import Itinerary, Kind, Stop
from mdp_nav.delivery.legs import DRAIN_MARGIN
from mdp_nav.delivery.progress import LiftCall, Phase, Progress
from mdp_nav.errors import InvalidInput, NoRoute
from mdp_nav.inputs import Pose
from mdp_nav.maps import Grid
from mdp_nav.planning import Layer

FULL = 0.99  # many batteries never report 1
_REPLAN_PERIOD = 2.0  # s
_ASTRAY = 1.0  # m from the route, or from the lift's door
_BLOCKED_PATIENCE = 10.0  # s before a blocked way to a lift or charger is given up
_CHARGER_PATIENCE = 120.0  # s without a rise; or a tenth of charge_s, if that is longer


class Courier:
    """Takes orders and readings, and says in `step` what the robot should do.

    The robot starts on `floor`. `lift_timeout` is the seconds to wait for a lift; 0 derives them.
    """

    def __init__(self, dispatcher: Dispatcher, *, floor: str, lift_timeout: float = 0.0) -> None:
        self._dispatcher, self._building = dispatcher, dispatcher.building
        self.floor = known_name(floor, self._building.floors, "floor")
        self.pose: Pose | None = None
        self._lift_timeout = lift_timeout
        self._battery: float | None = None
        self._full, self._no_battery = False, "no battery reading has come yet"
        self._peak = 0.0  # the highest reading of this charge
        self._phase, self._reason = Phase.IDLE, ""
        self._destination: str | None = None
        self._itinerary: Itinerary | None = None
        self._closed: set[tuple[Kind, str]] = set()
        self._call: LiftCall | None = None
        self._goal: Pose | None = None
        self._trouble = ""  # why a person is needed, while the phase goes on
        self._stale = self._under_way = False
        self._now = self._planned = self._waiting_since = -math.inf

    def deliver(self, place: str) -> None:
        """Replaces the delivery. An unknown name raises InvalidInput, and changes nothing."""
        destination = known_name(place, self._building.places, "place")
        self.cancel()
        self._destination = destination
        if not self._between_floors:
            self._enter(Phase.WAITING_FOR_INPUTS)

    def cancel(self) -> bool:
        """Ends the delivery, if there is one. A robot in a lift still gets to its floor."""
        had, self._destination = self._destination is not None, None
        self._itinerary, self._closed, self._under_way = None, set(), False
        if had and not self._between_floors:
            self._enter(Phase.CANCELLED)
        return had

    def observe_pose(self, pose: Pose) -> None:
        """Takes the localiser's pose on the current floor."""
        pose.check("the pose")
        if self._between_floors:
            return
        before, self.pose = self.pose, pose
        if self._call and math.dist(pose.xy, self._call.stop.spot.xy) > _ASTRAY + self._tolerance:
            self.confirm_boarding()  # someone has driven it in, so it must not set off by itself
        if self._goal and before and self._battery and (pack := self._building.battery):
            # Counts down between readings, so that a silent battery does not look full for ever.
            self._battery = max(self._battery - pose.distance(before) / pack.range_m, 0.0)

    def observe_battery(self, fraction: float, *, full: bool = False) -> None:
        """`full` means that the charger has finished. Raises InvalidInput outside 0 to 1."""
        if not 0 <= fraction <= 1.05:  # gauges overshoot
            self._no_battery = f"the battery's charge must be 0 to 1, not {fraction:g}"
            raise InvalidInput(self._no_battery)
        fraction = min(fraction, 1.0)
        if self._phase is Phase.CHARGING and fraction > self._peak:
            self._peak, self._waiting_since, self._trouble = fraction, self._now, ""
        self._battery, self._full = fraction, full or fraction >= FULL

    def set_mask(self, layer: Layer, mask: Grid) -> None:
        """Replaces one of the current floor's masks, such as when an aisle is congested."""
        self._stale |= self._dispatcher.legs.set_mask(self.floor, layer, mask)

    def arrived(self) -> None:
        """The robot has reached the goal that `step` gave."""
        if self._phase is not Phase.DRIVING or self._itinerary is None:
            return
        stop = self._itinerary.stops[0]
        if stop.kind is Kind.LIFT:
            self._enter(Phase.WAITING_FOR_LIFT)
            self._call = LiftCall(stop=stop, lift=self._building.lifts[stop.name], since=self._now)
        elif stop.kind is Kind.CHARGER:
            self._enter(Phase.CHARGING)
            self._peak = self._battery or 0.0
        else:
            self._finish(Phase.DELIVERED, f"at {stop.name!r}")

    def held(self, reason: str, *, blocked: bool = False) -> None:
        """The robot has stopped on its way, and will go on if it can; an empty reason says it has.

        If the way stays `blocked`, another lift or charger is tried.
        """
        if self._phase is Phase.DRIVING:
            self._trouble = reason
            if not blocked:
                self._waiting_since = self._now
            elif self._now > self._waiting_since + _BLOCKED_PATIENCE and self._replan_due:
                self._try_another()

    def failed(self, reason: str, *, blocked: bool) -> None:
        """The drive has ended short of its goal. Only a `blocked` one is tried another way."""
        if self._phase is Phase.DRIVING and not (blocked and self._try_another()):
            self._finish(Phase.REQUEST_HELP, f"{reason}; send the delivery again to go on")

    def confirm_boarding(self) -> bool:
        """The robot is in the lift, and will not give up on it. False if it waits for none."""
        if (call := self._call) and call.boarded is None:
            self._enter(Phase.RIDING)
            self._call = replace(call, boarded=self._now)
        return call is not None

    def confirm_floor(self) -> bool:
        """The robot stands at the door that it asked for. False if it waits for no lift."""
        if self._call is None:
            return False
        door, heading = self._call.stop.exit, self.pose.yaw if self.pose else 0.0
        self.floor = door.floor
        self.pose = Pose(*door.xy, heading if door.yaw is None else door.yaw)
        self._enter(Phase.CHANGING_FLOOR)
        return True

    def refuse_lift(self) -> bool:
        """The lift will not take the robot, which is on its own floor. False without a lift."""
        if self._call is None:
            return False
        self._closed.add((Kind.LIFT, self._call.stop.name))
        self._itinerary = None
        self._enter(Phase.WAITING_FOR_INPUTS if self._destination else Phase.CANCELLED)
        return True

    def floor_changed(self) -> None:
        """The new floor's map and the `landing` pose are in force."""
        if self._phase is not Phase.CHANGING_FLOOR:
            return
        if self._itinerary:
            self._follow(replace(self._itinerary, stops=self._itinerary.stops[1:]))
        else:
            self._enter(Phase.WAITING_FOR_INPUTS if self._destination else Phase.CANCELLED)

    def step(self, now: float) -> Progress:
        """Moves the delivery on to the time `now` (s)."""
        if now < self._now:  # the clock was reset, so every wait starts again
            self._planned = self._waiting_since = now
            if call := self._call:
                self._call = replace(call, since=now, boarded=None if call.boarded is None else now)
        self._now = now
        outdated = self._phase is Phase.DRIVING and self._replan_due and self._plan_is_outdated()
        if outdated or self._phase is Phase.WAITING_FOR_INPUTS:
            self._set_off()
        elif self._phase is Phase.CHARGING:
            self._charge()
        elif self._call:
            self._wait_for_lift(self._call)
        return self._progress()

    @property
    def _between_floors(self) -> bool:
        return self._phase in (Phase.RIDING, Phase.CHANGING_FLOOR)

    @property
    def _replan_due(self) -> bool:
        return self._now >= self._planned + _REPLAN_PERIOD

    @property
    def _tolerance(self) -> float:
        return self._dispatcher.params.goal_tolerance

    def _enter(self, phase: Phase, reason: str = "") -> None:
        self._phase, self._reason, self._waiting_since = phase, reason, self._now
        self._goal, self._call, self._trouble = None, None, ""

    def _finish(self, phase: Phase, reason: str) -> None:
        self.cancel()
        self._enter(phase, reason)

    def _plan(self, closed: set[tuple[Kind, str]], *, must: bool = True) -> Itinerary:
        assert self.pose and self._destination
        self._planned, self._stale = self._now, False
        # Once under way, the reserve is there to get the robot to a charger.
        allowed = self._under_way or self._building.places[self._destination].charger
        return self._dispatcher.plan(
            Spot(self.floor, self.pose.xy),
            self._destination,
            battery=1.0 if self._battery is None else self._battery,
            closed=closed,
            use_reserve=must and allowed,
        )

    def _follow(self, itinerary: Itinerary) -> None:
        stop, self._itinerary, self._under_way = itinerary.stops[0], itinerary, True
        if self._goal is None or self._goal.xy != stop.spot.xy:
            self._enter(Phase.DRIVING)
            heading = float(stop.route.headings[-1]) if stop.spot.yaw is None else stop.spot.yaw
            self._goal = Pose(*stop.spot.xy, heading)

    def _set_off(self) -> None:
        if self.pose is None or (self._building.battery and self._battery is None):
            self._reason = "no pose has come yet" if self.pose is None else self._no_battery
            return
        try:
            self._follow(self._plan(self._closed))
        except NoRoute as error:
            if not self._under_way:
                self._finish(Phase.REFUSED, error.reason)
            elif (self._goal, self._trouble) != (None, error.reason):
                # It stands, and plans again every few seconds: a mask or the battery may change.
                self._enter(Phase.DRIVING)
                self._itinerary, self._trouble = None, error.reason

    def _try_another(self, *, must: bool = True) -> bool:
        """Gives up the next lift or charger, if the delivery can do without it.

        Unless it `must`, the robot does not spend its reserve on that.
        """
        if self._itinerary is None or (stop := self._itinerary.stops[0]).kind is Kind.PLACE:
            return False
        closed = self._closed | {(stop.kind, stop.name)}
        try:
            self._follow(self._plan(closed, must=must))
        except NoRoute:
            return False
        self._closed = closed
        return True

    def _plan_is_outdated(self) -> bool:
        if self._itinerary is None or self._stale:
            return True
        share, astray = self._along(self._itinerary.stops[0])
        if astray > _ASTRAY or not (pack := self._building.battery):
            return astray > _ASTRAY
        # The margins are there to be used up: a few centimetres are no reason to go and charge.
        ahead = self._itinerary.drain_to_charger - share * self._itinerary.stops[0].drain
        return pack.spare(self._battery or 0.0) < ahead / DRAIN_MARGIN - 2 * self._tolerance

    def _along(self, stop: Stop) -> tuple[float, float]:
        """The share of the leg that lies behind the robot, and its metres from the route."""
        assert self.pose
        distances = np.hypot(*(stop.route.points - self.pose.xy).T)
        return int(distances.argmin()) / (len(distances) - 1), float(distances.min())

    def _charge(self) -> None:
        assert self._itinerary and self._building.battery
        charger = self._itinerary.stops[0]
        patience = max(_CHARGER_PATIENCE, self._building.battery.charge_s / 10)
        stalled = self._now > self._waiting_since + patience
        if not (self._full or stalled) or not self._replan_due:
            return
        try:
            itinerary = self._plan(self._closed)
        except NoRoute as error:
            self._trouble = error.reason
            return
        if (itinerary.stops[0].kind, itinerary.stops[0].name) != (charger.kind, charger.name):
            self._follow(itinerary)
        elif stalled and not self._try_another():
            self._trouble = f"the battery is not charging at {charger.name!r}"

    def _wait_for_lift(self, call: LiftCall) -> None:
        patience = call.patience(self._lift_timeout)
        if call.elapsed(self._now) <= patience or not self._replan_due:
            return
        if call.boarded is not None:
            self._trouble = f"the robot is in lift {call.stop.name!r}, and no floor was confirmed"
        elif not self._try_another(must=False):  # it may yet come, and waiting takes no range
            limit = " that keeps the battery's reserve" if self._building.battery else ""
            self._trouble = (
                f"lift {call.stop.name!r} has not come in {patience:.0f} s, "
                f"and there is no other way{limit}"
            )

    def _forecast(self, itinerary: Itinerary) -> tuple[float, float]:
        """Seconds still to go, and the chance of success."""
        stop, pack = itinerary.stops[0], self._building.battery
        share = self._along(stop)[0] if self._phase is Phase.DRIVING else 1.0
        stay = stop.stay_s if self._phase is Phase.DRIVING else 0.0
        if self._call:
            stay = self._call.time_left(self._now)
        elif self._phase is Phase.CHARGING and pack:
            stay = (1 - (self._battery or 0.0)) * pack.charge_s
        rest = replace(itinerary, stops=itinerary.stops[1:])
        chance = stop.route.success_probability if share < 1 else 1.0
        return (1 - share) * stop.route.eta + stay + rest.eta, chance * rest.success_probability

    def _progress(self) -> Progress:
        itinerary = self._itinerary
        eta, chance = self._forecast(itinerary) if itinerary else (None, None)
        return Progress(
            phase=Phase.REQUEST_HELP if self._trouble else self._phase,
            reason=self._trouble or self._reason,
            floor=self.floor,
            destination=self._destination,
            stops=tuple(stop.name for stop in itinerary.stops) if itinerary else (),
            eta=eta,
            success_probability=chance,
            battery=self._battery,
            goal=self._goal,
            call=self._call,
            landing=self.pose if self._phase is Phase.CHANGING_FLOOR else None,
        )
