"""One robot as a script sees it through the topics of its `mdp_nav` node."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import Path
from numpy.typing import NDArray
from std_msgs.msg import String

from mdp_nav.inputs import Pose, PoseEstimate
from mdp_nav.messages import pose_from
from mdp_nav.ros.conversions import estimate_message, goal_message, header_message
from mdp_nav.ros.paths import points_from
from mdp_nav.ros.probe import Probe

_T = TypeVar("_T")


class Observer:
    """`statuses` lists each change of status, and `track` the simulator's true poses.

    `plan` is the latest plan's (N, 2) points, and `help` the values of the latest `~/help`.
    """

    def __init__(self, probe: Probe, namespace: str = "") -> None:
        self.probe, self._namespace = probe, namespace
        self.statuses: list[str] = []
        self.reason = ""
        self.help: dict[str, str] = {}
        self.plan: NDArray[np.float64] = np.empty((0, 2))
        self.next_goals = probe.watch(PoseStamped, self.topic("mdp_nav/next_goal"))
        self.track = probe.watch(PoseStamped, self.topic("mdp_nav_sim/true_pose"))
        # Made now, so that the localiser too has found it by the time that it is needed.
        probe.publisher(PoseWithCovarianceStamped, self.topic("initialpose"))
        probe.on(DiagnosticStatus, self.topic("mdp_nav/help"), self._on_help, latched=True)
        probe.on(Path, self.topic("mdp_nav/plan"), self._on_plan, latched=True)
        probe.on(String, self.topic("mdp_nav/status"), self._on_status, latched=True)

    @property
    def status(self) -> str:
        """The latest status; empty before the first."""
        return self.statuses[-1] if self.statuses else ""

    @property
    def truth(self) -> Pose:
        """Where the simulated robot really is."""
        return pose_from(self.wait(lambda: self.track, "the simulator")[-1].pose)

    def topic(self, name: str) -> str:
        """The name within this robot's namespace."""
        return f"{self._namespace}/{name}".lstrip("/")

    def wait(self, condition: Callable[[], _T], what: str, timeout: float = 90.0) -> _T:
        """As `Probe.wait`, with the robot's story in the error."""
        try:
            return self.probe.wait(condition, what, timeout)
        except TimeoutError as error:
            raise TimeoutError(f"{error}; saw {self.statuses[-10:]} ({self.reason})") from None

    def wait_for(self, *statuses: str) -> str:
        """Waits until the status is one of these, and returns it."""
        self.wait(lambda: self.status in statuses, " or ".join(statuses))
        return self.status

    def go_to(self, goal: Pose, frame: str = "map") -> None:
        """Sends a goal, as RViz's "2D Goal Pose" does."""
        self.probe.send(self.topic("goal_pose"), goal_message(goal, header_message(0, frame)))

    def answer(self, estimate: PoseEstimate) -> None:
        """Sends an `initialpose`, as RViz's "2D Pose Estimate" does."""
        self.probe.send(self.topic("initialpose"), estimate_message(estimate, "map"))

    def _on_status(self, message: String) -> None:
        if message.data != self.status:
            self.statuses.append(message.data)

    def _on_help(self, message: DiagnosticStatus) -> None:
        self.help = {pair.key: pair.value for pair in message.values}
        self.reason = self.help["reason"]

    def _on_plan(self, message: Path) -> None:
        self.plan = points_from(message)
