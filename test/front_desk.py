"""A delivery as its topics show it."""

from diagnostic_msgs.msg import DiagnosticStatus
from std_msgs.msg import String

from mdp_nav.inputs import Pose
from mdp_nav.messages import stamp_of
from mdp_nav.ros.observer import Observer
from mdp_nav.sim import WORLDS

HOTEL = WORLDS / "building.yaml"
ENDS = ("delivered", "refused", "cancelled", "request_help")


class Desk:
    """What the front desk sees of a delivery. `story` lists each (status, next stop)."""

    def __init__(self, probe):
        self.probe, self.robot = probe, Observer(probe)
        self.story, self.values = [], {}
        self.lift_requests = probe.watch(DiagnosticStatus, "mdp_nav_delivery/lift_request")
        probe.on(DiagnosticStatus, "mdp_nav_delivery/progress", self._on_progress, latched=True)

    @property
    def legs(self):
        return [stop for status, stop in self.story if status == "driving"]

    def order(self, place):
        self.story.clear()
        self.probe.send("mdp_nav_delivery/deliver", String(data=place))
        self.wait_for("driving", "refused")

    def wait_for(self, *statuses, timeout=120):
        def status():
            return self.story and self.story[-1][0] in statuses and self.story[-1][0]

        return self.robot.wait(status, f"one of {statuses}", timeout)

    def assert_delivered(self, x, y, timeout=120):
        assert self.wait_for(*ENDS, timeout=timeout) == "delivered", (self.story, self.values)
        assert self.robot.truth.distance(Pose(x, y)) < 0.5
        assert "request_help" not in self.robot.statuses

    def assert_stands_still(self):
        def after(seconds):
            until = stamp_of(self.robot.track[-1]) + seconds
            self.robot.wait(lambda: stamp_of(self.robot.track[-1]) > until, "time to pass")
            return self.robot.truth

        assert after(3) == after(5)

    def _on_progress(self, message):
        self.values = {pair.key: pair.value for pair in message.values}
        entry = message.message, self.values["stops"].partition("\n")[0]
        if self.story[-1:] != [entry]:
            self.story.append(entry)
