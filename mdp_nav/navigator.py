"""Inputs in, one decision out. It has no clock, no thread and no ROS: time is an argument."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from mdp_nav.belief.filter import BeliefFilter
from mdp_nav.belief.mixture import Cells, Mixture
from mdp_nav.belief.monitor import Alarms, Monitor
from mdp_nav.belief.request import HelpDesk
from mdp_nav.decision import Decision, Health, HelpCause, Status
from mdp_nav.errors import InvalidInput, NoRoute
from mdp_nav.inputs import Odometry, Pose, PoseEstimate, Scan
from mdp_nav.jobs import Job, Order, Result, Workshop
from mdp_nav.lookout import newly_blocked
from mdp_nav.maps import Grid
from mdp_nav.params import Params
from mdp_nav.planning import Floor, Layer, Planner, Policy, load_masks
from mdp_nav.trip import Trip

_LOOKOUT = 5.0  # s of driving that are checked against a map that is not solved yet
_RELEASE = 2.0  # times the goal tolerance; a controller measures it from a pose of its own
_CLOCK_SLACK = 0.5  # s that time may run backwards before it is taken for a new clock


class Navigator:
    """Follows one robot, and says where it should go next or why it must not.

    Every call is quick. Slow work is handed out by `take_job`, or done by `run_jobs`. An
    unusable reading or goal is dropped and counted in `health`. `now` is in seconds.
    """

    def __init__(
        self, params: Params | None = None, masks: Mapping[Layer, Grid] | None = None
    ) -> None:
        """Without `masks`, the files that `params.masks` names are read."""
        params = params or Params()
        self._wanted = Order(params, load_masks(params) if masks is None else dict(masks))
        self._result = Result(self._wanted)
        self._workshop = Workshop()
        self._taken, self._working = self._wanted, False
        self._filter = BeliefFilter(params)
        self._monitor = Monitor(self._filter)
        self._desk = HelpDesk()
        self._trip: Trip | None = None
        self._decision = Decision(status=Status.WAITING_FOR_MAP)
        self._now = self._stepped = -math.inf
        self._dropped: Counter[str] = Counter()
        self._last_drop = self._refusal = ""

    @property
    def params(self) -> Params:
        """The parameters as last set."""
        return self._wanted.params

    @property
    def planner(self) -> Planner | None:
        """The planner, for use on the thread that runs the jobs and on no other."""
        return self._workshop.planner

    @property
    def floor(self) -> Floor | None:
        """The floor as last solved."""
        return self._result.floor

    @property
    def policy(self) -> Policy | None:
        """The policy on that floor for the present goal."""
        return self._result.policy if self._result.order.goal == self._wanted.goal else None

    @property
    def no_route(self) -> NoRoute | None:
        """Why the trip had no route at the last step."""
        return self._trip.no_route if self._trip else None

    @property
    def lost(self) -> bool:
        """Whether a request is open that doubts the robot's pose."""
        return self._desk.lost

    @property
    def belief(self) -> Cells | None:
        """Where the robot may be. The arrays never change."""
        present = self._filter.present()
        return present.cells if present else None

    @property
    def health(self) -> Health:
        """Dropped inputs, the last solve's time and the checks' scores."""
        return Health(
            dropped=dict(self._dropped),
            last_drop=self._last_drop,
            solve_time=self._result.seconds,
            scores=self._monitor.scores,
        )

    def set_map(self, grid: Grid) -> None:
        """The goal and the belief stay where they are in metres."""
        if self._wanted.grid:
            self._monitor.note_new_map(self._now)
        self._wanted = replace(self._wanted, grid=grid)

    def set_mask(self, layer: Layer, mask: Grid | None) -> None:
        """Sets a mask, or removes it with None."""
        masks = {**self._wanted.masks, layer: mask}
        self._wanted = replace(self._wanted, masks={key: m for key, m in masks.items() if m})

    def set_params(self, params: Params) -> None:
        """Thresholds apply at once, and the rest after the next job."""
        self._wanted, self._filter.params = replace(self._wanted, params=params), params

    def set_goal(self, goal: Pose, now: float) -> None:
        """Starts a trip. The same goal again goes on with the trip, unless that is over."""
        with self._reading("goal", now):
            goal.check("the goal")
            trip, self._refusal = self._trip, ""
            if trip is None or trip.goal != goal or trip.arrived or self._result.failure:
                self._set_trip(Trip(goal))

    def cancel(self) -> None:
        """Ends the trip. A request that doubts the pose stays."""
        self._set_trip(None)
        if self._monitor.note_stop():
            self._desk.answer()

    def release(self) -> None:
        """Ends a trip whose controller has stopped for good: as arrived, if it is close."""
        trip, belief = self._trip, self._filter.present()
        if trip and belief and not self._desk.lost:
            trip.note_arrival(belief.leader.pose, _RELEASE * self.params.goal_tolerance)
        if trip and trip.arrived:
            self._desk.answer()
        else:
            self.cancel()

    def observe_pose(self, estimate: PoseEstimate, now: float) -> None:
        """A pose from the localiser."""
        target = self._decision.next_goal
        with self._reading("pose", now):
            self._monitor.observe_pose(estimate, target.xy if target else None, self._now)

    def observe_odometry(self, odometry: Odometry, now: float) -> None:
        """Odometry, at any rate."""
        with self._reading("odometry", now):
            self._monitor.observe_odometry(odometry, self._now)

    def observe_scan(self, scan: Scan, now: float) -> None:
        """A scan, before or after its pose."""
        with self._reading("scan", now):
            self._monitor.observe_scan(scan, self._now)

    def relocate(self, estimate: PoseEstimate, now: float) -> None:
        """An operator's `initialpose`, which replaces the belief."""
        with self._reading("initialpose", now):
            self._monitor.relocate(estimate, self._now)
            self._desk.answer()
            if self._trip:
                self._trip.start_again()

    def note_refresh(self) -> None:
        """Says that `Decision.refresh_localiser` was acted on."""
        self._monitor.note_refresh()

    def drop(self, name: str, reason: str) -> None:
        """Counts an input that could not be used."""
        self._dropped[name] += 1
        self._last_drop = f"{name}: {reason}"
        if name == "goal":  # its sender must not take the trip that goes on for its own
            self._refusal = f"a new goal was refused: {reason}"

    def take_job(self) -> Job | None:
        """The slow work for the newest inputs, unless there is none or a job is still out."""
        if self._working or self._wanted is self._taken or self._wanted.grid is None:
            return None
        self._taken, self._working = self._wanted, True
        return Job(self._workshop, self._wanted, self._result)

    def finish_job(self, result: Result) -> None:
        """Changes the map, the belief's cells and the policy, all together."""
        self._working, self._result = False, result
        if result.space and result.space is not self._filter.space:
            self._filter.set_space(result.space)
            self._monitor.scans.map = result.scan_map

    def run_jobs(self) -> None:
        """Does all slow work here and now."""
        while job := self.take_job():
            self.finish_job(job.run())

    def step(self, now: float) -> Decision:
        """Decides. Call it after each pose, goal and job, and about ten times a second."""
        self._tick(now)
        seconds, self._stepped = max(self._now - self._stepped, 0.0), self._now
        driving = self._decision.status is Status.NAVIGATING

        alarms = self._monitor.check(self._now, driving=driving, asking=self._desk.lost)
        if belief := self._filter.present():
            troubles = self._follow_trip(belief, seconds, driving)
            alarms = self._ambiguity(belief) | alarms
            if not alarms and not belief.challenger and not self._monitor.scans.evidence:
                self._desk.trust(belief.trusted.pose)
            vouched = self._monitor.vouches(self._now)
            self._desk.update(alarms | troubles, self._now, vouched=vouched)
        self._decision = self._describe(self._steer(belief), belief)
        return self._decision

    def _follow_trip(self, belief: Mixture, seconds: float, driving: bool) -> Alarms:
        trip, result = self._trip, self._result
        if trip is None or trip.arrived:
            return {}
        if result.failure:
            trip.halt(NoRoute(result.failure))
        elif result.order.goal != self._wanted.goal:
            trip.halt(None)
        elif result.policy:
            trip.plan(result.policy, belief, self.params)
        else:
            trip.halt(result.no_route)
        trip.wait(seconds, self._filter.odometry.turned, driving=driving, params=self.params)
        return trip.alarms(self.params)

    def _ambiguity(self, belief: Mixture) -> Alarms:
        guess = belief.leader.pose
        for rival in belief.rivals(self.params):
            cheap = self._trip and self._trip.survives(guess, rival.pose, self.params)
            if self._desk.lost or not cheap:  # once stopped, it waits until one place is left
                places = " or ".join(f"({p.x:.1f}, {p.y:.1f})" for p in (guess, rival.pose))
                reason = f"the robot may be at {places}, and a wrong guess is costly"
                return {HelpCause.AMBIGUOUS: reason}
        return {}

    def _steer(self, belief: Mixture | None) -> Decision:
        trip, result = self._trip, self._result
        if request := self._desk.request:
            return Decision(status=Status.REQUEST_HELP, reason=request.reason, help=request)
        if result.floor is None:
            return Decision(status=Status.WAITING_FOR_MAP, reason=result.failure)
        if belief is None:
            return Decision(status=Status.WAITING_FOR_POSE)
        if trip is None:
            return Decision(status=Status.IDLE, reason=result.failure)
        if not belief.challenger:
            trip.note_arrival(belief.leader.pose, self.params.goal_tolerance)
        moved = self.policy.goal_moved if self.policy else 0.0
        note = f"the goal was moved by {moved:.2f} m, to where the robot fits" if moved else ""
        if trip.arrived:
            return Decision(status=Status.ARRIVED, reason=note)
        if trip.no_route:
            return Decision(status=Status.NO_ROUTE, reason=trip.no_route.reason)
        if trip.route is None:
            return Decision(status=Status.PLANNING)
        next_goal = trip.next_goal(belief)
        if result.order is not self._wanted:
            way = trip.way_ahead(next_goal, _LOOKOUT * self.params.speed)
            if newly_blocked(way, result.order, self._wanted):
                return Decision(status=Status.PLANNING, reason="the way ahead has changed")
        return Decision(
            status=Status.NAVIGATING, reason=note, next_goal=next_goal, route=trip.route
        )

    def _describe(self, decision: Decision, belief: Mixture | None) -> Decision:
        goal, reason = self._trip.goal if self._trip else None, decision.reason or self._refusal
        decision = replace(decision, goal=goal, reason=reason)
        if belief is None:
            return decision
        covariance = np.diag([0.0, 0.0, belief.leader.track.yaw_variance])
        covariance[:2, :2] = belief.leader.track.covariance
        return replace(
            decision,
            entropy=belief.entropy(self.params),
            estimate=PoseEstimate(stamp=self._now, pose=belief.leader.pose, covariance=covariance),
            refresh_localiser=self._monitor.wants_refresh(self._now, lost=self._desk.lost),
        )

    def _set_trip(self, trip: Trip | None) -> None:
        self._trip = trip
        self._wanted = replace(self._wanted, goal=trip.goal.xy if trip else None)
        if not self._desk.lost:
            self._desk.answer()

    @contextmanager
    def _reading(self, name: str, now: float) -> Iterator[None]:
        self._tick(now)
        try:
            yield
        except InvalidInput as error:
            self.drop(name, str(error))

    def _tick(self, now: float) -> None:
        if now < self._now - _CLOCK_SLACK:
            self._filter.restart_clock(now)
            self._monitor.restart_clock()
            self._now = self._stepped = now
        self._now = max(self._now, now)
