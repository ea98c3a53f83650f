"""Starts nodes as processes of their own, for the demo, the tests and the benchmarks."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

_DOMAINS = (*range(215, 233), *range(101, 60, -1))  # their ports are not Linux's ephemeral ones
_PATIENCE = 20.0  # s for a process to exit


@contextmanager
def private_domain() -> Iterator[int]:
    """A ROS domain that nothing else on this machine is using."""
    for domain in _DOMAINS:
        base = 7400 + 250 * domain
        with socket.socket(type=socket.SOCK_DGRAM) as claim:
            try:
                claim.bind(("127.0.0.1", base + 9))  # a port that DDS leaves free
                for participant in range(8):
                    with socket.socket(type=socket.SOCK_DGRAM) as trial:
                        trial.bind(("127.0.0.1", base + 10 + 2 * participant))
            except OSError:
                continue
            yield domain
            return
    raise OSError("every spare ROS domain is in use")


def environment(domain: int) -> dict[str, str]:
    """This process's environment, for a child that stays on this machine and in that domain."""
    return os.environ | {"ROS_DOMAIN_ID": str(domain), "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}


@dataclass(frozen=True, kw_only=True)
class Program:
    """A module to run as a node, with what follows `--ros-args`."""

    module: str
    namespace: str = ""
    params: Mapping[str, object] = field(default_factory=dict)
    remap: Mapping[str, str] = field(default_factory=dict)
    params_files: Sequence[Path] = ()

    @property
    def ros_arguments(self) -> list[str]:
        """The namespace, remappings and parameters, as on a command line."""
        remap = {"__ns": f"/{self.namespace}", **self.remap}
        options = [
            *(("-r", f"{name}:={target}") for name, target in remap.items()),
            *(("--params-file", str(file)) for file in self.params_files),
            *(
                ("-p", f"{name}:={json.dumps(value, default=str, ensure_ascii=False)}")
                for name, value in self.params.items()
            ),
        ]
        return [word for option in options for word in option]


class Process:
    """A running `Program`. As a context manager, it is stopped at the end."""

    def __init__(self, program: Program, domain: int) -> None:
        self.program = program
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115  (closed by __exit__)
        self.popen = subprocess.Popen(
            [sys.executable, "-m", program.module, "--ros-args", *program.ros_arguments],
            env=environment(domain),
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=subprocess.STDOUT,
        )

    @property
    def output(self) -> str:
        """All that it has printed."""
        self._log.seek(0)
        return self._log.read().decode(errors="replace")

    def stop(self, number: int = signal.SIGINT) -> int:
        """Sends the signal, and returns the exit status. A process that stays is killed."""
        self.popen.send_signal(number)
        try:
            return self.popen.wait(_PATIENCE)
        except subprocess.TimeoutExpired:
            self.popen.kill()
            return self.popen.wait()

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._log.close()
