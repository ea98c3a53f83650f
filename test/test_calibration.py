import math

import numpy as np
import pytest

from mdp_nav import InvalidInput
from mdp_nav.calibration import measure


@pytest.mark.parametrize("direction", [1, -1])
def test_a_sine_wave_gives_its_rms_and_half_its_wavelength(direction):
    x = np.linspace(0, 60, 6001)
    run = np.column_stack([x / 0.36, direction * x, 0.1 * np.sin(math.tau * x / 6)])
    measured = measure([run], speed=0.4)
    assert measured.sigma == pytest.approx(0.1 / math.sqrt(2), rel=0.01)
    assert measured.length == pytest.approx(3, rel=0.01)
    assert measured.stall == pytest.approx(0.1, rel=0.01)


def test_veer_is_the_share_of_moves_that_end_one_cell_aside():
    sidesteps = np.random.default_rng(0).choice([-0.1, 0, 0.1], 20_000, p=[0.08, 0.84, 0.08])
    x = 0.1 * np.arange(len(sidesteps))
    run = np.column_stack([x / 0.4, x, sidesteps.cumsum()])
    assert measure([run], speed=0.4).veer == pytest.approx(0.16, abs=0.01)


@pytest.mark.parametrize(
    ("runs", "cause"),
    [
        ([], "at least one run"),
        ([[(0, 0), (1, 5)]], "three finite numbers"),
        ([[(0, 0, 0), (9, 5, math.nan)]], "three finite numbers"),
        ([[(0, 0, 0), (1, 0.5, 0)]], "shorter than 2 m"),
    ],
)
def test_unusable_runs_are_refused_with_the_cause(runs, cause):
    with pytest.raises(InvalidInput, match=cause):
        measure(runs, speed=0.4)
