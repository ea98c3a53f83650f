"""Puts the inputs' stamps on one clock, and learns how often each input comes."""

import math
from collections import deque
from statistics import median_low

from mdp_nav.errors import InvalidInput

_OLDEST, _NEWEST = 10.0, 2.0  # s before and after now, within which a stamp is on our clock


class Cadence:
    """One input's arrivals. `interval` (s) and `spacing` (m) are the usual gaps between them."""

    def __init__(self) -> None:
        self.count = 0
        self.arrived = -math.inf
        self.travelled = self.interval = self.spacing = 0.0
        self._stamp = self._aligned = -math.inf
        self._gaps: deque[tuple[float, float]] = deque(maxlen=5)

    def arrive(self, stamp: float, now: float, travelled: float) -> float:
        """Notes a message, and returns its stamp on our clock. Raises InvalidInput if it is stale.

        A stamp of zero, an old latched one or one from another clock all stand for now.
        """
        aligned, behind = stamp, self._stamp - stamp
        if stamp == 0 or not -_NEWEST <= now - stamp <= _OLDEST:
            aligned = now
            if stamp and behind > 0 and now - self.arrived < _OLDEST:
                if behind < _OLDEST and self._aligned != self._stamp:
                    return self._aligned - behind
                if self._aligned == self._stamp:
                    raise InvalidInput(f"its stamp is {now - stamp:.0f} s old")
        if self.count:
            self._gaps.append((now - self.arrived, travelled - self.travelled))
            if len(self._gaps) > 1:  # one gap alone may be a night in the dock
                self.interval, self.spacing = (
                    median_low(gaps) for gaps in zip(*self._gaps, strict=True)
                )
        self.count += 1
        self.arrived, self.travelled, self._stamp, self._aligned = now, travelled, stamp, aligned
        return aligned

    def overdue(self, now: float, least: float = 1.0) -> bool:
        """Whether three messages in a row are missing, over at least `least` seconds."""
        return now - self.arrived > max(3 * min(self.interval, 5.0), least)
