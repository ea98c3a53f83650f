"""What a simulated trip leaves behind."""

from dataclasses import dataclass
from enum import Enum

import numpy as np
from numpy.typing import NDArray

from mdp_nav.inputs import Pose
from mdp_nav.planning import Policy
from mdp_nav.sim.simulation import Simulation


class Outcome(Enum):
    """How a trip ended."""

    ARRIVED = "arrived"
    WRONG_PLACE = "wrong_place"  # the robot thinks that it has arrived
    FELL = "fell"
    NO_ROUTE = "no_route"
    TIMED_OUT = "timed_out"


@dataclass(frozen=True, kw_only=True, eq=False)
class Sample:
    """One moment of a trip: the true pose, and what the Navigator said."""

    time: float
    truth: Pose
    status: str
    entropy: float | None
    reason: str = ""
    route: NDArray[np.float64] | None = None  # (N, 2), m
    belief: NDArray[np.float64] | None = None  # (N, 3): x, y and probability
    policy: Policy | None = None


@dataclass(frozen=True, kw_only=True)
class Trip:
    """The outcome after `seconds` and `metres` of driving, and where the robot truly ended."""

    outcome: Outcome
    seconds: float
    metres: float
    collisions: int
    end: Pose


class TripMeter:
    """Measures one trip, from now on."""

    _AT_THE_DOOR = 0.5  # m beyond the goal's tolerance that still make a delivery

    def __init__(self, simulation: Simulation, goal: Pose, tolerance: float) -> None:
        self._simulation = simulation
        self._goal = goal
        self._tolerance = tolerance
        self._start = simulation.time, simulation.sensors.driven, simulation.robot.collisions

    @property
    def seconds(self) -> float:
        """The time since the trip began."""
        return self._simulation.time - self._start[0]

    def finish(self, claimed: Outcome) -> Trip:
        """The trip so far. The truth overrules what the robot claims."""
        robot, outcome = self._simulation.robot, claimed
        near = robot.pose.distance(self._goal) <= self._tolerance + self._AT_THE_DOOR
        if robot.fallen:
            outcome = Outcome.FELL
        elif claimed is Outcome.ARRIVED and not near:
            outcome = Outcome.WRONG_PLACE
        return Trip(
            outcome=outcome,
            seconds=self.seconds,
            metres=self._simulation.sensors.driven - self._start[1],
            collisions=robot.collisions - self._start[2],
            end=robot.pose,
        )
