"""Answers path requests: the replans of a trip, and anyone else's queries."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from mdp_nav.decision import Decision
from mdp_nav.inputs import Pose
from mdp_nav.nav2.answers import Answer, Code, Reply, objection
from mdp_nav.nav2.lease import Host, Lease
from mdp_nav.nav2.legs import MAX_POSES, Legs, Submit

TRIP = "trip"
QUERIES = ("", "GridBased", "mdp_nav")  # GridBased is what Nav2's stock trees send


@dataclass(frozen=True, kw_only=True)
class Request:
    """Poses in the map frame. Without `start`, the path begins at the robot.

    Only the `planner_id` TRIP says that the robot is being driven there.
    """

    goals: tuple[Pose, ...]
    start: Pose | None = None
    planner_id: str = ""


class PathService:
    """`submit` is as for `Legs`, and `wall` as for `Lease`."""

    def __init__(self, *, host: Host, submit: Submit, wall: Callable[[], float]) -> None:
        self._host, self._legs = host, Legs(submit)
        self._lease = Lease(host=host, legs=self._legs, wall=wall)

    def ask(self, request: Request, reply: Reply) -> Callable[[], None]:
        """Calls `reply` once, now or later, unless the returned function is called first."""
        decision, start = self._host.decision, request.start
        refused = _fault(request)
        if not refused and request.planner_id == TRIP:
            return self._lease.renew(request.goals, reply)
        if not refused and start is None:
            refused = objection(decision)
            start = decision.estimate.pose if decision.estimate else None
        if refused:
            reply(refused)
            return lambda: None
        assert start is not None
        vetted = partial(self._vet, reply)
        return self._legs.plan(self._host.navigator, start.xy, request.goals, vetted)

    def update(self, decision: Decision) -> None:
        """Takes each of the Navigator's decisions."""
        self._lease.update(decision)

    def _vet(self, reply: Reply, answer: Answer) -> None:
        """Whoever asked may drive the path, so it must be one that a trip would take."""
        chance = min((leg.success_probability for leg in answer.legs), default=math.inf)
        if chance < (least := self._host.navigator.params.risk.min_success):
            reason = f"the best route's chance of success is {chance:.0%}, below {least:.0%}"
            answer = Answer(Code.NO_VALID_PATH, reason)
        reply(answer)


def _fault(request: Request) -> Answer | None:
    if request.planner_id not in (TRIP, *QUERIES):
        known = ", ".join(map(repr, (TRIP, *QUERIES)))
        return Answer(Code.INVALID_PLANNER, f"planner_id {request.planner_id!r} is none of {known}")
    if request.planner_id == TRIP and request.start:
        return Answer(Code.INVALID_PLANNER, "a trip starts at the robot, so use_start must be off")
    if not request.goals:
        return Answer(Code.NO_VIAPOINTS_GIVEN, "no poses were given")
    if len(request.goals) > MAX_POSES:
        return Answer(Code.UNKNOWN, f"{len(request.goals)} poses; the limit is {MAX_POSES}")
    return None
