"""One goal: the route to it, the next cell, arrival, and what can go wrong on the way."""

import math

import numpy as np

from mdp_nav.belief import qmdp
from mdp_nav.belief.histogram import Floats, Point
from mdp_nav.belief.mixture import Mixture
from mdp_nav.belief.monitor import Alarms
from mdp_nav.decision import HelpCause
from mdp_nav.errors import Cause, NoRoute
from mdp_nav.inputs import Pose
from mdp_nav.params import Params
from mdp_nav.planning import STEPS, Layer, Policy, Route

_REPLAN = 0.25  # m of driving
_PROGRESS, _ELSEWHERE = 0.25, 1.5  # m nearer to the goal, or in any direction
_LONGEST_STEP = 2.0  # s; more between two steps is the clock jumping, not the robot waiting
_TURN_CREDIT, _TURN_RATE = math.tau, 0.2  # rad of turning on the spot that count, at this rad/s
_SUCCESS_HYSTERESIS = 0.02


class Trip:
    """`route` is the way from where the robot is. While there is none, `no_route` may say why."""

    def __init__(self, goal: Pose) -> None:
        self.goal = goal
        self.arrived = False
        self.route: Route | None = None
        self.no_route: NoRoute | None = None
        self._policy: Policy | None = None
        self._start = self._planned_from = goal.xy
        self._last_route: Route | None = None
        self._under_way = self._risky = False
        self._milestone: Point | None = None
        self._stalled = self._blocked = self._turned = self._turn_credit = self._jitter = 0.0

    def start_again(self) -> None:
        """Forgets the waiting so far and the route, because someone has helped."""
        self._policy = self._milestone = self._last_route = None
        self._stalled = self._blocked = 0.0

    def halt(self, no_route: NoRoute | None) -> None:
        """There is no policy for this goal: for that reason, or not yet."""
        self._policy, self.route, self.no_route = None, None, no_route

    def plan(self, policy: Policy, belief: Mixture, params: Params) -> None:
        """Brings the route up to date with the policy and the robot's place."""
        self._start, self._jitter = belief.leader.pose.xy, math.sqrt(belief.leader.track.jitter)
        moved = math.dist(self._start, self._planned_from)
        if self.route and policy is self._policy and moved < _REPLAN:
            return
        if self.no_route and policy is self._policy and moved == 0:
            return
        self._planned_from, renewed = self._start, policy is not self._policy
        self._policy, self.route, self.no_route = policy, None, None
        try:
            self.route = self._last_route = self._route_from_belief(policy, belief)
        except NoRoute as error:
            self.no_route = error.with_traceback(None)
            return
        if renewed or self._risky or not self._under_way:
            least = min(params.risk.min_success + _SUCCESS_HYSTERESIS * self._risky, 1.0)
            self._risky = self.route.success_probability < least
        self._under_way = True

    def note_arrival(self, here: Pose, tolerance: float) -> None:
        """Latches arrival. A goal that is close but behind a wall has not been reached."""
        if self._policy and self.route:
            near = math.dist(here.xy, self._policy.goal) <= tolerance
            self.arrived |= near and self.route.length <= 1.5 * tolerance + _REPLAN

    def wait(self, seconds: float, turned: float, *, driving: bool, params: Params) -> None:
        """Counts time without progress or without a way. `turned` is odometry's total, in rad."""
        seconds, turn, self._turned = min(seconds, _LONGEST_STEP), turned - self._turned, turned
        policy = self._policy
        passing = self._under_way or (policy is not None and Layer.OBSTACLES in policy.floor.masks)
        self._blocked = self._blocked + seconds if self.no_route and passing else 0.0
        if policy is None or self.route is None:
            return
        if self._milestone is None or self._advanced(policy, self._milestone, params):
            self._milestone, self._stalled, self._turn_credit = self._start, 0.0, _TURN_CREDIT
        elif driving:
            turn = min(max(turn, 0.0), self._turn_credit)
            self._turn_credit -= turn
            seconds /= 1 + self._jitter / _PROGRESS  # noisy poses take longer to show progress
            self._stalled = max(self._stalled + seconds - turn / _TURN_RATE, 0.0)

    def alarms(self, params: Params) -> Alarms:
        """What keeps this trip from going on, although the robot knows where it is."""
        alarms: Alarms = {}
        if self.no_route and self.no_route.cause is Cause.START_IN_ZONE:
            alarms[HelpCause.IN_ZONE] = self.no_route.reason
        if self.no_route and self._blocked > params.help.blocked_timeout:
            alarms[HelpCause.BLOCKED] = f"the way stays blocked: {self.no_route.reason}"
        if self.route and self._risky:
            alarms[HelpCause.RISKY_ROUTE] = (
                f"the best route is too risky: its chance of success is "
                f"{self.route.success_probability:.0%}, below {params.risk.min_success:.0%}"
            )
        if self._stalled > params.help.progress_timeout:
            alarms[HelpCause.NO_PROGRESS] = (
                f"no progress towards the goal for {params.help.progress_timeout:g} s"
            )
        return alarms

    def survives(self, guess: Pose, truth: Pose, params: Params) -> bool:
        """Whether going on from `guess` costs little if the robot is really at `truth`."""
        if self._policy is None or self.route is None or self.arrived:
            return False
        cost = qmdp.wrong_guess_cost(self._policy, self.route, guess, truth)
        return cost < 0.5 * qmdp.HORIZON / params.speed

    def next_goal(self, belief: Mixture) -> Pose:
        """The cell to make for, facing the way there. Needs a route."""
        assert self._policy is not None and self.route is not None
        policy, floor = self._policy, self._policy.floor
        try:
            way_in = floor.way_in(self._start, policy.values)
        except NoRoute:
            way_in = floor.way_in(self.route.points[0], policy.values)
        cell = floor.cell_of(way_in[-1])
        if policy.values[cell] == np.inf:
            cell = floor.cell_of(floor.way_in(self.route.points[0], policy.values)[-1])
        x, y = here = floor.position(*cell).tolist()
        if cell == policy.goal_cell:
            return Pose(*policy.goal, self.goal.yaw)
        if len(way_in) > 1 and math.dist(self._start, here) > 1.5 * floor.cells.resolution:
            return Pose(x, y, math.atan2(y - self._start[1], x - self._start[0]))
        step = STEPS[qmdp.choose_action(belief.cells, policy, cell)]
        yaw = math.remainder(math.atan2(*step) + floor.cells.origin[2], math.tau)
        x, y = floor.position(*(cell + step)).tolist()
        return Pose(x, y, yaw)

    def way_ahead(self, next_goal: Pose, metres: float) -> Floats:
        """From the next cell through the robot's place along the first metres of the route."""
        assert self.route is not None
        points = self.route.points
        count = int((metres + _REPLAN) * (len(points) - 1) / max(self.route.length, 1e-3)) + 2
        return np.vstack([next_goal.xy, self._start, points[:count]])

    def _route_from_belief(self, policy: Policy, belief: Mixture) -> Route:
        try:
            return policy.route(self._start, keep=self._last_route)
        except NoRoute as error:
            # A noisy estimate can stray into a wall while most of the belief is beside it.
            strayed = error.cause in (Cause.START_BLOCKED, Cause.START_OFF_MAP)
            state = qmdp.likeliest_state(belief.cells, policy) if strayed and belief.cells else None
            if state is None:
                raise
            return policy.route(state, keep=self._last_route)

    def _advanced(self, policy: Policy, milestone: Point, params: Params) -> bool:
        # Under another planner the robot may take a way that this policy would not.
        if (distance := math.dist(self._start, milestone)) < _PROGRESS or distance > _ELSEWHERE:
            return distance > _ELSEWHERE
        before, now = policy.values[policy.floor.cells.index([milestone, self._start])].tolist()
        return bool(now < before - _PROGRESS / params.speed)
