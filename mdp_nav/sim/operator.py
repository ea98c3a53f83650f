"""A person who answers a request for help with RViz's "2D Pose Estimate"."""

import math

from mdp_nav.inputs import Pose, PoseEstimate
from mdp_nav.sim.localisers import round_estimate
from mdp_nav.sim.noise import stream

_RVIZ_SIGMAS = (0.5, math.pi / 12)  # m and rad, whatever the click's real error
_CLICK_SIGMAS = (0.07, 0.07, 0.06)  # m, m and rad


class Operator:
    """Answers after `delay` seconds, and again each `delay` while the request stands."""

    def __init__(self, *, delay: float = 4.0, seed: int = 0) -> None:
        self._delay = delay
        self._random = stream(seed, "operator")
        self._due = math.inf

    def answer(self, now: float, *, asking: bool, truth: Pose) -> PoseEstimate | None:
        """The `initialpose` to send now, if any. Call it at every step."""
        self._due = min(self._due, now + self._delay) if asking else math.inf
        if now < self._due:
            return None
        self._due = math.inf
        error = Pose(*(self._random.gauss(0, sigma) for sigma in _CLICK_SIGMAS))
        return round_estimate(now, truth.then(error), *_RVIZ_SIGMAS)
