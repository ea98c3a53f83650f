import math
from functools import cache

import numpy as np
import pytest
from buildings import LIFT, dispatcher_for, hall, names

from mdp_nav import NoRoute, Planner
from mdp_nav.delivery import Spot

SPLIT = hall((10, 0, 10.2, 4))


def random_building(random):
    floors = ["a", "b", "c"]

    def point():
        return [float(random.choice([0, 10]) + random.uniform(1, 9)), float(random.uniform(1, 3))]

    def place(charger):
        x, y = point()
        return {"floor": floors[random.integers(3)], "x": x, "y": y, "charger": charger}

    def lift():
        return {
            "doors": {floor: point() for floor in floors if floor != random.choice([*floors, ""])},
            "wait_s": float(random.choice([0, 5, 30])),
            "ride_s": float(random.choice([0, 10])),
            "boarding_probability": float(random.choice([0, 0.3, 0.8, 1, 1])),
        }

    lifts = {f"lift{n}": lift() for n in range(3)}
    return {
        "floors": {
            floor: {"map": f"{random.choice(['hall', 'bent', 'split'])}.yaml"} for floor in floors
        },
        "places": {f"place{n}": place(n < 2) for n in range(5)},
        "lifts": {name: lift for name, lift in lifts.items() if len(lift["doors"]) > 1},
        "battery": {"range_m": float(random.uniform(15, 60)), "reserve": 0.1, "charge_s": 60},
    }


class BruteForce:
    """Tries every order of lifts, floors and chargers, on routes from a planner of its own."""

    def __init__(self, building, params):
        self.building, self.pack = building, building.battery
        self.planners = {
            name: Planner(floor.grid, params) for name, floor in building.floors.items()
        }
        self.chargers = {name: p.spot for name, p in building.places.items() if p.charger}
        self.leg = cache(self.leg)

    def leg(self, start, end):
        if start.floor == end.floor:
            try:
                route = self.planners[start.floor].solve(end.xy).route(start.xy)
                return route.eta, route.length * 1.02
            except NoRoute:
                pass
        return None

    def ways(self, start, end, used=()):
        """(stops, seconds, metres) of every way that leaves no lift twice at the same door."""
        if leg := self.leg(start, end):
            yield [], *leg
        for name, lift in self.building.lifts.items():
            door = lift.doors.get(start.floor)
            if door and door not in used and lift.boarding_probability and self.leg(start, door):
                seconds, metres = self.leg(start, door)
                seconds += lift.wait_s / lift.boarding_probability + lift.ride_s
                for out in set(lift.doors.values()) - {door, *used}:
                    for stops, more, further in self.ways(out, end, (*used, door, out)):
                        yield [name, *stops], seconds + more, metres + further

    def deliveries(self, start, goal, level, used=()):
        end, pack = self.building.places[goal].spot, self.pack
        onward = (way[2] for spot in self.chargers.values() for way in self.ways(end, spot))
        way_on = min(onward, default=0)
        for stops, seconds, metres in self.ways(start, end):
            if level - (metres + way_on) / pack.range_m >= pack.reserve:
                yield [*stops, goal], seconds
        for name in self.chargers.keys() - set(used):
            spot = self.chargers[name]
            rest = list(self.deliveries(spot, goal, 1, (*used, name)))
            for stops, seconds, metres in self.ways(start, spot) if rest else ():
                left = level - metres / pack.range_m
                if left >= pack.reserve or spot == start:
                    for then, more in rest:
                        yield [*stops, name, *then], seconds + (1 - left) * pack.charge_s + more


def test_stops_equal_brute_force_on_small_buildings(tmp_path):
    bent = hall((9.3, 0, 9.5, 3), (10.5, 1, 10.7, 4))
    seen = {"refused": 0, "two lifts": 0, "one charge": 0, "two charges": 0}
    for seed in range(40):
        random = np.random.default_rng(seed)
        dispatcher = dispatcher_for(tmp_path, base=random_building(random), bent=bent, split=SPLIT)
        places, brute = (
            dispatcher.building.places,
            BruteForce(dispatcher.building, dispatcher.params),
        )
        for _ in range(10):
            start, goal = random.choice(list(places), 2, replace=False).tolist()
            level = random.uniform(0.05, 1)
            options = list(brute.deliveries(places[start].spot, goal, level))
            if not options:
                seen["refused"] += 1
                with pytest.raises(NoRoute):
                    dispatcher.plan(start, goal, battery=level)
                continue
            itinerary = dispatcher.plan(start, goal, battery=level)
            best = min(seconds for _, seconds in options)
            assert itinerary.eta == pytest.approx(best, abs=0.01), seed
            assert names(itinerary) in [
                stops for stops, seconds in options if seconds < best + 0.01
            ]
            kinds = [stop.kind.value for stop in itinerary.stops]
            seen["two lifts"] += kinds.count("lift") > 1
            seen["one charge"] += kinds.count("charger") == 1
            seen["two charges"] += kinds.count("charger") == 2
    assert min(seen.values()) > 0, seen


@pytest.mark.parametrize(
    ("boarding", "lift"), [(1, "west"), (0.4, "west"), (0.2, "east"), (0, "east")]
)
def test_lift_is_chosen_by_expected_time(tmp_path, boarding, lift):
    # The east lift is 18 m, or about 47 s, further.
    dispatcher = dispatcher_for(tmp_path, {"lifts.west.boarding_probability": boarding})
    itinerary = dispatcher.plan("kitchen", "room_301")
    assert names(itinerary) == [lift, "room_301"]
    assert itinerary.stops[0].stay_s == (20 / boarding + 10 if lift == "west" else 30)


