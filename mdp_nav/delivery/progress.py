"""What the Courier answers: how the delivery stands, and what the robot should do now."""

import math
from dataclasses import dataclass
from enum import Enum

from mdp_nav.delivery.building import Lift
from mdp_nav.delivery.itinerary import Stop
from mdp_nav.inputs import Pose

_SLACK = 30.0  # s for doors, and for whoever confirms
_CONFIDENCE = 0.99  # that a working lift has come before the robot gives up


class Phase(Enum):
    """The value is the string on the status topic."""

    IDLE = "idle"
    WAITING_FOR_INPUTS = "waiting_for_inputs"
    DRIVING = "driving"
    CHARGING = "charging"
    WAITING_FOR_LIFT = "waiting_for_lift"
    RIDING = "riding"
    CHANGING_FLOOR = "changing_floor"
    DELIVERED = "delivered"
    REFUSED = "refused"
    CANCELLED = "cancelled"
    REQUEST_HELP = "request_help"


@dataclass(frozen=True, kw_only=True)
class LiftCall:
    """The robot has waited for `lift` at `stop` from `since` (s), and got on at `boarded`."""

    stop: Stop
    lift: Lift
    since: float
    boarded: float | None = None

    def patience(self, timeout: float) -> float:
        """Seconds after the call, or after boarding, to give up. A `timeout` of 0 is derived."""
        if self.boarded is not None:
            return 2 * self.lift.ride_s + 2 * _SLACK
        missed = max(1 - self.lift.boarding_probability, 1e-9)
        waits = max(math.ceil(math.log(1 - _CONFIDENCE) / math.log(missed)), 2)
        return timeout or waits * self.lift.wait_s + self.lift.ride_s + _SLACK

    def elapsed(self, now: float) -> float:
        """Seconds since the call, or since boarding."""
        return now - (self.since if self.boarded is None else self.boarded)

    def time_left(self, now: float) -> float:
        """Expected seconds until the other floor. A wait that was in vain brings it no nearer."""
        if self.boarded is not None:
            return max(self.lift.ride_s - self.elapsed(now), 0.0)
        return self.lift.expected_s - self.elapsed(now) % max(self.lift.wait_s, 1e-9)


@dataclass(frozen=True, kw_only=True)
class Progress:
    """The robot should drive to `goal`, wait for the lift of `call`, or else stand still.

    `landing` is set while the floor changes: the robot's pose on `floor`. `stops` are those still
    ahead, `eta` is in seconds from now, and `battery` is a fraction.
    """

    phase: Phase
    reason: str
    floor: str
    destination: str | None
    stops: tuple[str, ...]
    eta: float | None
    success_probability: float | None
    battery: float | None
    goal: Pose | None
    call: LiftCall | None
    landing: Pose | None
