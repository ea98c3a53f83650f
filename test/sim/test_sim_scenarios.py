from dataclasses import replace

import pytest

from mdp_nav import Params
from mdp_nav.decision import HelpCause
from mdp_nav.sim.mission import run_scenario
from mdp_nav.sim.scenarios import scenario
from mdp_nav.sim.trace import Outcome


@pytest.mark.parametrize("name", ["hotel", "crowd", "fixes", "modest", "door"])
def test_a_healthy_robot_arrives_without_asking(name):
    report = run_scenario(scenario(name, seed=2), Params())
    assert (report.trip.outcome, report.requests) == (Outcome.ARRIVED, ())


@pytest.mark.parametrize(
    ("name", "causes"),
    [
        ("coffee", {HelpCause.ENTROPY}),
        ("kidnap", {HelpCause.SCAN_MISMATCH}),
        ("jump", {HelpCause.POSE_JUMP, HelpCause.SCAN_MISMATCH}),
        ("drift", {HelpCause.SCAN_MISMATCH}),
        ("silence", {HelpCause.INPUTS_STOPPED}),
    ],
)
def test_a_lost_robot_asks_once_stands_still_and_arrives_when_helped(name, causes):
    report = run_scenario(scenario(name), Params(), record=True)
    (request,) = report.requests
    assert request.cause in causes
    waiting = [sample.truth for sample in report.samples if sample.status == "request_help"]
    assert len(waiting) > 30
    assert waiting[0].distance(waiting[-1]) < 0.1
    assert (report.trip.outcome, report.trip.collisions) == (Outcome.ARRIVED, 0)


def test_a_door_that_shuts_makes_the_trip_longer_than_forecast():
    report = run_scenario(scenario("door"), Params())
    assert report.trip.metres > report.forecast.length + 5


def test_a_ledge_too_risky_for_the_robot_is_never_set_out_on():
    params = Params().with_values({"risk.sigma": 0.6, "risk.min_success": 0.999999})
    report = run_scenario(replace(scenario("hotel"), drop_off="landing"), params)
    assert report.requests[0].cause is HelpCause.RISKY_ROUTE
    assert report.trip.outcome is Outcome.TIMED_OUT
    assert report.trip.metres < 0.5
