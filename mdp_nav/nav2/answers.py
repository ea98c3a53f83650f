"""What a path request can be answered with."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from mdp_nav.belief.request import LOST
from mdp_nav.decision import Decision, Status
from mdp_nav.errors import Cause, NoRoute
from mdp_nav.planning import Route


class Code(IntEnum):
    """ComputePathToPose's error codes. Those of ComputePathThroughPoses are 100 higher.

    The last three are our own, so that no stock tree takes them as a reason to spin or back up.
    """

    NONE = 0
    UNKNOWN = 200
    INVALID_PLANNER = 201
    TF_ERROR = 202
    START_OUTSIDE_MAP = 203
    GOAL_OUTSIDE_MAP = 204
    START_OCCUPIED = 205
    GOAL_OCCUPIED = 206
    TIMEOUT = 207
    NO_VALID_PATH = 208
    NO_VIAPOINTS_GIVEN = 209
    LOST = 250  # stand still: the pose is in doubt, and so is all that the costmaps have marked
    WAIT = 251  # stand still, and ask again
    CANCELLED = 252  # the trip was ended at the node


_CODES = {
    Cause.START_OFF_MAP: Code.START_OUTSIDE_MAP,
    Cause.GOAL_OFF_MAP: Code.GOAL_OUTSIDE_MAP,
    Cause.START_BLOCKED: Code.START_OCCUPIED,
    Cause.START_IN_ZONE: Code.START_OCCUPIED,
    Cause.GOAL_BLOCKED: Code.GOAL_OCCUPIED,
    Cause.UNREACHABLE: Code.NO_VALID_PATH,
}


@dataclass(frozen=True)
class Answer:
    """A failure with its reason, or `legs` that join end to end and finish at heading `yaw`."""

    code: Code = Code.NONE
    reason: str = ""
    legs: tuple[Route, ...] = ()
    yaw: float = 0.0

    def poses(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The whole path's (N, 2) points in metres, and its N headings."""
        first, *rest = self.legs
        points = np.concatenate([first.points, *(leg.points[1:] for leg in rest)])
        headings = np.concatenate([first.headings, *(leg.headings[1:] for leg in rest)])
        headings[-1] = self.yaw
        return points, headings


Reply = Callable[[Answer], object]

NO_MAP = Answer(Code.TIMEOUT, "no map has arrived yet")


def refusal(error: NoRoute) -> Answer:
    """The planner's refusal, in Nav2's terms."""
    return Answer(_CODES[error.cause], error.reason)


def objection(decision: Decision) -> Answer | None:
    """Why no path may start at the robot, if anything is against it."""
    if request := decision.help:
        code = Code.LOST if request.cause in LOST else Code.WAIT
        return Answer(code, f"help is requested: {request.reason}")
    if decision.status is Status.WAITING_FOR_MAP:
        return NO_MAP
    if decision.estimate is None:
        return Answer(Code.TF_ERROR, "no pose has arrived from the localiser yet")
    return None
