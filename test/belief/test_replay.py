import json
import math
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from robots import furnished, scan_of

from mdp_nav import InvalidInput, messages
from mdp_nav.cli.main import main
from mdp_nav.inputs import Pose
from mdp_nav.maps import save_map

rosbag2 = pytest.importorskip("rosbags.rosbag2", reason="replay needs the rosbags library")
typesys = pytest.importorskip("rosbags.typesys")
STORE = typesys.get_typestore(typesys.Stores.ROS2_JAZZY)
HALL, START = furnished(), 1_700_000_000
MOUNT = Pose(0.3, 0.0, math.pi)


def make(kind, *fields):
    package, name = kind.split("/")
    return STORE.types[f"{package}/msg/{name}"](*fields)


def header(time, frame):
    stamp = make("builtin_interfaces/Time", int(time), round(time % 1 * 1e9))
    return make("std_msgs/Header", stamp, frame)


def turn(yaw):
    return make("geometry_msgs/Quaternion", 0.0, 0.0, math.sin(yaw / 2), math.cos(yaw / 2))


def place(pose):
    return make("geometry_msgs/Pose", make("geometry_msgs/Point", *pose.xy, 0.0), turn(pose.yaw))


def uncertain(pose, sigma):
    covariance = np.diag([sigma, sigma, 0, 0, 0, 0.05]).ravel() ** 2
    return make("geometry_msgs/PoseWithCovariance", place(pose), covariance)


def pose_message(time, pose, sigma=0.1, frame="map"):
    return make(
        "geometry_msgs/PoseWithCovarianceStamped", header(time, frame), uncertain(pose, sigma)
    )


def goal_message(time, pose, frame="map"):
    return make("geometry_msgs/PoseStamped", header(time, frame), place(pose))


def map_message(grid):
    height, width = grid.data.shape
    info = make("nav_msgs/MapMetaData", header(0, "").stamp, 0.05, width, height, place(Pose(0, 0)))
    return make("nav_msgs/OccupancyGrid", header(0, "map"), info, grid.data.ravel())


def odometry_message(time, pose):
    zero = make("geometry_msgs/Vector3", 0.0, 0.0, 0.0)
    twist = make(
        "geometry_msgs/TwistWithCovariance", make("geometry_msgs/Twist", zero, zero), np.zeros(36)
    )
    return make("nav_msgs/Odometry", header(time, "odom"), "base_link", uncertain(pose, 0), twist)


def scan_message(time, pose):
    ranges = scan_of(HALL, pose, mount=MOUNT).ranges.astype(np.float32)
    angles = -math.pi, math.pi, math.tau / 180
    fields = *angles, 0.0, 0.0, 0.1, 20.0, ranges, np.zeros(0, np.float32)
    return make("sensor_msgs/LaserScan", header(time, "laser"), *fields)


def tf_message(*links):
    def link(parent, child, x, rotation):
        shift = make("geometry_msgs/Vector3", x, 0.0, 0.2)
        transform = make("geometry_msgs/Transform", shift, rotation)
        return make("geometry_msgs/TransformStamped", header(0, parent), child, transform)

    return make("tf2_msgs/TFMessage", [link(*each) for each in links])


def tour(*, vague=(0, 0), slides_at=math.inf, sensors=True):
    """20 s along the hall at 0.5 m/s, as (topic, seconds from the start, message)."""
    yield "map", 0, map_message(HALL)
    yield (
        "tf_static",
        0,
        tf_message(("base_link", "mast", 0.1, turn(0)), ("mast", "laser", 0.2, turn(math.pi))),
    )
    for step in range(100):
        time, truth = step / 5, Pose(1 + step / 10, 4.0)
        if sensors:
            yield "odom", time, odometry_message(START + time, Pose(-4.0, truth.x, math.pi / 2))
            yield "scan", time, scan_message(START + time, truth)
        reported = Pose(truth.x, 4 - min(max(time - slides_at, 0) / 2, 1.5))
        sigma = 2.0 if vague[0] <= time < vague[1] else 0.1
        yield "amcl_pose", time, pose_message(START + time, reported, sigma)


