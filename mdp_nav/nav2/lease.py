"""A trip that Nav2 drives. Nav2 never says that it has ended, so each replan renews a lease."""

import math
from collections.abc import Callable
from typing import Protocol

from mdp_nav.decision import Decision, Status
from mdp_nav.errors import NoRoute
from mdp_nav.inputs import Pose
from mdp_nav.nav2.answers import Answer, Code, Reply, objection, refusal
from mdp_nav.nav2.legs import Legs, end_of
from mdp_nav.navigator import Navigator
from mdp_nav.planning import Floor, Route

HOLD = 0.2  # s that a replan waits for news; well inside the trees' timeout
LEASE = 3.0  # s without a replan, after which the trip is over


class Host(Protocol):
    """Whatever runs the Navigator."""

    navigator: Navigator
    decision: Decision
    now: Callable[[], float]

    def step(self) -> Decision:
        """Steps the Navigator, and passes its decision to `update`."""


class Lease:
    """Makes the first of a replan's poses the Navigator's goal, and answers with its route.

    A replan that would get the same answer as the last one is held back until there is news, or
    for `HOLD`. So the tree hears of a stop at once, and need not poll fast. `wall` gives steady
    seconds, since Nav2's trees tick in real time even when the clock is simulated.
    """

    def __init__(self, *, host: Host, legs: Legs, wall: Callable[[], float]) -> None:
        self._host, self._legs, self._wall = host, legs, wall
        self._goals: tuple[Pose, ...] = ()
        self._held: Reply | None = None
        self._asked = -math.inf
        self._said: Answer | None = None
        self._route: Route | None = None
        self._arrived_at: float | None = None
        self._onward: Answer | None = None  # the legs after the first; None while being planned
        self._onward_floor: Floor | None = None
        self._drop_onward: Callable[[], object] = lambda: None

    def renew(self, goals: tuple[Pose, ...], reply: Reply) -> Callable[[], None]:
        """One replan. Calls `reply` once, unless the returned function is called first."""
        host = self._host
        self._reply(Answer(Code.WAIT, "a newer request took this one's place"))
        self._held, self._asked = reply, self._wall()
        cancelled = host.decision.goal is None and goals == self._goals
        if not cancelled and (goals != self._goals or self._needs_goal(host.decision)):
            self._start(goals)
            host.step()
        else:
            self.update(host.decision)

        def withdraw() -> None:
            if self._held is reply:
                self._held = None

        return withdraw

    def update(self, decision: Decision) -> None:
        """Takes each of the Navigator's decisions."""
        if not self._goals:
            return
        waited = self._wall() - self._asked
        if self._held is None:
            if waited > LEASE:
                if decision.goal == self._goals[0]:
                    self._host.navigator.release()
                self._end()
            return
        answer = self._answer(decision)
        if waited >= HOLD or answer not in (None, self._said):
            self._said = answer = answer or Answer(Code.WAIT, "the route is being planned")
            if answer.code is Code.CANCELLED:
                self._end()
            self._reply(answer)

    def _needs_goal(self, decision: Decision) -> bool:
        """Whether the Navigator has another goal, or has been moved since it arrived."""
        if decision.goal != self._goals[0]:
            return True
        if decision.status is not Status.ARRIVED or not (decision.estimate and self._route):
            return False
        away = math.dist(decision.estimate.pose.xy, end_of(self._route))
        return away > 2 * self._host.navigator.params.goal_tolerance

    def _start(self, goals: tuple[Pose, ...]) -> None:
        passed, onward = len(self._goals) - len(goals), self._onward
        if not (passed >= 0 and self._goals[passed:] == goals):
            self._end()
        elif onward and onward.legs:
            self._onward = Answer(legs=onward.legs[passed:])
        else:
            self._forget_onward()
        self._goals, self._route, self._arrived_at = goals, None, None
        self._host.navigator.set_goal(goals[0], self._host.now())

    def _end(self) -> None:
        self._goals, self._said, self._route = (), None, None
        self._forget_onward()

    def _forget_onward(self) -> None:
        self._drop_onward()
        self._onward = self._onward_floor = None

    def _reply(self, answer: Answer) -> None:
        reply, self._held = self._held, None
        if reply:
            reply(answer)

    def _answer(self, decision: Decision) -> Answer | None:
        """None while it is not known yet."""
        if decision.goal is None:
            return Answer(Code.CANCELLED, "the trip was cancelled at the mdp_nav node")
        if against := objection(decision):
            return against
        if decision.goal != self._goals[0] or decision.status is Status.PLANNING:
            return None
        navigator = self._host.navigator
        if decision.status is Status.NO_ROUTE:
            if navigator.no_route is None:
                return Answer(Code.UNKNOWN, decision.reason)
            # A way that was open may open again. If it stays shut, the Navigator asks for help.
            return (
                Answer(Code.WAIT, decision.reason) if self._route else refusal(navigator.no_route)
            )
        if decision.status is Status.ARRIVED and self._overdue():
            return Answer(Code.TIMEOUT, "the robot is at the goal, but the controller goes on")
        # After arrival the controller still needs a path, to turn to the goal's heading.
        if (route := decision.route or self._route) is None:
            if not (navigator.policy and decision.estimate):
                return None
            try:
                route = navigator.policy.route(decision.estimate.pose.xy)
            except NoRoute as error:
                return refusal(error)
        self._route = route
        onward = self._onward_from(route) if len(self._goals) > 1 else Answer()
        if onward is None or onward.code:
            return onward
        return Answer(legs=(route, *onward.legs), yaw=self._goals[-1].yaw)

    def _overdue(self) -> bool:
        now = self._host.now()
        self._arrived_at = min(now, math.inf if self._arrived_at is None else self._arrived_at)
        return now - self._arrived_at > self._host.navigator.params.help.progress_timeout

    def _onward_from(self, route: Route) -> Answer | None:
        navigator, onward = self._host.navigator, self._onward
        floor, checked = navigator.floor, self._onward_floor
        assert floor is not None
        if floor is checked or (checked and onward is None):
            return onward
        self._onward_floor = floor
        if onward is None or onward.code or not all(_clear(floor, leg) for leg in onward.legs):
            self._onward = None
            self._drop_onward = self._legs.plan(
                navigator, end_of(route), self._goals[1:], self._on_onward
            )
        return self._onward

    def _on_onward(self, answer: Answer) -> None:
        self._onward = answer
        self.update(self._host.decision)


def _clear(floor: Floor, route: Route) -> bool:
    room = min(floor.clearance(route.points).min(), floor.hazard_clearance(route.points).min())
    return bool(room > max(floor.params.robot_radius - floor.pixels.resolution, 0))
