"""Reads the YAML files that users write.

Every scalar is read as text and converted by what its key means. YAML's own guesses would make
`5e-2` a string, room `0301` the number 193 and a floor named `no` a boolean.
"""

import math
import os
import reprlib
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml

from mdp_nav.errors import InvalidInput

MAX_FILE_BYTES = 500_000

_IMAGE_HINT = "; if it is a map's image, give the .yaml file beside it"
_FLAGS = {"true": True, "yes": True, "on": True, "1": True}
_FLAGS |= {"false": False, "no": False, "off": False, "0": False}


class _TextLoader(yaml.BaseLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        mapping = super().construct_mapping(node, deep)
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"{key.value!r} is given twice", problem_mark=key.start_mark
                )
            seen.add(key.value)
        # `<<: *anchor` brings in another mapping's keys; those written here win.
        merged = mapping.pop("<<") if isinstance(mapping.get("<<"), dict) else {}
        return merged | mapping


def read_yaml(path: str | Path) -> dict[str, Any]:
    """The file's top-level mapping, as nested dicts, lists and strings."""
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InvalidInput(f"cannot read {path}: {error.strerror}") from error
    if len(content) > MAX_FILE_BYTES:
        raise InvalidInput(
            f"{path} is over the limit of {MAX_FILE_BYTES:,} bytes for a YAML file{_IMAGE_HINT}"
        )
    try:
        document = yaml.load(content, _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        # Pasted from a web page, these look like spaces and break a line that seems right.
        hint = "; the file has no-break spaces" if "\xa0".encode() in content else ""
        raise InvalidInput(f"{path}{line}: invalid YAML: {error.problem}{hint}") from error
    except yaml.YAMLError as error:
        raise InvalidInput(f"{path} is not YAML text in UTF-8 or UTF-16{_IMAGE_HINT}") from error
    except RecursionError as error:
        raise InvalidInput(f"{path} is nested too deeply") from error
    if not isinstance(document, dict):
        raise InvalidInput(f"{path} holds no `key: value` lines")
    return document


def shown(value: object) -> str:
    """A user's value, short enough for a one-line message."""
    return reprlib.repr(value)[:80]


def as_number(value: object, name: str) -> float:
    """A finite number, from a number or its text."""
    try:
        number = math.nan if isinstance(value, bool) else float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise InvalidInput(f"{name} must be a finite number, such as 0.5, not {shown(value)}")
    return number


def as_flag(value: object, name: str) -> bool:
    """A boolean, from a boolean, 0 or 1, or their usual spellings."""
    text = str(value).lower().removesuffix(".0") if isinstance(value, str | int | float) else ""
    if text not in _FLAGS:
        raise InvalidInput(f"{name} must be true or false, not {shown(value)}")
    return _FLAGS[text]


def beside(file: str | Path, path: str) -> Path:
    """A path as written in a file: relative to that file's folder unless it is absolute."""
    return Path(file).absolute().parent / os.path.expanduser(path)
