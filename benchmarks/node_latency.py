"""Times a pose's way through the node: from `publish` until its `next_goal` has been received."""

import time
from collections.abc import Callable

import numpy as np
from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Float64

from mdp_nav.inputs import Odometry, Pose
from mdp_nav.ros.conversions import estimate_message, odometry_message
from mdp_nav.ros.observer import Observer
from mdp_nav.sim.localisers import round_estimate

_STRIDE = 0.02  # m between poses
_SIGMAS = (0.07, 0.14)  # m; in turn, they move the entropy by up to two bits


class Walker:
    """Walks to and fro along the node's plans.

    The node also sends `next_goal` on a timer. The one that answers a pose is known by the entropy
    that follows it, which each pose changes.
    """

    def __init__(self, robot: Observer, start: Pose, goal: Pose) -> None:
        self._robot, self._at, self._ends = robot, start, [goal, start]
        self._random = np.random.default_rng(0)
        self._sent = 0
        self._goals: list[tuple[int, int]] = []  # when each was sent and received, in ns
        self._entropies: list[tuple[int, float]] = []
        node = robot.probe.node
        node.create_subscription(PoseStamped, "mdp_nav/next_goal", self._on_goal, 100)
        node.create_subscription(Float64, "mdp_nav/entropy", self._on_entropy, 100)

    def latencies(self, count: int, meanwhile: Callable[[], object]) -> list[float]:
        """Seconds for each of `count` poses, sent one by one at random moments."""
        robot, seconds = self._robot, []
        self._set_off()
        while len(seconds) < count:
            if self._at.distance(self._ends[0]) < 1:
                self._ends.reverse()
                self._set_off()
            meanwhile()
            idle(robot, self._random.uniform(0.005, 0.03))
            seconds.append(self._answer_time())
        return seconds

    def _set_off(self) -> None:
        robot, goal = self._robot, self._ends[0]
        robot.go_to(goal)
        robot.wait(lambda: len(robot.plan) and Pose(*robot.plan[-1]).distance(goal) < 0.3, "a plan")
        robot.wait(lambda: self._goals and self._entropies, "the first goal")

    def _answer_time(self) -> float:
        robot, probe = self._robot, self._robot.probe
        robot.wait(lambda: len(robot.plan), "a plan")
        nearest = int(np.hypot(*(robot.plan - self._at.xy).T).argmin())
        dx, dy = robot.plan[min(nearest + 3, len(robot.plan) - 1)] - self._at.xy
        self._at = Pose(*self._at.xy, float(np.arctan2(dy, dx))).then(Pose(_STRIDE, 0.0))
        self._sent += 1
        now, before = time.time(), self._entropies[-1][1]
        probe.send("odom", odometry_message(Odometry(stamp=now, pose=self._at), "odom", "base"))
        estimate = round_estimate(now, self._at, _SIGMAS[self._sent % 2], 0.05)
        message = estimate_message(estimate, "map")
        self._entropies.clear()
        self._goals.clear()
        began = time.time_ns()
        probe.send("amcl_pose", message, latched=True)
        changed = robot.wait(
            lambda: next((at for at, bits in self._entropies if abs(bits - before) > 0.3), 0),
            "the pose's effect",
        )
        # A later goal proves that none from before the entropy is still on its way.
        robot.wait(lambda: self._goals and self._goals[-1][0] > changed, "the next goals")
        answers = [received for sent, received in self._goals if began < sent < changed]
        return ((answers[-1] if answers else self._goals[-1][1]) - began) * 1e-9

    def _on_goal(self, _: PoseStamped, info: dict[str, int]) -> None:
        self._goals.append((info["source_timestamp"], info["received_timestamp"]))

    def _on_entropy(self, message: Float64, info: dict[str, int]) -> None:
        self._entropies.append((info["source_timestamp"], message.data))


def idle(robot: Observer, seconds: float) -> None:
    """Lets time pass, while messages come in."""
    until = time.monotonic() + seconds
    robot.wait(lambda: time.monotonic() >= until, "time to pass", timeout=seconds + 60)
