from dataclasses import replace

import numpy as np
import pytest
from sim_floors import hall

from mdp_nav import InvalidInput, Planner
from mdp_nav.inputs import Pose
from mdp_nav.maps import save_map
from mdp_nav.sim import WORLDS, load_world
from mdp_nav.sim.changes import block, find_twin, move_furniture, open_doors, unlikeness


@pytest.mark.parametrize("name", ["hotel", "hotel_upper"])
def test_every_place_of_the_hotel_is_safely_reached_from_both_lifts(name):
    world = load_world(WORLDS / f"{name}.yaml")
    assert world.drops.marked.any()
    assert world.wet.marked.any()
    planner = Planner(world.grid, masks=world.masks)
    for lift in ("lift_west", "lift_east"):
        policy = planner.solve(world.places[lift].xy)
        for place in world.places.values():
            assert policy.route(place.xy).success_probability > 0.99


def test_any_map_file_is_a_world_and_a_bad_place_is_named(tmp_path):
    save_map(hall().grid, path := tmp_path / "hall.yaml")
    assert load_world(path).masks == {}
    path.write_text(path.read_text() + "places: {bar: [1, 2]}\n")
    with pytest.raises(InvalidInput, match=r"'bar' must be \[x, y, yaw\]"):
        load_world(path)


def test_furniture_moves_for_the_lidar_while_walls_and_the_map_stay():
    world = block(hall(), (5.01, 1.81), (5.39, 2.19))
    moved = move_furniture(world, seed=0, share=1)
    assert moved.grid is world.grid
    assert moved.visible.marked[hall().walls.marked].all()
    table = np.argwhere(moved.visible.marked & ~hall().walls.marked)
    assert len(table) == 64
    assert 0.45 < np.hypot(*((table.mean(axis=0) + 0.5) * 0.05 - (2, 5.2))) < 1.55


def test_open_doors_only_take_walls_away():
    world = hall()
    opened = open_doors(world, seed=0, spacing=10).visible.marked
    assert not (opened & ~world.walls.marked).any()
    gone = np.count_nonzero(world.walls.marked & ~opened) * 0.05**2
    assert gone == pytest.approx(3 * 0.9 * 0.1, rel=0.4)


def test_an_open_door_shows_a_room_where_the_map_is_unknown():
    grid = hall().grid
    world = replace(hall(), grid=replace(grid, data=np.pad(grid.data, 80, constant_values=-1)))
    opened = open_doors(world, seed=1, spacing=30).visible.marked
    assert np.count_nonzero(world.walls.marked & ~opened) * 0.05**2 > 8


def test_the_twin_of_a_pose_in_a_rectangle_is_its_half_turn():
    world, pose = hall(), Pose(2, 1, 0.3)
    offset = find_twin(world, pose, seed=0)
    assert offset.xy == pytest.approx((6, 2), abs=0.3)
    assert unlikeness(world, pose, Pose(8, 3, 0.3 + np.pi)) == 0
    assert unlikeness(world, pose, Pose(8, 3, 0.3)) > 0.5
