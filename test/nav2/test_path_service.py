"""The planner contract on a real Navigator, with the test in charge of its jobs and clocks."""

from collections import deque

import numpy as np
import pytest
from rooms import densely, distance_to, drawn, mask, params

from mdp_nav.decision import Status
from mdp_nav.inputs import Pose
from mdp_nav.nav2.answers import Code
from mdp_nav.nav2.lease import HOLD, LEASE
from mdp_nav.nav2.legs import MAX_POSES
from mdp_nav.nav2.service import TRIP, PathService, Request
from mdp_nav.navigator import Navigator
from mdp_nav.planning import Layer, Planner
from mdp_nav.sim.localisers import round_estimate

# Two rooms joined by a door at (5, 2), and a sealed cupboard in the far corner.
FLAT = drawn(10, 6, (4.9, 0, 5.1, 1.5), (4.9, 2.5, 5.1, 6), (8, 4, 10, 4.1), (8, 4, 8.1, 6))
SHUT_DOOR = mask(10, 6, (4.9, 1.5, 5.1, 2.5))
HOME, FAR, NEAR = Pose(1.0, 1.0), Pose(9.0, 1.0, 2.0), Pose(1.0, 5.0)


class Bench:
    def __init__(self, grid=FLAT, at=HOME, masks=None, **values):
        self.navigator = Navigator(params(**values), masks or {})
        self.time, self.work = 100.0, deque()
        self.service = PathService(host=self, submit=self.submit, wall=self.now)
        if grid:
            self.navigator.set_map(grid)
        self.step()
        self.settle()
        if at:
            self.place(at)

    def now(self):
        return self.time

    def submit(self, work, then):
        self.work.append((work, then))

    def step(self):
        self.decision = self.navigator.step(self.time)
        self.service.update(self.decision)
        if job := self.navigator.take_job():
            self.submit(job.run, lambda result: (self.navigator.finish_job(result), self.step()))
        return self.decision

    def settle(self):
        while self.work:
            work, then = self.work.popleft()
            then(work())

    def wait(self, seconds):
        for _ in range(round(seconds / 0.05)):
            self.time += 0.05
            self.step()
            self.settle()

    def place(self, pose, sigma=0.05):
        self.navigator.relocate(round_estimate(self.time, pose, sigma, 0.05), self.time)
        self.step()

    def send(self, *goals, **fields):
        answers = []
        self.withdraw = self.service.ask(Request(goals=goals, **fields), answers.append)
        return answers

    def ask(self, *goals, **fields):
        answers = self.send(*goals, **fields)
        self.settle()
        while not answers:
            self.wait(0.05)
        (answer,) = answers
        return answer

    def replan(self, *goals):
        return self.ask(*goals, planner_id=TRIP)

    def block(self, obstacles):
        self.navigator.set_mask(Layer.OBSTACLES, obstacles)
        self.wait(0.05)


@pytest.mark.parametrize("planner_id", ["", "GridBased", TRIP])
def test_path_runs_from_the_robot_to_the_goals_heading_in_short_steps(planner_id):
    points, headings = Bench().ask(FAR, planner_id=planner_id).poses()
    assert points[[0, -1]] == pytest.approx(np.array([HOME.xy, FAR.xy]), abs=0.02)
    assert headings[-1] == FAR.yaw
    assert np.hypot(*np.diff(points, axis=0).T).max() <= 0.1
    assert distance_to(FLAT, densely(points)).min() > 0.21


def test_given_start_needs_no_robot():
    points, _ = Bench(at=None).ask(FAR, start=NEAR).poses()
    assert points[0] == pytest.approx(NEAR.xy)


@pytest.mark.parametrize("planner_id", ["", TRIP])
def test_path_through_poses_visits_them_in_order_without_gaps_or_repeats(planner_id):
    poses = (NEAR, FAR, Pose(6.0, 5.0), Pose(2.0, 1.0, -1.0))
    points, headings = Bench().ask(*poses, planner_id=planner_id).poses()
    visits = [np.flatnonzero(np.hypot(*(points - pose.xy).T) < 1e-6)[0] for pose in poses]
    steps = np.hypot(*np.diff(points, axis=0).T)
    assert visits == sorted(visits)
    assert 0 < steps.min() <= steps.max() <= 0.1
    assert (len(headings), headings[-1]) == (len(points), -1.0)


