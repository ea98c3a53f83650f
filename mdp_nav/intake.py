"""Which topic feeds which input of the Navigator, for the node and for bags alike."""

from typing import Any, NamedTuple

from mdp_nav import messages
from mdp_nav.errors import InvalidInput
from mdp_nav.navigator import Navigator
from mdp_nav.planning import Layer


class Topic(NamedTuple):
    """A topic's message type, and the name under which its bad messages are counted."""

    kind: str
    name: str


MASK_TOPICS = {
    "keepout_filter_mask": Layer.KEEPOUT,
    "slippery_mask": Layer.SLIPPERY,
    "hazard_mask": Layer.HAZARD,
    "global_costmap/costmap": Layer.OBSTACLES,
}
_GRID, _POSE = "nav_msgs/msg/OccupancyGrid", "geometry_msgs/msg/PoseWithCovarianceStamped"
TOPICS = {
    "amcl_pose": Topic(_POSE, "pose"),
    "initialpose": Topic(_POSE, "initialpose"),
    "goal_pose": Topic("geometry_msgs/msg/PoseStamped", "goal"),
    "odom": Topic("nav_msgs/msg/Odometry", "odometry"),
    "scan": Topic("sensor_msgs/msg/LaserScan", "scan"),
    "tf": Topic("tf2_msgs/msg/TFMessage", "tf"),
    "tf_static": Topic("tf2_msgs/msg/TFMessage", "tf"),
    "map": Topic(_GRID, "map"),
    **{topic: Topic(_GRID, layer.value) for topic, layer in MASK_TOPICS.items()},
}


class Intake:
    """`frame` is the map's frame, and `transforms` the latest of `tf`."""

    def __init__(self, navigator: Navigator) -> None:
        self.frame = "map"
        self.transforms = messages.Transforms()
        self._navigator = navigator

    def take(self, topic: str, message: Any, now: float) -> None:
        """Hands over a message of one of `TOPICS`. A bad one is dropped and counted."""
        try:
            self._hand_over(topic, message, now)
        except InvalidInput as error:
            self._navigator.drop(TOPICS[topic].name, str(error))

    def _hand_over(self, topic: str, message: Any, now: float) -> None:
        navigator, frames = self._navigator, (self.frame, self.transforms)
        match topic:
            case "odom":
                navigator.observe_odometry(messages.odometry_from(message), now)
            case "tf" | "tf_static":
                self.transforms.add(message)
            case "scan":
                base = navigator.params.base_frame.lstrip("/")
                mounting = self.transforms.lookup(base, messages.frame_of(message))
                navigator.observe_scan(messages.scan_from(message, mounting), now)
            case "amcl_pose":
                navigator.observe_pose(messages.estimate_from(message, *frames), now)
            case "initialpose":
                navigator.relocate(messages.estimate_from(message, *frames), now)
            case "goal_pose":
                navigator.set_goal(messages.goal_from(message, *frames), now)
            case "map":
                navigator.set_map(messages.grid_from(message))
                self.frame = messages.frame_of(message) or self.frame
            case _:
                if (frame := messages.frame_of(message)) not in ("", self.frame):
                    raise InvalidInput(f"{topic} is in frame {frame!r}, not {self.frame!r}")
                navigator.set_mask(MASK_TOPICS[topic], messages.grid_from(message))
