import numpy as np
import pytest
from rooms import distance_to, mask

from mdp_nav.nav2.hazards import keepout_mask


def centres(grid):
    return grid.frame.centre(*np.nonzero(grid.data))


def test_mask_is_cropped_and_any_hazard_value_forbids():
    kept = keepout_mask(mask(10, 10, (2, 3, 4, 3.5), value=30, origin=(-1, 1, 0)))
    assert kept.origin == pytest.approx((1, 4, 0))
    assert kept.data.tolist() == np.full((10, 40), 100).tolist()


@pytest.mark.parametrize("yaw", [0.4, 1.56, -2.5])
def test_turned_mask_is_set_upright_and_stays_in_place(yaw):
    hazard = mask(6, 6, (1, 1, 3, 2), (4, 1, 4.05, 5), origin=(3, -2, yaw))
    kept = keepout_mask(hazard)
    assert kept.origin[2] == 0
    assert distance_to(kept, centres(hazard)).max() == 0
    assert distance_to(hazard, centres(kept)).max() < 0.05


@pytest.mark.parametrize("hazard", [None, mask(2, 2), mask(2, 2, (0, 0, 1, 1), value=-1)])
def test_no_hazard_gives_a_mask_that_forbids_nothing(hazard):
    assert not keepout_mask(hazard).data.any()