def record(path, entries, *, storage="MCAP", prefix="/", without=()):
    plugin, connections = rosbag2.StoragePlugin[storage], {}
    with rosbag2.Writer(path, version=9, storage_plugin=plugin) as writer:
        for topic, time, message in sorted(entries, key=lambda entry: entry[1]):
            kind = message.__msgtype__
            if topic in without:
                continue
            if topic not in connections:
                connections[topic] = writer.add_connection(prefix + topic, kind, typestore=STORE)
            nanoseconds = START * 10**9 + round(time * 1e9)
            writer.write(connections[topic], nanoseconds, STORE.serialize_cdr(message, kind))
    return path


@pytest.fixture
def replay(capsys):
    def run(bag, *options):
        assert main(["replay", str(bag), "--json", *map(str, options)]) == 0
        return json.loads(capsys.readouterr().out)

    return run


@pytest.mark.parametrize(
    "style",
    [
        {},
        {"storage": "SQLITE3"},
        {"prefix": "/fleet/robot1/"},
        {"without": ("map", "odom", "scan", "tf_static")},
    ],
    ids=["mcap", "sqlite3", "namespaced", "only poses"],
)
def test_a_vague_spell_is_one_request_on_the_bags_clock(tmp_path, replay, style):
    (request,) = replay(record(tmp_path / "bag", tour(vague=(6, 10)), **style))["help_requests"]
    assert request["start_s"] == pytest.approx(START + 6, abs=0.01)
    assert request["end_s"] == pytest.approx(START + 11, abs=0.3)
    assert "entropy" in request["reason"]


def test_the_mounting_comes_from_tf_or_else_from_the_parameters(tmp_path, replay):
    assert replay(record(tmp_path / "with", tour()))["help_requests"] == []
    bare = record(tmp_path / "without", tour(), without=["tf_static"])
    assert replay(bare)["help_requests"]
    (tmp_path / "p.yaml").write_text("mdp_nav: {ros__parameters: {lidar: {x: 0.3, yaw: 3.1416}}}")
    assert replay(bare, "--params", tmp_path / "p.yaml")["help_requests"] == []


def test_scans_are_checked_against_a_map_from_a_file_and_drawn(tmp_path, replay):
    bag = record(tmp_path / "café $1$", tour(slides_at=8), without=["map"])
    assert replay(bag)["help_requests"] == []
    save_map(HALL, tmp_path / "hall.yaml")
    report = replay(bag, "--map", tmp_path / "hall.yaml", "--plot", tmp_path / "checks.png")
    (request,) = report["help_requests"]
    assert 9 < request["start_s"] - START < 14
    assert (request["cause"], request["end_s"]) == ("scan_mismatch", None)
    with Image.open(tmp_path / "checks.png") as picture:
        assert picture.width > 1000


def test_a_map_file_is_in_the_frame_of_the_poses(tmp_path, replay):
    poses = [
        ("amcl_pose", t, pose_message(START + t, Pose(50, 4), frame="ada/map")) for t in range(9)
    ]
    save_map(HALL, tmp_path / "hall.yaml")
    report = replay(record(tmp_path / "bag", poses), "--map", tmp_path / "hall.yaml")
    assert [request["cause"] for request in report["help_requests"]] == ["off_map"]


@pytest.mark.parametrize(("goal", "causes"), [(11.3, []), (13.0, ["no_progress"])])
def test_a_robot_that_parks_by_its_goal_has_arrived(tmp_path, replay, goal, causes):
    parked = [("amcl_pose", t, pose_message(START + t, Pose(10.9, 4.0))) for t in range(20, 50)]
    entries = [*tour(sensors=False), ("goal_pose", 1, goal_message(0, Pose(goal, 4.0))), *parked]
    requests = replay(record(tmp_path / "bag", entries))["help_requests"]
    assert [request["cause"] for request in requests] == causes


