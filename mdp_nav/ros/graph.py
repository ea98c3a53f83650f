"""A private ROS graph: some node processes and a probe, on a domain of their own."""

from contextlib import ExitStack
from typing import Any

from mdp_nav.ros.probe import Probe
from mdp_nav.ros.processes import Process, Program, private_domain


def planner(**settings: Any) -> Program:
    """The `mdp_nav` node."""
    return Program(module="mdp_nav.ros.node", **settings)


def simulator(**settings: Any) -> Program:
    """The simulated robot."""
    return Program(module="mdp_nav.ros.sim_node", **settings)


class Graph(ExitStack):
    """A context manager that ends all that it started. A crash ends the probe's `wait` at once."""

    def __init__(self) -> None:
        super().__init__()
        self.processes: list[Process] = []
        self.domain = self.enter_context(private_domain())
        self.probe = Probe(self.domain)
        self.probe.check = self._check
        self.callback(self.probe.close)

    def start(self, program: Program) -> Process:
        """Starts a process, without waiting for its node."""
        self.processes.append(self.enter_context(Process(program, self.domain)))
        return self.processes[-1]

    def _check(self) -> None:
        for process in self.processes:
            # One that was stopped or waited for already has its status.
            if process.popen.returncode is None and process.popen.poll() is not None:
                raise ChildProcessError(
                    f"{process.program.module} ended with status {process.popen.returncode}:\n"
                    + process.output
                )
