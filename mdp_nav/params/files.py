"""Reads this node's share of an ordinary ROS parameter file."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path
from typing import Any

from mdp_nav.errors import InvalidInput
from mdp_nav.params.root import Params
from mdp_nav.yaml_file import beside, read_yaml

NODE_NAME = "mdp_nav"
_SECTION = "ros__parameters"
_MAX_ENTRIES = 100_000  # YAML aliases can unfold a small file into billions of entries


def is_builtin(name: str) -> bool:
    """Whether ROS itself gives every node a parameter of this name."""
    builtin = ("use_sim_time", "start_type_description_service", "qos_overrides")
    return name.partition(".")[0] in builtin


def load_params(path: str | Path) -> Params:
    """The parameters that the file gives `mdp_nav`; other nodes' sections are passed over.

    Mask paths are taken relative to the file. Raises InvalidInput, naming the cause.
    """
    sections = read_sections(path)
    try:
        values = _own_values(sections)
        for name, value in values.items():
            if name.startswith("masks.") and value and isinstance(value, str):
                values[name] = str(beside(path, value))
        return Params().with_values(values)
    except InvalidInput as error:
        raise InvalidInput(f"{path}: {error}") from error


def read_sections(path: str | Path) -> dict[str, dict[str, Any]]:
    """Each section's values by dotted name, but for ROS's own. Raises InvalidInput."""
    entries = list(islice(_leaves(read_yaml(path), ()), _MAX_ENTRIES + 1))
    if len(entries) > _MAX_ENTRIES:
        raise InvalidInput(f"{path} is over the limit of {_MAX_ENTRIES:,} entries")
    sections: dict[str, dict[str, Any]] = {}
    for keys, value in entries:
        if _SECTION not in keys[1:]:
            raise InvalidInput(
                f"{path}: {'.'.join(keys)} is outside a section; "
                f"parameters go under `{NODE_NAME}:` (or `/**:`) and then `{_SECTION}:`"
            )
        split = keys.index(_SECTION, 1)
        section = sections.setdefault("/".join(key.strip("/") for key in keys[:split]), {})
        if (name := ".".join(keys[split + 1 :])) in section:
            raise InvalidInput(f"{path}: {name} is given twice")
        if name and not is_builtin(name):
            section[name] = value
    return sections


def _own_values(everyones: dict[str, dict[str, Any]]) -> dict[str, Any]:
    sections = {
        node: values
        for node, values in everyones.items()
        if fnmatchcase(NODE_NAME, node.rpartition("/")[2])
    }
    if not sections:
        raise InvalidInput(f"there is no section for `{NODE_NAME}:` or `/**:`")
    # As in ROS, a section that names the node overrides a wildcard.
    shared = [values for node, values in sections.items() if "*" in node]
    named = {node: values for node, values in sections.items() if "*" not in node}
    own = next(iter(named.values()), {})
    if any(values != own for values in named.values()):
        raise InvalidInput(f"the sections {' and '.join(named)} differ; keep one of them")
    return {name: value for values in (*shared, own) for name, value in values.items()}


def _leaves(value: Any, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(value, dict) and value:
        for key, inner in value.items():
            yield from _leaves(inner, (*keys, key))
    else:
        yield keys, value
