import csv
import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from mdp_nav import Grid, InvalidInput, load_map
from mdp_nav.maps import Frame, save_map

KEYS = {
    "image": "map.png",
    "resolution": "0.05",
    "origin": "[1.0, 2.0, 0.0]",
    "negate": "0",
    "occupied_thresh": "0.65",
    "free_thresh": "0.196",
}
GREYS = np.array([[0, 205, 254], [255, 128, 50]], np.uint8)
TRINARY = [[0, -1, 100], [100, -1, 0]]


@pytest.fixture
def write(tmp_path):
    def write(picture=None, **changes):
        (picture or Image.fromarray(GREYS)).save(tmp_path / "map.png")
        lines = [
            f"{key}: {value}\n" for key, value in (KEYS | changes).items() if value is not None
        ]
        (tmp_path / "map.yaml").write_text("".join(lines), encoding="utf-8")
        return tmp_path / "map.yaml"

    return write


def test_every_real_map_loads_to_its_known_counts(real_data):
    with open(real_data / "maps/INDEX.tsv", encoding="utf-8") as index:
        for row in csv.DictReader(index, delimiter="\t"):
            data = load_map(real_data / "maps" / row["file"]).data
            found = [*data.shape, *(np.count_nonzero(data == value) for value in (0, 100, -1))]
            keys = ("height", "width", "free", "occupied", "unknown")
            assert found == [int(row[key]) for key in keys], row["file"]


@pytest.mark.parametrize("kind", ["png", "pgm", "bmp"])
def test_nav2s_own_test_map_gives_nav2s_values(real_data, write, kind):
    folder = real_data / "maps/nav2_testmap"
    expected = json.loads((folder / "expected.json").read_text())
    assert (
        load_map(write(image=folder / f"testmap.{kind}")).data.ravel().tolist() == expected["data"]
    )


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, TRINARY),
        ({"negate": "true"}, [[100, -1, -1], [0, 100, 100]]),
        ({"mode": "SCALE"}, [[0, 67, 100], [100, 0, 0]]),
        ({"mode": "raw", "negate": 1}, [[-1, -1, 50], [0, -1, -1]]),
    ],
)
def test_each_mode_follows_map_servers_rule_with_the_bottom_row_first(write, changes, expected):
    assert load_map(write(**changes)).data.tolist() == expected


def test_alpha_makes_unknown_and_is_never_averaged_in(write):
    pixels = np.array([[(0, 0, 0, 255), (255, 255, 255, 255), (0, 0, 0, 254)]], np.uint8)
    assert load_map(write(Image.fromarray(pixels))).data.tolist() == [[100, 0, -1]]


def test_a_16_bit_image_is_scaled(write):
    assert load_map(write(Image.fromarray(GREYS.astype(np.uint16) * 257))).data.tolist() == TRINARY


def test_grey_205_that_loads_as_free_is_counted_aloud(write, caplog):
    assert load_map(write(free_thresh=0.25)).data[1, 1] == 0
    assert "1 pixels" in caplog.text
    assert "0.196" in caplog.text


@pytest.mark.parametrize("yaw", ["-nan", ".nan", "NaN", "0"])
def test_numbers_are_read_as_people_and_map_savers_write_them(write, yaw):
    grid = load_map(write(resolution="5e-2  # metres", origin=f"[1, -1e-05, {yaw}]"))
    assert (grid.resolution, grid.origin) == (0.05, (1.0, -1e-05, 0.0))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_windows_files_with_accents_and_spaces_load(write, tmp_path, encoding):
    text = write(image="étage 2/plan né.png").read_text(encoding="utf-8")
    (tmp_path / "étage 2").mkdir()
    (tmp_path / "map.png").rename(tmp_path / "étage 2/plan né.png")
    (tmp_path / "hôtel a.yaml").write_text(text, encoding=encoding, newline="\r\n")
    assert load_map(tmp_path / "hôtel a.yaml").data.tolist() == TRINARY


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"image": "gone.pgm"}, r"/gone\.pgm: No such file"),
        ({"image": "map.yaml"}, "no image"),
        ({"origin": "[nan, 0, 0]"}, "origin x"),
        ({"origin": "[0, 0]"}, r"\[x, y, yaw\]"),
        ({"resolution": "0,05"}, "resolution must be a finite number"),
        ({"resolution": "0"}, "resolution must be"),
        ({"resolution": None, "resolutoin": 1}, "'resolution' is missing.*resolutoin"),
        ({"mode": "trinay"}, "did you mean 'trinary'"),
        ({"free_thresh": 0.9}, "free_thresh <= occupied_thresh"),
        ({"negate": "0\nnegate: 1"}, "line 5.*given twice"),
        ({"negate": "[0"}, "invalid YAML"),
        ({"negate": "0\n#" + "x" * 500_000}, "over the limit"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(write, changes, words):
    with pytest.raises(InvalidInput, match=words):
        load_map(write(**changes))


@pytest.mark.parametrize("side", [21_000, 90_000])
def test_an_image_past_the_limit_is_refused_from_its_header(write, tmp_path, side):
    (tmp_path / "huge.pgm").write_bytes(f"P5 {side} {side} 255\n".encode())
    with pytest.raises(InvalidInput, match="400,000,000"):
        load_map(write(image="huge.pgm"))


@pytest.mark.parametrize("values", [[0, 100, -1], [0, 37, -1]])
def test_a_saved_map_loads_the_same(tmp_path, values):
    grid = Grid(np.array([values, [0, 0, 100]]), 0.03, (1.5, -2, 0.3))
    save_map(grid, tmp_path / "saved.yaml")
    assert load_map(tmp_path / "saved.yaml").same_as(grid)


def test_a_turned_origin_is_applied_in_both_directions():
    frame = Frame(0.5, (10, 20, math.pi / 2), (4, 6))
    assert frame.centre(1, 4) == pytest.approx((9.25, 22.25))
    assert frame.index((9.25, 22.25)) == (1, 4)
    assert frame.contains([(9.25, 22.25), (10.1, 21), (9, 19.9)]).tolist() == [True, False, False]


@given(east=st.floats(-1e7, 1e7), yaw=st.floats(-4, 4), resolution=st.floats(0.01, 1))
def test_cells_to_metres_and_back_shifts_nothing_even_at_utm_size(east, yaw, resolution):
    frame, cells = Frame(resolution, (east, 5e6, yaw), (30, 40)), np.indices((30, 40))
    np.testing.assert_allclose(frame.to_raster(frame.centre(*cells)) % 1, 0.5, atol=1e-5)
    np.testing.assert_array_equal(frame.index(frame.centre(*cells)), cells)
