import math
from dataclasses import replace

import numpy as np
import pytest
from robots import Rig, estimate, two_rooms
from rooms import densely, distance_to, drawn, mask, params

from mdp_nav import Grid, Navigator, Planner
from mdp_nav.decision import Status
from mdp_nav.errors import Cause
from mdp_nav.inputs import Pose
from mdp_nav.planning import Layer

STARTS = [(1, 1), (4, 5), (2, 3), (4.4, 0.8), (3, 4.5), (1, 5)]
PILLAR = (4, 2, 6, 4)


def under_way(grid, start=(2, 3), goal=(8, 3), **settings):
    rig = Rig(grid, Pose(*start), **settings)
    rig.send(*goal)
    assert rig.tick().status is Status.NAVIGATING
    return rig


def test_statuses_follow_the_inputs_in_order():
    nav = Navigator()
    statuses = []
    for act in (
        lambda: None,
        lambda: (nav.set_map(two_rooms()), nav.run_jobs()),
        lambda: nav.observe_pose(estimate(Pose(2, 3)), 1.0),
        lambda: nav.set_goal(Pose(2.8, 3), 1.0),
        nav.run_jobs,
        lambda: nav.observe_pose(estimate(Pose(2.6, 3)), 1.0),
        lambda: nav.observe_pose(estimate(Pose(2, 3)), 1.0),
        nav.cancel,
    ):
        act()
        statuses.append(nav.step(1.0).status.value)
    waiting = ["waiting_for_map", "waiting_for_pose"]
    assert statuses == [*waiting, "idle", "planning", "navigating", "arrived", "arrived", "idle"]


@pytest.mark.parametrize("sigma", [0.3, 0.5])
@pytest.mark.parametrize("start", STARTS)
def test_next_goals_lead_through_an_80_cm_door(sigma, start):
    rig = under_way(two_rooms(), start, (8, 1), odometry=False)
    trail = rig.follow(sigma=sigma)
    assert rig.decisions[-1].status is Status.ARRIVED
    assert np.hypot(*np.diff(trail, axis=0).T).max() < 0.25
    assert distance_to(two_rooms(), densely(trail)).min() > 0.22 - 0.05


@pytest.mark.parametrize("sigma", [0.3, 0.5])
@pytest.mark.parametrize("odometry", [False, True])
@pytest.mark.parametrize("rate", [2, 10])
def test_poses_as_noisy_as_they_say_still_deliver(sigma, odometry, rate):
    for seed, start in enumerate(STARTS[:3]):
        rig = under_way(two_rooms(), start, (8, 1), odometry=odometry)
        trail = rig.follow(2000, reach=0.4 / rate, noise=sigma, sigma=sigma, dt=1 / rate, seed=seed)
        assert rig.decisions[-1].status is Status.ARRIVED
        assert math.dist(trail[-1], (8, 1)) < 0.25 + 2 * sigma


def test_a_vague_robot_keeps_further_from_a_ledge_than_a_sure_one():
    masks, nearest = {Layer.HAZARD: mask(10, 6, (3, 0, 7, 2.5))}, {}
    for sigma in (0.02, 0.3):
        rig = under_way(drawn(10, 6), (1, 2), (9, 2), masks=masks)
        nearest[sigma] = distance_to(masks[Layer.HAZARD], rig.follow(sigma=sigma)).min()
        assert rig.decisions[-1].status is Status.ARRIVED
    assert nearest[0.3] > nearest[0.02] + 0.2


def test_a_robot_too_vague_for_a_narrow_ledge_stops_before_it():
    masks = {Layer.HAZARD: mask(10, 6, (3, 0, 7, 2.5), (3, 3.5, 7, 6))}
    rig = under_way(drawn(10, 6), (1, 2), (9, 2), masks=masks)
    assert rig.follow(sigma=0.3)[:, 0].max() < 3 and rig.cause == "no_progress"


@pytest.mark.parametrize("rate", [2, 20])
@pytest.mark.parametrize("odometry", [False, True])
def test_a_robot_that_teleports_to_each_next_goal_arrives(rate, odometry):
    rig = under_way(two_rooms(), (4, 1), (6, 1), odometry=odometry)
    rig.tick(Pose(4, 1, -1.5), dt=1 / rate)
    for _ in range(55):
        decision = rig.tick(rig.decisions[-1].next_goal, dt=1 / rate)
    assert decision.status is Status.ARRIVED and rig.requests == 0


