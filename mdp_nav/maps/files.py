"""Map files (a YAML file and an image), read by the rule of Nav2's map_server."""

import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray
from PIL import Image

from mdp_nav.errors import InvalidInput, suggestion
from mdp_nav.maps.grid import FREE, MAX_PIXELS, OCCUPIED, UNKNOWN, Grid, check_size
from mdp_nav.yaml_file import as_flag, as_number, beside, read_yaml, shown

_log = logging.getLogger(__name__)

_REQUIRED = ("image", "resolution", "origin", "negate", "free_thresh", "occupied_thresh")
_MODES = ("trinary", "scale", "raw")
_UNKNOWN_GREY = 205  # what map savers write for unknown space

# Pillow's own guard would refuse real maps well below our limit.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS


def load_map(path: str | Path) -> Grid:
    """Reads a map or mask file. Raises InvalidInput, naming the file and the cause."""
    keys = read_yaml(path)
    try:
        for key in _REQUIRED:
            if key not in keys:
                others = [name for name in keys if name not in (*_REQUIRED, "mode")]
                typo = f" (the file has {shown(others)})" if others else ""
                raise InvalidInput(f"the key {key!r} is missing{typo}")
        if not isinstance(keys["image"], str) or not keys["image"]:
            raise InvalidInput(f"image must be a file name, not {shown(keys['image'])}")
        mode = _mode(keys)
        values = _value_of_each_grey(keys, mode)
        resolution = as_number(keys["resolution"], "resolution")
        origin = _origin(keys["origin"])
        grey, opaque = _read_image(beside(path, keys["image"]))
        data = values[grey[::-1]]
        if opaque is not None and mode != "raw":
            data[~opaque[::-1]] = UNKNOWN
        grid = Grid(data, resolution, origin)
    except InvalidInput as error:
        raise InvalidInput(f"{path}: {error}") from error
    if values[_UNKNOWN_GREY] == FREE and (count := np.count_nonzero(grey == _UNKNOWN_GREY)):
        _log.warning(
            "%s: %d pixels of grey 205 load as free; if they are unknown, set free_thresh: 0.196",
            path,
            count,
        )
    return grid


def save_map(grid: Grid, path: str | Path) -> None:
    """Writes a YAML file and a PNG beside it, which load to the same grid."""
    path = Path(path)
    image = path.with_suffix(".png")
    data = grid.data[::-1]
    if np.isin(data, (FREE, OCCUPIED, UNKNOWN)).all():
        mode, grey = "trinary", np.select([data == FREE, data == OCCUPIED], [254, 0], _UNKNOWN_GREY)
    else:
        mode, grey = "raw", data
    Image.fromarray(grey.astype(np.uint8)).save(image)
    keys = {
        "image": image.name,
        "mode": mode,
        "resolution": grid.resolution,
        "origin": list(grid.origin),
        "negate": 0,
        "occupied_thresh": 0.65,
        "free_thresh": 0.196,
    }
    text = yaml.safe_dump(keys, sort_keys=False, default_flow_style=None, allow_unicode=True)
    path.write_text(text, encoding="utf-8")


def _mode(keys: dict[str, Any]) -> str:
    mode = keys.get("mode", "trinary")
    if not isinstance(mode, str) or mode.lower() not in _MODES:
        hint = suggestion(mode.lower(), _MODES) if isinstance(mode, str) else ""
        raise InvalidInput(f"mode must be trinary, scale or raw, not {shown(mode)}{hint}")
    return mode.lower()


def _origin(origin: object) -> tuple[float, float, float]:
    if not isinstance(origin, list) or len(origin) != 3:
        raise InvalidInput(f"origin must be [x, y, yaw], not {shown(origin)}")
    x, y, yaw = origin
    # Some map savers write a NaN yaw for a map that is not rotated.
    if isinstance(yaw, str) and yaw.lower().lstrip("+-.") == "nan":
        yaw = 0
    return as_number(x, "origin x"), as_number(y, "origin y"), as_number(yaw, "origin yaw")


def _value_of_each_grey(keys: dict[str, Any], mode: str) -> NDArray[np.int8]:
    grey = np.arange(256)
    if mode == "raw":
        return np.where(grey <= OCCUPIED, grey, UNKNOWN).astype(np.int8)
    free = as_number(keys["free_thresh"], "free_thresh")
    occupied = as_number(keys["occupied_thresh"], "occupied_thresh")
    if not 0 <= free <= occupied <= 1:
        raise InvalidInput(
            f"need 0 <= free_thresh <= occupied_thresh <= 1, but they are {free} and {occupied}"
        )
    shade = grey.astype(np.float32) / np.float32(255)
    p = shade if as_flag(keys["negate"], "negate") else np.float32(1) - shade
    between = np.rint(100 * (p - free) / max(occupied - free, 1e-9)) if mode == "scale" else UNKNOWN
    known = [p <= np.float32(free), p >= np.float32(occupied)]
    return np.select(known, [FREE, OCCUPIED], between).astype(np.int8)


def _read_image(path: Path) -> tuple[NDArray[np.uint8], NDArray[np.bool_] | None]:
    """Each pixel's 8-bit luma and, if the image has transparency, whether it is opaque."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            image = Image.open(path)
        with image:
            check_size(*image.size)
            if image.mode.startswith("I"):  # 16-bit grey, which convert() clips instead of scaling
                return (np.asarray(image) >> 8).astype(np.uint8), None
            if image.mode in ("RGBA", "LA", "PA") or "transparency" in image.info:
                both = np.asarray(image.convert("RGBA").convert("LA"))
                return both[..., 0], both[..., 1] == 255
            return np.asarray(image.convert("L")), None
    except InvalidInput:
        raise
    except Image.DecompressionBombError as error:
        raise InvalidInput(f"{path} is over the limit of {MAX_PIXELS:,} pixels") from error
    except (OSError, ValueError, SyntaxError) as error:
        cause = getattr(error, "strerror", None) or f"it is damaged or no image ({error})"
        raise InvalidInput(f"cannot read the image {path}: {cause}") from error
