"""Runs Gazebo on a generated world, and reads and drives its robot."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import numpy as np

from mdp_nav.errors import InvalidInput
from mdp_nav.follower import Velocity
from mdp_nav.gazebo.world import write_world
from mdp_nav.inputs import Pose, Scan
from mdp_nav.sim import Lidar, World

_PATIENCE = 5.0  # s for a process to exit


@dataclass(frozen=True, kw_only=True)
class Motion:
    """What the wheels report at `stamp` (s), and where the robot really is."""

    stamp: float
    odometry: Pose
    velocity: Velocity
    truth: Pose


class Gazebo(ExitStack):
    """`close` ends its processes. `speedup` is the most simulated seconds a second."""

    def __init__(
        self, *, world: World, start: Pose, lidar: Lidar, speedup: float = 1.0, window: bool = False
    ) -> None:
        super().__init__()
        for program in ("gz", "gz-python"):
            if not shutil.which(program):
                raise InvalidInput(f"no {program}: run `make gazebo`, and put .gazebo/bin on PATH")
        self._lidar, self._truth = lidar, start
        self._lines: SimpleQueue[str] = SimpleQueue()
        folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        file = write_world(folder, world, start=start, lidar=lidar, speedup=speedup)
        self._server = self._start("gz", "sim", "-s", "-r", "--headless-rendering", file)
        if window:
            self._start("gz", "sim", "-g")
        link = Path(__file__).with_name("link.py")
        self._link = self._start("gz-python", link, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        threading.Thread(target=self._listen, daemon=True).start()

    def drive(self, command: Velocity) -> None:
        """The robot keeps to this until it is told otherwise."""
        with suppress(BrokenPipeError):  # `news` reports it
            print(json.dumps(command), file=self._link.stdin, flush=True)

    def news(self) -> Iterator[Motion | Scan]:
        """What has arrived since the last call. Raises InvalidInput if Gazebo has ended."""
        for name, process in (("Gazebo", self._server), ("gz-python", self._link)):
            if process.poll() is not None:
                raise InvalidInput(f"{name} ended with status {process.returncode}")
        while not self._lines.empty():
            topic, stamp, *values = json.loads(self._lines.get())
            if topic == "truth":
                self._truth = Pose(*values[0])
            elif topic == "odom":
                pose, (v, w) = values
                yield Motion(stamp=stamp, odometry=Pose(*pose), velocity=(v, w), truth=self._truth)
            else:
                yield Scan(
                    stamp=stamp,
                    angle_min=values[0],
                    angle_increment=values[1],
                    range_min=self._lidar.range_min,
                    range_max=self._lidar.range_max,
                    ranges=np.array(values[2], np.float32),
                    mount=self._lidar.mount,
                )

    def _listen(self) -> None:
        for line in self._link.stdout or ():
            if line.endswith("\n"):
                self._lines.put(line)

    def _start(self, *command: str | Path, **pipes: Any) -> "subprocess.Popen[str]":
        # `gz` is a script that may start others, so each gets a process group to end it by.
        process = subprocess.Popen(command, text=True, start_new_session=True, **pipes)
        self.callback(_stop, process)
        return process


def _stop(process: "subprocess.Popen[str]") -> None:
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, number)
            process.wait(_PATIENCE)