def test_frozen_lake_slip_still_leads_to_the_goal():
    icy = params(slip__veer=0.0, slip__sideways=2 / 3, slip__stall=0.0)
    rig = under_way(two_rooms(1.2), (1, 1), (8, 1), params=icy)
    rig.follow()
    assert rig.decisions[-1].status is Status.ARRIVED


def test_utm_coordinates_give_the_same_trip():
    east, north = 500_000.0, 9_999_000.0
    near = under_way(two_rooms(), (1.02, 1.03), (8.02, 1.03)).follow(sigma=0.3)
    rig = under_way(
        two_rooms(origin=(east, north, 0)), (east + 1.02, north + 1.03), (east + 8.02, north + 1.03)
    )
    assert rig.follow(sigma=0.3) - (east, north) == pytest.approx(near, abs=1e-6)


def test_a_tiny_robot_goes_round_a_diagonal_wall_one_pixel_thick():
    grid = Grid(np.diag([100] * 60 + [0] * 20), 0.05)
    rig = under_way(grid, (1.1, 0.95), (0.95, 1.1), params=params(robot_radius=0.01))
    trail = densely(rig.follow(sigma=0.05))
    assert rig.decisions[-1].status is Status.ARRIVED
    assert trail[np.argmax(trail[:, 1] > trail[:, 0]), 0] > 2.95


def test_a_walled_off_goal_is_no_route_for_as_long_as_it_takes():
    rig = Rig(two_rooms(door=0.3), Pose(2, 3))
    rig.send(8, 3)
    decision = rig.wait(60, dt=1.0)
    assert (decision.status, decision.next_goal) == (Status.NO_ROUTE, None)
    assert "walled off" in decision.reason


def test_a_way_that_stays_blocked_asks_and_goes_on_once_it_clears():
    rig = under_way(two_rooms())
    rig.nav.set_mask(Layer.OBSTACLES, mask(10, 6, (4.9, 2, 5.1, 4)))
    assert rig.wait(29).status is Status.NO_ROUTE
    rig.wait(2)
    assert rig.cause == "blocked"
    rig.nav.set_mask(Layer.OBSTACLES, None)
    assert rig.wait(1.4).status is Status.NAVIGATING


def test_a_goal_in_a_wall_stops_the_old_trip():
    rig = under_way(drawn(10, 6, PILLAR), goal=(8, 1))
    rig.send(5, 3)
    assert rig.tick(solve=False).next_goal is None
    assert "inside a wall" in rig.tick().reason
    assert rig.nav.no_route.cause is Cause.GOAL_BLOCKED


def test_a_goal_beside_a_wall_is_moved_and_the_move_is_reported():
    assert "moved by 0.1" in under_way(drawn(10, 6, PILLAR), goal=(3.9, 3)).tick().reason


def test_a_nan_goal_is_dropped_and_the_trip_goes_on():
    rig = under_way(two_rooms())
    rig.send(math.nan, 3)
    assert rig.tick().goal == Pose(8, 3)
    assert rig.nav.health.last_drop == "goal: the goal has x = nan"
    assert rig.tick().reason == "a new goal was refused: the goal has x = nan"
    rig.send(8, 3)
    assert rig.tick().reason == ""


def test_a_robot_against_a_wall_is_led_out():
    rig = under_way(two_rooms(), (4.92, 1), (8, 1))
    trail = rig.follow()
    assert trail[2, 0] < 4.92 and rig.decisions[-1].status is Status.ARRIVED


@pytest.mark.parametrize("layer", [Layer.KEEPOUT, Layer.HAZARD])
def test_a_start_inside_a_zone_asks(layer):
    rig = Rig(drawn(10, 6), Pose(5, 3), masks={layer: mask(10, 6, PILLAR)})
    assert rig.tick().status is Status.IDLE
    rig.send(8, 3)
    assert layer.value in rig.tick().reason and rig.cause == "in_zone"


def test_a_route_below_the_least_chance_of_success_asks_instead_of_setting_off():
    masks = {Layer.HAZARD: mask(10, 6, (2, 0, 8, 2.7), (2, 3.3, 8, 6))}
    rig = Rig(drawn(10, 6), Pose(1, 3), masks=masks)
    rig.send(9, 3)
    assert rig.tick().next_goal is None and rig.cause == "risky_route"
    assert rig.answer().next_goal is None
    rig.nav.set_params(params(risk__min_success=0.0))
    assert rig.wait(1.4).route.success_probability < 0.8


