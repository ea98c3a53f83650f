"""What the Navigator answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING

from mdp_nav.inputs import Pose, PoseEstimate

if TYPE_CHECKING:
    from mdp_nav.planning import Route


class Status(Enum):
    """The robot may move only while `NAVIGATING`."""

    WAITING_FOR_MAP = "waiting_for_map"
    WAITING_FOR_POSE = "waiting_for_pose"
    IDLE = "idle"
    PLANNING = "planning"
    NAVIGATING = "navigating"
    ARRIVED = "arrived"
    NO_ROUTE = "no_route"
    REQUEST_HELP = "request_help"


class HelpCause(Enum):
    """Why the robot asks for help."""

    ENTROPY = "entropy"
    AMBIGUOUS = "ambiguous"
    POSE_JUMP = "pose_jump"
    SCAN_MISMATCH = "scan_mismatch"
    OFF_MAP = "off_map"
    INPUTS_STOPPED = "inputs_stopped"
    NO_PROGRESS = "no_progress"
    BLOCKED = "blocked"
    IN_ZONE = "in_zone"
    RISKY_ROUTE = "risky_route"


@dataclass(frozen=True, kw_only=True)
class HelpRequest:
    """A request that began at `since` (s). It keeps its first cause until that one is over."""

    cause: HelpCause
    reason: str
    since: float
    last_trusted: Pose | None


@dataclass(frozen=True, kw_only=True, eq=False)
class Decision:
    """What to do now. `next_goal` and `route` are set only while navigating.

    `route` stays the same object until it is planned again, and carries the forecasts.
    `entropy` is in bits over 10 cm squares, and None before the first pose. `refresh_localiser`
    is true on the steps at which a parked AMCL should get one `request_nomotion_update`;
    whoever sends it tells `Navigator.note_refresh`.
    """

    status: Status
    reason: str = ""
    next_goal: Pose | None = None
    route: "Route | None" = None
    goal: Pose | None = None
    entropy: float | None = None
    estimate: PoseEstimate | None = None
    help: HelpRequest | None = None
    refresh_localiser: bool = False


@dataclass(frozen=True, kw_only=True)
class Health:
    """For diagnostics.

    `dropped` counts unusable inputs by name, and `last_drop` says what was wrong with the latest.
    `solve_time` is in seconds. `scores` has each check's reading as a share of its threshold.
    """

    dropped: Mapping[str, int]
    last_drop: str
    solve_time: float | None
    scores: Mapping[str, float]
