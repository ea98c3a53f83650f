from pathlib import Path

import yaml
from rclpy.qos import DurabilityPolicy

from mdp_nav.ros.graph import planner

CONFIG = Path(__file__).parents[2] / "config" / "mdp_nav.rviz"
# What each of RViz's plugins reads or sends.
KINDS = {
    "Map": "nav_msgs/msg/OccupancyGrid",
    "MarkerArray": "visualization_msgs/msg/MarkerArray",
    "Path": "nav_msgs/msg/Path",
    "LaserScan": "sensor_msgs/msg/LaserScan",
    "PoseWithCovariance": "geometry_msgs/msg/PoseWithCovarianceStamped",
    "SetInitialPose": "geometry_msgs/msg/PoseWithCovarianceStamped",
    "SetGoal": "geometry_msgs/msg/PoseStamped",
}


def test_every_topic_in_rviz_is_one_of_the_nodes_with_that_type(graph):
    manager = yaml.safe_load(CONFIG.read_text())["Visualization Manager"]
    plugins = [entry for entry in manager["Displays"] + manager["Tools"] if "Topic" in entry]
    graph.start(planner(namespace="ada"))
    node = graph.probe.node
    for plugin in plugins:
        topic = f"/ada/{plugin['Topic']['Value']}"
        published = "/mdp_nav/" in topic
        find = (
            node.get_publishers_info_by_topic if published else node.get_subscriptions_info_by_topic
        )
        (end, *_) = graph.probe.wait(lambda find=find, topic=topic: find(topic), topic)
        assert end.topic_type == KINDS[plugin["Class"].removeprefix("rviz_default_plugins/")]
        if published and plugin["Topic"]["Durability Policy"] == "Transient Local":
            assert end.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL
    names = {plugin.get("Name") for plugin in plugins}
    assert {"Map", "Value", "Policy", "Belief", "Plan", "Status"} <= names