def test_standing_still_asks_after_the_timeout_but_turning_on_the_spot_does_not_count():
    rig = under_way(two_rooms())
    for step in range(150):
        rig.tick(Pose(2, 3, step * 0.04))
        rig.send(8, 3)
    assert rig.wait(18).help is None
    rig.wait(3)
    assert rig.cause == "no_progress"
    assert rig.answer().status is Status.NAVIGATING


@pytest.mark.parametrize(("stops_at", "status"), [(7.7, Status.ARRIVED), (7.0, Status.IDLE)])
def test_a_released_trip_has_arrived_only_if_it_is_close(stops_at, status):
    rig = under_way(two_rooms(), (stops_at, 3))
    rig.nav.release()
    assert rig.tick().status is status


@pytest.mark.parametrize("layer", [None, Layer.KEEPOUT, Layer.HAZARD, Layer.OBSTACLES])
@pytest.mark.parametrize("resolution", [0.05, 0.02, 0.25])
def test_an_unsolved_change_stops_the_robot_only_if_it_is_in_the_way(layer, resolution):
    for box, status in [((3, 2.5, 3.25, 3.5), "planning"), ((3, 4.5, 4, 5.5), "navigating")]:
        rig = under_way(drawn(10, 6))
        changed = drawn(10, 6, box, resolution=resolution)
        rig.nav.set_mask(layer, changed) if layer else rig.nav.set_map(changed)
        assert rig.tick(solve=False).status.value == status
        assert distance_to(changed, rig.tick().route.points).min() > 0.15


def test_an_unchanged_map_is_not_solved_again_and_does_not_stop_the_robot():
    rig = under_way(two_rooms(), (4.5, 3))
    policy = rig.nav.policy
    rig.nav.set_map(two_rooms())
    assert rig.tick(solve=False).status is Status.NAVIGATING
    rig.tick()
    assert rig.nav.policy is policy


def test_of_maps_that_come_faster_than_solves_the_newest_wins():
    rig, maps = under_way(drawn(10, 6)), [drawn(10, 6, (k, 5, k + 1, 6)) for k in range(5)]
    rig.nav.set_map(maps[0])
    job = rig.nav.take_job()
    for grid in maps[1:]:
        rig.nav.set_map(grid)
        assert rig.nav.take_job() is None
    rig.nav.finish_job(job.run())
    assert rig.nav.policy.floor is rig.nav.floor and rig.nav.floor.grid is maps[0]
    rig.nav.finish_job(rig.nav.take_job().run())
    assert rig.nav.policy.floor.grid is maps[-1] and rig.nav.take_job() is None


def test_the_robot_keeps_to_one_of_two_equal_routes():
    rig, sides = under_way(drawn(10, 6, PILLAR), (1, 3), (9, 3)), set()
    for second in range(10):
        rig.nav.set_map(drawn(10, 6, PILLAR, (9.5, 0.1 * second, 9.6, 0.1 * second + 0.1)))
        points = rig.tick(Pose(1, 3 + 0.1 * (-1) ** second), dt=1.0).route.points
        sides.add(points[len(points) // 2, 1] > 3)
    assert len(sides) == 1


def test_a_failed_solve_is_reported_and_stops_the_robot_until_one_succeeds(monkeypatch):
    rig = under_way(two_rooms())

    def out_of_memory(*_):
        raise MemoryError("no room")

    with monkeypatch.context() as patch:
        patch.setattr(Planner, "solve", out_of_memory)
        rig.nav.set_map(two_rooms(1.0))
        decision = rig.tick()
    assert (decision.status, decision.next_goal) == (Status.NO_ROUTE, None)
    assert "MemoryError: no room" in decision.reason
    rig.send(8, 3)
    assert rig.tick().status is Status.NAVIGATING


def test_the_trip_goes_on_when_the_clock_jumps_back():
    rig = under_way(two_rooms())
    rig.drive(2)
    rig.now, rig.truth, rig.odometry = 0.0, Pose(1, 1), Pose(0, 0)
    rig.follow()
    assert rig.decisions[-1].status is Status.ARRIVED and rig.requests == 0


def test_a_larger_radius_stops_the_robot_until_it_is_solved_but_a_threshold_does_not():
    rig = under_way(two_rooms())
    rig.nav.set_params(replace(rig.nav.params, help=params(help__entropy_threshold=9).help))
    assert rig.tick(solve=False).status is Status.NAVIGATING
    rig.nav.set_params(params(robot_radius=0.5))
    assert rig.tick(solve=False).status is Status.PLANNING
    assert rig.tick().status is Status.NO_ROUTE