@pytest.mark.parametrize(
    ("start", "goal", "code"),
    [
        (Pose(-1, 1), FAR, 203),
        (HOME, Pose(11, 1), 204),
        (Pose(5, 4), FAR, 205),
        (HOME, Pose(5, 4), 206),
        (HOME, Pose(9, 5), 208),
    ],
)
def test_refusals_have_nav2s_codes_and_a_reason(start, goal, code):
    answer = Bench().ask(goal, start=start)
    assert (answer.code, answer.legs) == (code, ())
    assert answer.reason


@pytest.mark.parametrize(
    ("goal", "code"), [(Pose(11, 1), 204), (Pose(5, 4), 206), (Pose(9, 5), 208)]
)
def test_impossible_trip_is_refused_at_once_wherever_the_pose_comes(goal, code):
    assert Bench().replan(goal).code == code
    assert Bench().replan(NEAR, goal, FAR).code == code


@pytest.mark.parametrize(
    ("goals", "fields", "code"),
    [
        ((FAR,), {"planner_id": "Smac"}, 201),
        ((FAR,), {"planner_id": TRIP, "start": HOME}, 201),
        ((), {}, 209),
        ((FAR,) * (MAX_POSES + 1), {}, 200),
    ],
)
def test_malformed_request_is_refused_and_starts_no_trip(goals, fields, code):
    bench = Bench()
    assert bench.ask(*goals, **fields).code == code
    assert bench.step().status is Status.IDLE


@pytest.mark.parametrize("planner_id", ["", TRIP])
def test_missing_map_or_pose_is_named(planner_id):
    assert Bench(grid=None, at=None).ask(FAR, planner_id=planner_id).code is Code.TIMEOUT
    assert Bench(grid=None, at=None).ask(FAR, start=HOME).code is Code.TIMEOUT
    assert Bench(at=None).ask(FAR, planner_id=planner_id).code is Code.TF_ERROR


def test_query_neither_starts_nor_replaces_nor_ends_a_trip():
    bench = Bench()
    bench.ask(NEAR)
    assert bench.step().status is Status.IDLE
    bench.navigator.set_goal(FAR, bench.time)
    bench.ask(NEAR)
    bench.wait(2 * LEASE)
    assert (bench.decision.status, bench.decision.goal) == (Status.NAVIGATING, FAR)


def test_repeated_query_is_a_lookup_even_with_more_poses_than_the_planner_remembers():
    bench, poses = Bench(), [Pose(1.0 + 0.3 * n, 3.0) for n in range(10)]
    first, again = bench.ask(*poses, start=HOME), bench.ask(*poses, start=NEAR)
    assert again.legs[1:] == first.legs[1:]
    bench.block(mask(10, 6, (7, 1, 7.5, 1.5)))
    assert bench.ask(*poses, start=NEAR).legs[1] is not first.legs[1]


def test_withdrawn_query_stops_solving_and_gets_no_answer(monkeypatch):
    bench, solved, solve = Bench(), [], Planner.solve
    monkeypatch.setattr(Planner, "solve", lambda self, xy: solved.append(xy) or solve(self, xy))
    answers = bench.send(NEAR, FAR, start=HOME)
    bench.withdraw()
    bench.settle()
    assert answers == []
    assert solved == [NEAR.xy]


def test_query_gets_no_route_that_a_trip_would_refuse_as_too_risky():
    ledge = {Layer.HAZARD: mask(10, 6, (2, 0, 8, 2.75), (2, 3.25, 8, 6))}
    bench = Bench(drawn(10, 6), masks=ledge)
    assert bench.ask(FAR).code is Code.NO_VALID_PATH
    assert bench.replan(FAR).code is Code.WAIT
    assert bench.decision.status is Status.REQUEST_HELP


def test_replan_without_news_is_held_briefly_and_then_gets_the_same_route():
    bench = Bench()
    first = bench.replan(FAR)
    answers = bench.send(FAR, planner_id=TRIP)
    bench.wait(HOLD / 2)
    assert answers == []
    bench.wait(HOLD)
    assert answers == [first]


def test_held_replan_hears_of_a_request_at_once_and_goes_on_when_helped():
    bench = Bench()
    bench.replan(FAR)
    answers = bench.send(FAR, planner_id=TRIP)
    bench.place(HOME, sigma=3.0)
    assert [answer.code for answer in answers] == [Code.LOST]
    assert {bench.replan(FAR).code for _ in range(50)} == {Code.LOST}
    assert bench.ask(NEAR).code is Code.LOST
    assert bench.ask(NEAR, start=HOME).code is Code.NONE
    bench.place(NEAR)
    assert bench.replan(FAR).poses()[0][[0, -1]] == pytest.approx(np.array([NEAR.xy, FAR.xy]))


