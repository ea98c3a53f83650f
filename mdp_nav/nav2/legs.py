"""Plans a path through several poses on the planner's thread, leaving the trip alone."""

import weakref
from collections.abc import Callable, Sequence
from typing import Any

from mdp_nav.errors import NoRoute
from mdp_nav.inputs import Pose
from mdp_nav.nav2.answers import NO_MAP, Answer, Code, Reply, refusal
from mdp_nav.navigator import Navigator
from mdp_nav.planning import Floor, Route
from mdp_nav.planning.floor import Point

Submit = Callable[[Callable[[], Any], Callable[[Any], object]], object]

MAX_POSES = 1000


class Legs:
    """`submit(work, then)` runs work on the planner's thread, and passes its result to `then`.

    Each leg is submitted alone, so that the Navigator's own jobs never wait for more than one.
    """

    def __init__(self, submit: Submit) -> None:
        self._submit = submit
        # The planner remembers only a few goals, and a request may repeat hundreds of legs.
        self._known: weakref.WeakKeyDictionary[Floor, dict[tuple[Point, Point], Route]]
        self._known = weakref.WeakKeyDictionary()

    def plan(
        self, navigator: Navigator, start: Point, goals: Sequence[Pose], reply: Reply
    ) -> Callable[[], None]:
        """Calls `reply` once, later. The returned function stops the work, and the reply."""
        legs: list[Route] = []
        remaining = list(goals)

        def advance(start: Point) -> None:
            goal = remaining[0].xy
            self._submit(lambda: self._leg(navigator, start, goal), done)

        def done(leg: Route | Answer) -> None:
            if not remaining:
                return
            if isinstance(leg, Answer):
                reply(leg)
                return
            legs.append(leg)
            reached = remaining.pop(0)
            if remaining:
                advance(end_of(leg))
            else:
                reply(Answer(legs=tuple(legs), yaw=reached.yaw))

        advance(start)
        return remaining.clear

    def _leg(self, navigator: Navigator, start: Point, goal: Point) -> Route | Answer:
        if (planner := navigator.planner) is None:
            return NO_MAP
        known = self._known.setdefault(planner.floor, {})
        try:
            route = known.pop((start, goal), None) or planner.solve(goal).route(start)
        except NoRoute as error:
            return refusal(error)
        except Exception as error:  # such as too little memory; the trip must outlive a query
            return Answer(Code.UNKNOWN, f"the solve failed: {type(error).__name__}: {error}")
        known[start, goal] = route
        if len(known) > MAX_POSES:
            del known[next(iter(known))]
        return route


def end_of(route: Route) -> Point:
    """Where the route ends, which is its goal or the nearest place where the robot fits."""
    x, y = route.points[-1].tolist()
    return x, y
