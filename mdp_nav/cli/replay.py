"""`mdp-nav replay`: when and why a recorded robot would have asked for help."""

import json
import math
import sys
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from mdp_nav.bag import open_bag
from mdp_nav.cli.main import SUCCESS
from mdp_nav.decision import Decision, HelpCause
from mdp_nav.errors import InvalidInput
from mdp_nav.intake import TOPICS, Intake
from mdp_nav.maps import load_map
from mdp_nav.messages import frame_of
from mdp_nav.navigator import Navigator
from mdp_nav.params import Params, load_params

_PERIOD = 0.1  # s between steps, as on the node's timer
_LONGEST_GAP = 120.0  # s of a pause in the recording that are stepped through
_WAIT_FOR_TIMER = ("odom", "scan", "tf", "tf_static")


@dataclass
class Request:
    """One help request, in seconds of the bag's clock. It has no end if it outlasts the bag."""

    start_s: float
    end_s: float | None
    cause: str
    reason: str


class Replay:
    """Drives a Navigator as the node would, and keeps its `requests` and each step's `scores`."""

    def __init__(self, navigator: Navigator) -> None:
        self.navigator = navigator
        self.requests: list[Request] = []
        self.scores: list[tuple[float, dict[str, float]]] = []
        self.start = self.end = math.nan
        self._intake = Intake(navigator)
        self._unframed = True  # a map file has no frame, so until a map comes it is the poses'

    def play(self, messages: Iterable[tuple[str, float, Any]]) -> None:
        """Takes each topic's name, time and message, as a Bag gives them."""
        due = math.inf
        for topic, now, message in messages:
            if due == math.inf:
                self.start = due = now
            pause_end = min(now, due + _LONGEST_GAP)
            while due < pause_end:
                self._step(due)
                due += _PERIOD
            due, self.end = max(due, now), now
            if message is None:
                self.navigator.drop(TOPICS[topic].name, "the message cannot be decoded")
                continue
            if topic == "amcl_pose" and self._unframed:
                self._intake.frame, self._unframed = frame_of(message) or "map", False
            self._unframed &= topic != "map"
            self._intake.take(topic, message, now)
            if topic not in _WAIT_FOR_TIMER:
                self.navigator.run_jobs()
                self._step(now)
        self._step(self.end)

    def _step(self, now: float) -> None:
        decision = self.navigator.step(now)
        if self._parked_at_goal(decision):
            self.navigator.release()
            decision = self.navigator.step(now)
        last = self.requests[-1] if self.requests and self.requests[-1].end_s is None else None
        if decision.help and not last:
            self.requests.append(
                Request(now, None, decision.help.cause.value, decision.help.reason)
            )
        elif last and not decision.help:
            last.end_s = now
        if decision.entropy is not None:
            self.scores.append((now, {**self.navigator.health.scores, "entropy": decision.entropy}))

    def _parked_at_goal(self, decision: Decision) -> bool:
        """Whether the recorded robot stopped by a tolerance of its own, just short of ours."""
        if not (decision.help and decision.goal and decision.estimate):
            return False
        near = (
            decision.estimate.pose.distance(decision.goal)
            <= 2 * self.navigator.params.goal_tolerance
        )
        return near and decision.help.cause is HelpCause.NO_PROGRESS


def run(args: Namespace) -> int:
    """Replays the bag, draws the plot if asked, and prints the requests."""
    replay = Replay(Navigator(load_params(args.params) if args.params else Params()))
    with open_bag(args.bag, dict(map(_remap, args.remap))) as bag:
        if args.map:
            bag.topics.pop("map", None)
            replay.navigator.set_map(load_map(args.map))
            replay.navigator.run_jobs()
        replay.play(tqdm(bag, unit=" messages", delay=1, leave=False, disable=None))
    health = replay.navigator.health
    if not replay.scores:
        raise InvalidInput(f"{args.bag} holds no usable pose; the last error: {health.last_drop}")
    if "scan" in bag.topics and replay.navigator.floor is None:
        print("mdp-nav: the scans were not checked: give a map with --map", file=sys.stderr)
    if args.plot:
        _plot(replay, args.bag.resolve().name, args.plot)
    report = {
        "help_requests": [asdict(request) for request in replay.requests],
        "start_s": replay.start,
        "end_s": replay.end,
        "topics": bag.topics,
        "dropped": health.dropped,
    }
    print(json.dumps(report) if args.json else _as_text(replay, bag.topics.values()))
    return SUCCESS


def _remap(text: str) -> tuple[str, str]:
    name, _, topic = text.partition(":=")
    if not name or not topic:
        raise InvalidInput(f"--remap takes NAME:=TOPIC, such as amcl_pose:=/pose, not {text!r}")
    return name.lstrip("/"), topic


def _as_text(replay: Replay, topics: Iterable[str]) -> str:
    health, count = replay.navigator.health, len(replay.requests)
    lines = [
        f"Read {replay.end - replay.start:.1f} s of {', '.join(topics)}.",
        f"{count or 'No'} help request{'' if count == 1 else 's'}{':' if count else '.'}",
    ]
    for request in replay.requests:
        until = "the end" if request.end_s is None else f"{request.end_s - replay.start:.1f} s"
        lines.append(f"  {request.start_s - replay.start:.1f} s to {until}: {request.reason}")
    if health.dropped:
        counts = ", ".join(f"{number} {name}" for name, number in health.dropped.items())
        lines.append(f"Dropped: {counts}. The last was {health.last_drop}.")
    return "\n".join(lines)


def _plot(replay: Replay, title: str, path: Path) -> None:
    from mdp_nav.cli.replay_picture import save_replay  # matplotlib is slow to load

    spans = [
        (r.start_s, replay.end if r.end_s is None else r.end_s, r.cause) for r in replay.requests
    ]
    save_replay(path, title, replay.scores, spans, replay.navigator.params, start=replay.start)
