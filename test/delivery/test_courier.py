import pytest
from buildings import dispatcher_for, hall

from mdp_nav import InvalidInput
from mdp_nav.delivery import Dispatcher, load_building
from mdp_nav.delivery.courier import Courier
from mdp_nav.delivery.premises import floor_worlds
from mdp_nav.delivery.progress import Phase
from mdp_nav.delivery.trial import Trial
from mdp_nav.inputs import Pose
from mdp_nav.planning import Layer
from mdp_nav.sim import WORLDS


def ordered(dispatcher, goal="room_301", **settings):
    trial = Trial(dispatcher, floor_worlds(dispatcher.building), start="kitchen", **settings)
    trial.courier.deliver(goal)
    return trial


def phases(story):
    return [progress.phase.value for progress in story]


def legs(story):
    return [progress.stops[0] for progress in story if progress.goal]


@pytest.fixture
def dispatcher(tmp_path):
    return dispatcher_for(tmp_path)


@pytest.fixture
def courier(dispatcher):
    """On its way to the west lift at time 0."""
    courier = Courier(dispatcher, floor="lobby")
    courier.observe_pose(Pose(5, 2))
    courier.observe_battery(1)
    courier.deliver("room_301")
    assert courier.step(0).goal.xy == (1, 2)
    return courier


def reach_the_lift(courier):
    courier.observe_pose(Pose(1.2, 2, 3))
    courier.arrived()


def test_coffee_gets_upstairs_on_time():
    trial = ordered(Dispatcher(load_building(WORLDS / "building.yaml")), "room_205")
    story = trial.run()
    assert phases(story) == [
        *("driving", "waiting_for_lift", "riding", "changing_floor", "driving", "delivered")
    ]
    assert trial.premises.floor == "upper"
    assert trial.simulation.robot.pose.distance(Pose(17.75, 11.9)) < 0.4
    assert story[0].eta == pytest.approx(trial.simulation.time, rel=0.12)
    etas = [progress.eta for progress in story[:-1]]
    assert etas == sorted(etas, reverse=True)


def test_low_battery_goes_by_the_charger_and_keeps_the_reserve(dispatcher):
    trial = ordered(dispatcher, battery=0.14)
    story = trial.run()
    assert legs(story) == ["dock", "west", "room_301"]
    assert trial.lowest >= 0.1
    assert trial.premises.battery > 0.85


def test_late_lift_is_waited_for_if_the_other_would_cost_the_reserve(tmp_path):
    far_dock = {"places.dock": {"floor": "third", "x": 5, "y": 2, "charger": True}}
    trial = ordered(dispatcher_for(tmp_path, far_dock), battery=0.25, broken=["west"])
    story = trial.run()
    assert phases(story) == ["driving", "waiting_for_lift", "request_help"]
    assert "reserve" in story[-1].reason and story[-1].call
    assert trial.lowest > 0.2


def test_battery_that_is_just_enough_is_not_charged_half_way(dispatcher):
    for seed in range(10):
        trial = ordered(dispatcher, battery=0.316, seed=seed)
        assert legs(trial.run()) == ["west", "room_301"]
        trial.courier.deliver("dock")
        assert trial.run()[-1].phase is Phase.DELIVERED
        assert trial.lowest >= 0.1


@pytest.mark.parametrize("level", [0.2, 0.08])
def test_sudden_drain_turns_the_robot_to_the_charger(courier, level):
    courier.observe_battery(level)
    assert courier.step(3).stops == ("dock", "west", "room_301")


def test_flat_battery_stops_the_robot_until_it_is_swapped(courier):
    courier.observe_battery(0.01)
    progress = courier.step(3)
    assert (progress.phase, progress.goal) == (Phase.REQUEST_HELP, None)
    assert "battery" in progress.reason
    courier.observe_battery(1)
    assert courier.step(6).phase is Phase.DRIVING


def test_battery_that_falls_silent_is_counted_down(courier):
    courier.observe_pose(Pose(2, 2))
    assert courier.step(1).battery == pytest.approx(0.97)


def test_charger_that_does_not_charge_gives_a_request_for_help(courier):
    courier.observe_battery(0.2)
    courier.step(3)
    courier.observe_pose(Pose(8, 2))
    courier.arrived()
    assert courier.step(100).phase is Phase.CHARGING
    assert "not charging at 'dock'" in courier.step(200).reason
    courier.observe_battery(0.25)
    assert courier.step(201).phase is Phase.CHARGING
    courier.observe_battery(0.8, full=True)
    assert courier.step(210).stops == ("west", "room_301")