def test_slow_solve_is_answered_with_wait_before_the_tree_times_out():
    bench = Bench()
    answers = bench.send(FAR, planner_id=TRIP)
    bench.time += HOLD + 0.01
    bench.step()
    assert [answer.code for answer in answers] == [Code.WAIT]
    assert bench.replan(FAR).code is Code.NONE


def test_door_that_shuts_on_a_trip_is_waited_for_and_then_reported():
    bench = Bench(help__blocked_timeout=5)
    bench.replan(FAR)
    bench.block(SHUT_DOOR)
    assert {bench.replan(FAR).code for _ in range(40)} == {Code.WAIT}
    assert bench.decision.status is Status.REQUEST_HELP
    bench.block(None)
    assert [bench.replan(FAR).code for _ in range(10)][-1] is Code.NONE


def test_trip_whose_replans_stop_is_over_and_raises_no_request():
    bench = Bench()
    bench.replan(FAR)
    bench.wait(LEASE - 0.5)
    assert bench.decision.status is Status.NAVIGATING
    bench.wait(60)
    assert (bench.decision.status, bench.decision.goal) == (Status.IDLE, None)
    assert bench.replan(FAR).code is Code.NONE


def test_ending_lease_leaves_someone_elses_trip_alone():
    bench = Bench()
    bench.replan(FAR)
    bench.navigator.set_goal(NEAR, bench.time)
    bench.wait(2 * LEASE)
    assert (bench.decision.status, bench.decision.goal) == (Status.NAVIGATING, NEAR)


def test_controller_that_stops_just_short_has_arrived():
    bench = Bench(at=Pose(8.7, 1.0))
    bench.replan(FAR)
    assert bench.decision.status is Status.NAVIGATING
    bench.wait(2 * LEASE)
    assert bench.decision.status is Status.ARRIVED


def test_controller_keeps_its_path_after_arrival_but_not_for_ever():
    bench = Bench(at=Pose(8.9, 1.0), help__progress_timeout=5)
    codes = [bench.replan(FAR).code for _ in range(40)]
    assert bench.decision.status is Status.ARRIVED
    assert set(codes[:20]) == {Code.NONE}
    assert codes[-1] is Code.TIMEOUT


def test_robot_that_is_found_elsewhere_after_arriving_sets_off_again():
    bench = Bench(at=Pose(8.9, 1.0))
    bench.replan(FAR)
    bench.place(HOME)
    assert bench.replan(FAR).poses()[0][0] == pytest.approx(HOME.xy)
    assert bench.decision.status is Status.NAVIGATING


def test_trip_cancelled_at_the_node_is_not_restarted_by_the_next_replan():
    bench = Bench()
    bench.replan(FAR)
    bench.navigator.cancel()
    bench.step()
    assert bench.replan(FAR).code is Code.CANCELLED
    assert bench.step().status is Status.IDLE


def test_passing_a_pose_moves_the_goal_on_and_keeps_the_later_legs():
    bench, last = Bench(), Pose(6.0, 5.0)
    before = bench.replan(NEAR, FAR, last)
    assert bench.decision.goal == NEAR
    bench.place(Pose(1.0, 4.4))
    after = bench.replan(FAR, last)
    assert bench.decision.goal == FAR
    assert after.legs[1:] == before.legs[2:]


def test_later_leg_is_planned_again_only_when_something_blocks_it():
    bench, poses = Bench(), (Pose(6.0, 1.0), FAR)
    before = bench.replan(*poses)
    bench.block(mask(10, 6, (2, 5, 2.5, 5.5)))
    assert bench.replan(*poses).legs[1] is before.legs[1]
    box = mask(10, 6, (7.3, 0.7, 7.7, 1.3))
    bench.block(box)
    assert distance_to(box, bench.replan(*poses).poses()[0]).min() > 0.21


def test_every_replan_is_answered_once_when_two_clients_overlap():
    bench = Bench()
    bench.replan(FAR)
    older, newer = (bench.send(FAR, planner_id=TRIP) for _ in range(2))
    bench.wait(1)
    assert [[answer.code for answer in each] for each in (older, newer)] == [[Code.WAIT], [0]]
