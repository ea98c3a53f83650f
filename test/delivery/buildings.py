"""Small building files for the delivery tests."""

from copy import deepcopy

import numpy as np
import yaml

from mdp_nav import Grid, Params
from mdp_nav.delivery import Dispatcher, load_building
from mdp_nav.maps.files import save_map

LIFT = {"wait_s": 20, "ride_s": 10, "boarding_probability": 1}
HALL = {
    "floors": {"lobby": {"map": "hall.yaml"}, "third": {"map": "hall.yaml"}},
    "places": {
        "kitchen": {"floor": "lobby", "x": 5, "y": 2},
        "dock": {"floor": "lobby", "x": 8, "y": 2, "charger": True},
        "room_301": {"floor": "third", "x": 6, "y": 2},
    },
    "lifts": {
        "west": {"doors": {"lobby": [1, 2], "third": [1, 2]}, **LIFT},
        "east": {"doors": {"lobby": [19, 2], "third": [19, 2]}, **LIFT},
    },
    "battery": {"range_m": 100, "reserve": 0.1, "charge_s": 200},
}


def hall(*boxes, value=100, walls=True):
    """20 x 4 m, with (left, bottom, right, top) boxes set to `value`."""
    data = np.zeros((40, 200), np.int8)
    for left, bottom, right, top in np.rint(np.reshape(boxes, (-1, 4)) * 10).astype(int):
        data[bottom:top, left:right] = value
    if walls:
        data[[0, -1]] = data[:, [0, -1]] = 100
    return Grid(data, 0.1)


def write(folder, changes=(), *, base=HALL, **maps):
    """A building file. `changes` are by dotted path, and None removes an entry."""
    for name, grid in {"hall": hall(), **maps}.items():
        save_map(grid, folder / f"{name}.yaml")
    document = deepcopy(base)
    for path, value in dict(changes).items():
        *parents, key = path.split(".")
        entry = document
        for parent in parents:
            entry = entry[parent]
        if value is None:
            del entry[key]
        else:
            entry[key] = value
    (folder / "building.yaml").write_text(yaml.safe_dump(document), encoding="utf-8")
    return folder / "building.yaml"


def dispatcher_for(folder, changes=(), **settings):
    params = Params().with_values({"risk.sigma": 0.07})  # the tests' ledges are sized for this
    return Dispatcher(load_building(write(folder, changes, **settings)), params)


def names(itinerary):
    return [stop.name for stop in itinerary.stops]