def test_lift_that_never_comes_leads_to_another(dispatcher):
    story = ordered(dispatcher, broken=["west"]).run()
    assert legs(story) == ["west", "east", "room_301"]
    assert story[-1].phase is Phase.DELIVERED


def test_with_no_lift_left_the_robot_asks_and_still_takes_a_late_one(dispatcher):
    trial = ordered(dispatcher, broken=["west", "east"])
    asking = trial.run()[-1]
    assert (asking.phase, asking.goal) == (Phase.REQUEST_HELP, None)
    assert "lift 'east' has not come" in asking.reason
    assert trial.courier.confirm_floor()
    assert trial.step().landing.xy == (19, 2)


@pytest.mark.parametrize(
    "board", [Courier.confirm_boarding, lambda c: c.observe_pose(Pose(1, 3.6))]
)
def test_robot_in_a_lift_never_drives_off(courier, board):
    reach_the_lift(courier)
    board(courier)
    progress = courier.step(1000)
    assert (progress.phase, progress.goal) == (Phase.REQUEST_HELP, None)
    assert "no floor was confirmed" in progress.reason


@pytest.mark.parametrize(("order", "stops"), [(None, ()), ("dock", ("west", "dock"))])
def test_ride_ends_on_its_floor_whatever_is_ordered_meanwhile(courier, order, stops):
    reach_the_lift(courier)
    courier.confirm_boarding()
    courier.deliver(order) if order else courier.cancel()
    assert courier.step(1).phase is Phase.RIDING
    assert courier.confirm_floor()
    assert courier.step(2).landing == Pose(1, 2, 3)
    courier.floor_changed()
    progress = courier.step(3)
    assert (progress.floor, progress.stops) == ("third", stops)


def test_refused_lift_frees_a_robot_that_was_thought_to_be_in_it(courier):
    reach_the_lift(courier)
    courier.confirm_boarding()
    assert courier.refuse_lift()
    assert (courier.step(1).floor, courier.step(1).stops) == ("lobby", ("east", "room_301"))


def test_cancelling_stops_the_robot_and_drops_the_lift(courier):
    assert not courier.confirm_floor()
    reach_the_lift(courier)
    assert courier.cancel()
    progress = courier.step(1)
    assert (progress.phase, progress.goal, progress.call) == (Phase.CANCELLED, None, None)
    assert not courier.confirm_floor()
    assert not courier.cancel()


def test_bad_input_leaves_the_delivery_as_it_was(courier):
    before = courier.step(1)
    with pytest.raises(InvalidInput, match="did you mean 'kitchen'"):
        courier.deliver("kichen")
    with pytest.raises(InvalidInput, match="0 to 1, not 85"):
        courier.observe_battery(85)
    with pytest.raises(InvalidInput, match="nan"):
        courier.observe_pose(Pose(float("nan"), 0))
    assert courier.step(1) == before


def test_order_waits_for_a_pose_and_a_battery_reading(dispatcher):
    courier = Courier(dispatcher, floor="lobby")
    courier.deliver("room_301")
    assert "pose" in courier.step(0).reason
    courier.observe_pose(Pose(5, 2))
    assert "battery" in courier.step(0).reason
    courier.observe_battery(0.05)
    assert courier.step(0).phase is Phase.REFUSED
    courier.deliver("dock")
    assert courier.step(0).stops == ("dock",)


def test_new_keepout_zone_changes_the_lift_and_stays_on_its_floor(courier, dispatcher):
    courier.set_mask(Layer.KEEPOUT, hall((2, 0, 3, 4), walls=False))
    assert courier.step(3).stops == ("east", "room_301")
    assert dispatcher.legs.planner("third").floor.masks == {}


def test_way_that_stays_blocked_leads_to_another_lift(courier):
    courier.held("a trolley", blocked=True)
    assert (courier.step(5).reason, courier.step(5).goal.xy) == ("a trolley", (1, 2))
    courier.step(11)
    courier.held("a trolley", blocked=True)
    assert (courier.step(11).phase, courier.step(11).goal.xy) == (Phase.DRIVING, (19, 2))


def test_trip_that_someone_else_ended_is_not_taken_up_again(courier):
    courier.failed("cancelled", blocked=False)
    assert (courier.step(100).phase, courier.step(100).goal) == (Phase.REQUEST_HELP, None)


def test_wait_starts_again_when_the_clock_jumps_back(courier):
    courier.step(5000)
    reach_the_lift(courier)
    assert courier.step(0).phase is Phase.WAITING_FOR_LIFT
    assert courier.step(81).stops == ("east", "room_301")