def test_of_two_robots_one_must_be_chosen(tmp_path, replay, capsys):
    entries = [(f"a/{t}", *rest) for t, *rest in tour(vague=(6, 10), sensors=False)]
    entries += [(f"b/{t}", *rest) for t, *rest in tour()]
    bag = record(tmp_path / "bag", entries)
    assert main(["replay", str(bag)]) == 2
    assert "/a/amcl_pose, /b/amcl_pose" in capsys.readouterr().err
    report = replay(bag, "--remap", "amcl_pose:=a/amcl_pose")
    assert len(report["help_requests"]) == 1
    assert report["topics"] == {name: f"/a/{name}" for name in ("amcl_pose", "map", "tf_static")}


def test_bad_messages_are_counted_and_the_replay_goes_on(tmp_path, capsys):
    bad = [
        ("amcl_pose", 3, pose_message(START + 3, Pose(math.nan, 0.0))),
        ("map", 4, replace(map_message(HALL), data=np.zeros(5, np.int8))),
    ]
    assert main(["replay", str(record(tmp_path / "bag", [*tour(vague=(6, 99)), *bad]))]) == 0
    text = capsys.readouterr().out
    assert "6.0 s to the end: the pose is too uncertain" in text
    assert "Dropped: 1 pose, 1 map" in text and "but has 5 values" in text


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
@pytest.mark.parametrize("fault", ["missing", "cut short", "no poses", "bad remap"])
def test_an_unusable_bag_is_refused_in_one_line(tmp_path, capsys, storage, fault):
    without = ["amcl_pose"] * (fault == "no poses")
    bag = record(tmp_path / "bag", tour(sensors=False), storage=storage, without=without)
    if fault == "cut short":
        (file,) = bag.glob("bag*")
        file.write_bytes(file.read_bytes()[:5000])
    options = ["--remap", "odom:=/map"] * (fault == "bad remap")
    assert main(["replay", str(bag / "nothing" if fault == "missing" else bag), *options]) == 2
    assert capsys.readouterr().err.count("\n") == 1


@pytest.mark.parametrize("frame", ["", "map", "/map"])
def test_an_empty_frame_is_the_maps_and_a_slash_is_ignored(frame):
    assert messages.estimate_from(pose_message(1, Pose(2.0, 3.0), frame=frame), "/map").pose.x == 2


def test_a_goal_in_another_frame_is_transformed_or_refused_by_name():
    goal, transforms = goal_message(1, Pose(2.0, 0.0), "odom"), messages.Transforms()
    with pytest.raises(InvalidInput, match="'odom'"):
        messages.goal_from(goal, "map", transforms)
    transforms.add(tf_message(("/map", "/odom", 5.0, turn(math.pi / 2))))
    moved = messages.goal_from(goal, "map", transforms)
    assert (*moved.xy, moved.yaw) == pytest.approx((5, 2, math.pi / 2))


def test_a_lidar_that_hangs_upside_down_sweeps_the_other_way():
    transforms, rolled = messages.Transforms(), make("geometry_msgs/Quaternion", 1.0, 0.0, 0.0, 0.0)
    transforms.add(tf_message(("base_link", "laser", 0.2, rolled)))
    mounting = transforms.lookup("base_link", "laser")
    scan = messages.scan_from(scan_message(1, Pose(2, 4)), mounting)
    assert (scan.mount, scan.angle_increment) == (Pose(0.2, 0.0, 0.0), -math.tau / 180)


def test_an_empty_grid_is_refused_and_an_all_zero_quaternion_is_yaw_zero():
    message = map_message(HALL)
    message.info.origin.orientation.w = 0.0
    assert messages.grid_from(message).origin == (0, 0, 0)
    message.info.width, message.data = 0, np.zeros(0, np.int8)
    with pytest.raises(InvalidInput, match="empty"):
        messages.grid_from(message)
