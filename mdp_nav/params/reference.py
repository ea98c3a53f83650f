"""Writes the default parameter file and the reference table from the schema (`make docs`)."""

import json
from pathlib import Path

from mdp_nav.params.root import Params
from mdp_nav.params.schema import Spec

_CONFIG_HEAD = """\
# Every parameter of mdp_nav, at its default. `/**` makes the file work in any namespace.
# The node and `mdp-nav --params` read it alike; keep only the lines that you change.
/**:
  ros__parameters:"""

_TABLE_HEAD = """\
# Parameters

The node and the command line read the same ROS parameter file; start from
[config/mdp_nav.yaml](../config/mdp_nav.yaml). Those marked "live" change at run time with
`ros2 param set`. [Tuning](tuning.md) says how to choose them.

| Name | Default | Unit | Allowed | Live | Meaning |
|---|---|---|---|---|---|"""


def config_file() -> str:
    """The text of config/mdp_nav.yaml."""
    lines, current = [_CONFIG_HEAD], ""
    for name, spec in sorted(Params.specs().items(), key=lambda entry: "." in entry[0]):
        group, _, leaf = name.rpartition(".")
        if group != current:
            lines += ["", f"    {group}:"]
            current = group
        indent = "      " if group else "    "
        allowed = f"{_allowed(spec)} {spec.unit}".strip()
        lines.append(f"{indent}# {spec.help}" + (f" [{allowed}]" if allowed else ""))
        lines.append(f"{indent}{leaf}: {json.dumps(spec.default)}")
    return "\n".join(lines) + "\n"


def reference_table() -> str:
    """The text of docs/parameters.md."""
    rows = [
        f"| `{name}` | `{json.dumps(spec.default)}` | {spec.unit} | {_allowed(spec)} "
        f"| {'yes' if spec.live else ''} | {spec.help} |"
        for name, spec in Params.specs().items()
    ]
    return "\n".join([_TABLE_HEAD, *rows]) + "\n"


def _allowed(spec: Spec) -> str:
    return "{:.10g} to {:.10g}".format(*spec.bounds) if spec.bounds else " or ".join(spec.choices)


if __name__ == "__main__":
    Path("config/mdp_nav.yaml").write_text(config_file(), encoding="utf-8")
    Path("docs/parameters.md").write_text(reference_table(), encoding="utf-8")
