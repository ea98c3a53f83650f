"""The two ways in which a request fails: its input is bad, or there is no way to the goal."""

from collections.abc import Iterable
from difflib import get_close_matches
from enum import Enum


class InvalidInput(ValueError):
    """A file, message or argument that cannot be used. The message names the cause."""


class Cause(Enum):
    """Why there is no route."""

    START_OFF_MAP = "start_off_map"
    GOAL_OFF_MAP = "goal_off_map"
    START_BLOCKED = "start_blocked"
    GOAL_BLOCKED = "goal_blocked"
    START_IN_ZONE = "start_in_zone"  # inside a keepout or hazard zone
    UNREACHABLE = "unreachable"


class NoRoute(Exception):
    """The robot cannot get to the goal. `reason` is for people, `cause` for programs."""

    def __init__(self, reason: str, cause: Cause = Cause.UNREACHABLE) -> None:
        super().__init__(reason)
        self.reason = reason
        self.cause = cause


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of an error message that offers the known name nearest to a misspelt one."""
    nearest = get_close_matches(name, list(known), n=1, cutoff=0.4)
    return f"; did you mean {nearest[0]!r}?" if nearest else ""
