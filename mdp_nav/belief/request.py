"""Turns alarms, which come and go, into a help request, which does not flicker."""

import math
from collections.abc import Mapping

from mdp_nav.decision import HelpCause, HelpRequest
from mdp_nav.inputs import Pose

# With any other cause the robot knows where it is, and the trouble belongs to the trip.
LOST = frozenset(HelpCause) - {
    HelpCause.NO_PROGRESS,
    HelpCause.BLOCKED,
    HelpCause.IN_ZONE,
    HelpCause.RISKY_ROUTE,
}
_HOLD = 1.0  # s without an alarm before the robot goes on


class HelpDesk:
    """Opens a request at the first alarm, and closes it once all is well and stays so."""

    def __init__(self) -> None:
        self.request: HelpRequest | None = None
        self._last_trusted: Pose | None = None
        self._calm_since = math.inf
        self._answered = False

    @property
    def lost(self) -> bool:
        """Whether the open request doubts the robot's pose."""
        return self.request is not None and self.request.cause in LOST

    def trust(self, pose: Pose) -> None:
        """Notes a pose that no check has anything against."""
        self._last_trusted = pose

    def answer(self) -> None:
        """Someone has acted, so the request may end without the usual wait."""
        self._answered = self.request is not None

    def update(self, alarms: Mapping[HelpCause, str], now: float, *, vouched: bool) -> None:
        """`alarms` has the most telling first. A lost robot goes on only if it is `vouched` for."""
        request = self.request
        if alarms:
            self._calm_since, self._answered = math.inf, False
            if request is None or request.cause not in alarms:
                cause, reason = next(iter(alarms.items()))
                since = min(request.since, now) if request else now
                self.request = HelpRequest(
                    cause=cause, reason=reason, since=since, last_trusted=self._last_trusted
                )
        elif request and (vouched or not self.lost):
            self._calm_since = min(self._calm_since, now)
            if self._answered or now - self._calm_since >= _HOLD:
                self.request, self._answered = None, False
        else:
            self._calm_since = math.inf
