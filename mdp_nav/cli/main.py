"""Parses the command line and hands over to one command's module.

A command is a module of this package with `run(args) -> int`. It is imported only when chosen,
so that `--help` needs no NumPy.
"""

import argparse
import logging
import math
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from mdp_nav.errors import InvalidInput

SUCCESS, FAILED, INVALID, INTERRUPTED = 0, 1, 2, 130


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        # argparse would take a coordinate such as -1e-3 for an option.
        self._negative_number_matcher = re.compile(r"-\.?\d")

    def error(self, message: str) -> NoReturn:
        self.exit(INVALID, f"{self.prog}: {message} (see --help)\n")


def number(text: str) -> float:
    """A finite number. argparse puts this function's name in its message."""
    if not math.isfinite(value := float(text)):
        raise ValueError(text)
    return value


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="mdp-nav",
        description="Slip-aware routes for delivery robots.",
        epilog="Exit status: 0 success, 1 no route or a failed delivery, 2 a bad file or argument.",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.add_argument("--params", type=Path, metavar="F", help="a ROS parameter file")
        sub.add_argument("--json", action="store_true", help="print one JSON object")
        return sub

    plan = command("plan", "Solve a map for a goal, and print the route and its forecast.")
    plan.add_argument("map", type=Path, metavar="MAP.yaml", help="a map_server map file")
    for end in ("--start", "--goal"):
        plan.add_argument(
            end, type=number, nargs=2, required=True, metavar=("X", "Y"), help="in metres"
        )
    plan.add_argument("--plot", type=Path, metavar="F.png", help="draw values, policy and route")
    plan.add_argument("--export", type=Path, metavar="F.npz", help="write the solved MDP")

    simulate = command("simulate", "Drive a simulated robot through a scenario.")
    simulate.add_argument("scenario", metavar="SCENARIO", help="its name; `list` shows them all")
    simulate.add_argument("--runs", type=int, default=1, metavar="N", help="how many deliveries")
    simulate.add_argument("--seed", type=int, default=0, metavar="N", help="the first run's seed")
    simulate.add_argument("--gif", type=Path, metavar="F", help="animate the first run")

    replay = command("replay", "List when a recorded robot would have asked for help.")
    replay.add_argument("bag", type=Path, metavar="BAG", help="a ROS 2 bag (mcap or sqlite3)")
    replay.add_argument("--plot", type=Path, metavar="F.png", help="draw entropy and the checks")
    replay.add_argument("--map", type=Path, metavar="MAP.yaml", help="for a bag without a map")
    replay.add_argument(
        "--remap",
        action="append",
        default=[],
        metavar="NAME:=TOPIC",
        help="read an input from another topic, such as amcl_pose:=/pose",
    )

    deliver = command("deliver", "Plan a delivery between named places of a building.")
    deliver.add_argument("building", type=Path, metavar="BUILDING.yaml", help="a building file")
    deliver.add_argument("--from", dest="start", required=True, metavar="PLACE", help="the pickup")
    deliver.add_argument("--to", dest="goal", required=True, metavar="PLACE", help="the drop-off")
    deliver.add_argument(
        "--battery",
        type=number,
        default=1.0,
        metavar="FRACTION",
        help="charge at the start, 0 to 1",
    )
    deliver.add_argument("--plot", type=Path, metavar="F.png", help="draw the legs on each floor")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command and returns its exit status."""
    args = _parser().parse_args(argv)
    logging.basicConfig(format="mdp-nav: %(message)s")
    try:
        return int(import_module(f"mdp_nav.cli.{args.command}").run(args))
    except (InvalidInput, ImportError, OSError) as error:
        print(f"mdp-nav: {error}", file=sys.stderr)
    except MemoryError:
        print("mdp-nav: out of memory; a larger cell_size needs less", file=sys.stderr)
    except KeyboardInterrupt:
        return INTERRUPTED
    return INVALID