def test_walled_off_wing_is_reached_through_another_floor(tmp_path):
    changes = {"floors.lobby.map": "split.yaml", "places.dock.x": 15}
    itinerary = dispatcher_for(tmp_path, changes, split=SPLIT).plan("kitchen", "dock")
    assert names(itinerary) == ["west", "east", "dock"]


def test_way_on_to_a_charger_counts_to_the_decimetre(tmp_path):
    dispatcher = dispatcher_for(tmp_path)
    needed = 0.1 + 1.02 * (4 + 5 + 5 + 7) / 100
    assert names(dispatcher.plan("kitchen", "room_301", battery=needed + 0.001))[0] == "west"
    charged = dispatcher.plan("kitchen", "room_301", battery=needed - 0.001)
    assert names(charged) == ["dock", "west", "room_301"]
    assert charged.stops[0].stay_s == pytest.approx(200 * (1 - needed + 0.03), abs=1)


def test_robot_below_its_reserve_charges_where_it_stands_or_is_refused(tmp_path):
    dispatcher = dispatcher_for(tmp_path)
    assert names(dispatcher.plan("dock", "kitchen", battery=0)) == ["dock", "kitchen"]
    assert names(dispatcher.plan(Spot("lobby", (7.7, 2)), "dock", battery=0)) == ["dock"]
    with pytest.raises(NoRoute, match=r"battery \(9.0%\).* nearest charger takes 3.1 m"):
        dispatcher.plan("kitchen", "room_301", battery=0.09)
    rescued = dispatcher.plan("kitchen", "room_301", battery=0.09, use_reserve=True)
    assert names(rescued) == ["dock", "west", "room_301"]
    with pytest.raises(NoRoute):
        dispatcher.plan("kitchen", "room_301", battery=0.02, use_reserve=True)


def test_without_a_charger_only_the_trip_counts(tmp_path):
    dispatcher = dispatcher_for(tmp_path, {"places.dock": None})
    assert dispatcher.plan("kitchen", "room_301", battery=0.195).length == pytest.approx(9, abs=0.1)
    with pytest.raises(NoRoute, match="no charger"):
        dispatcher.plan("kitchen", "room_301", battery=0.185)


def test_wet_floor_takes_more_of_the_battery(tmp_path):
    changes = {"floors.lobby.masks": {"slippery": "wet.yaml"}}
    dispatcher = dispatcher_for(tmp_path, changes, wet=hall((0, 0, 20, 4)))
    wet, dry = dispatcher.plan("kitchen", "room_301").stops
    assert wet.drain / wet.route.length > 1.1 * dry.drain / dry.route.length


def test_start_equal_to_goal_takes_no_time_and_no_battery(tmp_path):
    itinerary = dispatcher_for(tmp_path).plan("kitchen", "kitchen", battery=0)
    assert (names(itinerary), itinerary.eta, itinerary.success_probability) == (["kitchen"], 0, 1)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        (
            {"lifts.west.boarding_probability": 0, "lifts.east": None},
            "no lift in service leads from floor 'lobby' to 'third'; out of service: lift 'west'",
        ),
        ({"floors.third.map": "split.yaml", "lifts.west": None}, "'room_301' on .* walled off"),
        ({"floors.third.masks": {"keepout": "zone.yaml"}}, "'room_301' on .* keepout zone"),
        ({"floors.third.masks": {"hazard": "ledge.yaml"}, "lifts.west": None}, "risk.min_success"),
        ({"battery.range_m": 20}, "even a full charge"),
    ],
)
def test_refusal_gives_the_reason(tmp_path, changes, reason):
    zone = hall((5, 1, 7, 3), walls=False)
    ledge = hall((8, 0, 17, 1.7), (8, 2.3, 17, 4), walls=False)
    dispatcher = dispatcher_for(tmp_path, changes, split=SPLIT, zone=zone, ledge=ledge)
    with pytest.raises(NoRoute, match=reason):
        dispatcher.plan("kitchen", "room_301")


def test_chance_of_success_is_that_of_all_legs_and_a_fall_is_worth_a_detour(tmp_path):
    ledge = hall((2, 0, 4, 1.6), (2, 2.4, 4, 4), walls=False)
    masks = {f"floors.{floor}.masks": {"hazard": "ledge.yaml"} for floor in ("lobby", "third")}
    assert (
        names(dispatcher_for(tmp_path, masks, ledge=ledge).plan("kitchen", "room_301"))[0] == "east"
    )
    forced = dispatcher_for(tmp_path, {**masks, "lifts.east": None}).plan("kitchen", "room_301")
    chances = [stop.route.success_probability for stop in forced.stops]
    assert max(chances) < 1
    assert forced.success_probability == math.prod(chances)


def test_legs_that_cannot_matter_are_not_solved(tmp_path):
    slow = {"doors": {"lobby": [6, 1], "third": [6, 1]}, **LIFT, "wait_s": 500}
    dispatcher = dispatcher_for(tmp_path, {"lifts.slow": slow})
    dispatcher.plan("kitchen", "room_301")
    kitchen = Spot("lobby", (5, 2))
    known = [dispatcher.legs.known(kitchen, Spot("lobby", xy)) for xy in [(1, 2), (19, 2), (6, 1)]]
    assert [leg is not None for leg in known] == [True, False, False]
