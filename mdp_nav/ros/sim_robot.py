"""The simulated robot as a node: it stands in for map_server, AMCL, the base and the lidar."""

import time
from dataclasses import replace
from importlib.util import find_spec

from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from std_srvs.srv import Empty

from mdp_nav.errors import InvalidInput, suggestion
from mdp_nav.inputs import Pose
from mdp_nav.messages import estimate_from
from mdp_nav.params.node import SimulatorParams
from mdp_nav.planning import Layer
from mdp_nav.ros import conversions
from mdp_nav.ros.conversions import header_message
from mdp_nav.ros.feeds import MASK_TOPICS
from mdp_nav.ros.parameters import Parameters
from mdp_nav.ros.sim_driver import Driver
from mdp_nav.ros.topics import Listener, advertise, steady_timer
from mdp_nav.sim import Amcl, Readings, World, load_world
from mdp_nav.sim.scenarios import Scenario, scenario
from mdp_nav.yaml_file import as_number

_PERIOD = 0.02  # s of wall time between steps
_LONGEST_STEP = 0.2  # simulated s
_MOST_LAG = 0.4  # simulated s by which the clock may run ahead of the planner
_FIRST_STAMP = 1.0  # s; a stamp of 0 would mean "now"


class SimulatorNode(Node):
    """`simulation` is the robot. A subclass may extend `defaults`, `make_scenario` and `step`."""

    defaults = SimulatorParams()

    def __init__(self, name: str = "mdp_nav_sim") -> None:
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        self.params = params = Parameters(self, self.defaults, paths=["map"]).current
        if params.speedup != 1 and not params.publish_clock:
            raise InvalidInput("a speedup other than 1 needs publish_clock")
        self.simulation = self.make_scenario().simulation(
            time=_FIRST_STAMP if params.publish_clock else time.time(),
            radius=params.robot_radius,
            scan_period=0.1,
        )
        self._driver = Driver(self, follow=params.follow, speed=params.speed)
        self._published: World | None = None
        self._clock_topic = advertise(self, Clock, "/clock") if params.publish_clock else None
        self._odometry = advertise(self, Odometry, "odom")
        self._scan = advertise(self, LaserScan, "scan")
        self._pose = advertise(self, PoseWithCovarianceStamped, "amcl_pose", latched=True)
        self._truth = advertise(self, PoseStamped, "~/true_pose")
        topics = ("map", MASK_TOPICS[Layer.HAZARD], MASK_TOPICS[Layer.SLIPPERY])
        self._grids = [
            advertise(self, OccupancyGrid, topic, latched=True)
            for topic in (topics if params.publish_map else ())
        ]
        self._tf = None
        if find_spec("tf2_msgs"):  # the rclpy wheels have none
            from tf2_msgs.msg import TFMessage

            self._tf, self._tf_message = advertise(self, TFMessage, "/tf"), TFMessage
        Listener(self, PoseWithCovarianceStamped, "initialpose", self._on_initialpose)
        self.create_service(Empty, "request_nomotion_update", self._on_refresh)
        steady_timer(self, _PERIOD, self.step)

    def make_scenario(self) -> Scenario:
        """The world, the start and the faults that the parameters ask for."""
        params = self.params
        if params.scenario:
            return scenario(params.scenario, seed=params.seed)
        world = load_world(params.map) if params.map else load_world()
        places = {**world.places, params.start: _start(params.start, world)}
        return Scenario(world=replace(world, places=places), seed=params.seed, pickup=params.start)

    def step(self) -> None:
        """Drives on, and publishes the readings."""
        simulation = self.simulation
        command = self._driver.command(simulation.pose)
        if self._clock_topic is None:
            seconds = min(max(time.time() - simulation.time, 0.0), _LONGEST_STEP)
            simulation.time = time.time() - seconds
        elif self._driver.lag(simulation.time) > _MOST_LAG:
            return  # on a busy machine, time slows down rather than leave the planner behind
        else:
            seconds = _PERIOD * self.params.speedup
        readings = simulation.step(command, seconds)
        if self._clock_topic is not None:
            self._clock_topic.publish(Clock(clock=conversions.time_message(simulation.time)))
        self._publish_world(simulation.robot.world)
        self._publish_readings(readings)

    def _publish_world(self, world: World) -> None:
        if world is not self._published:
            self._published, header = world, header_message(self.simulation.time, "map")
            grids = (world.grid, world.hazard, world.slippery)
            for publisher, grid in zip(self._grids, grids, strict=False):
                if grid is not None:
                    publisher.publish(conversions.grid_message(grid, header))

    def _publish_readings(self, readings: Readings) -> None:
        simulation, odometry = self.simulation, readings.odometry
        if self._tf is not None and (lidar := simulation.sensors.lidar):
            correction = simulation.pose.then(odometry.pose.motion_to(Pose(0.0, 0.0)))
            links = [
                conversions.transform_message(pose, header_message(odometry.stamp, parent), child)
                for parent, child, pose in (
                    ("map", "odom", correction),
                    ("odom", "base_link", odometry.pose),
                    ("base_link", "laser", lidar.mount),
                )
            ]
            self._tf.publish(self._tf_message(transforms=links))
        message = conversions.odometry_message(odometry, "odom", "base_link")
        twist = message.twist.twist
        twist.linear.x, twist.angular.z = map(float, simulation.robot.velocity)
        self._odometry.publish(message)
        if readings.scan is not None:
            self._scan.publish(conversions.scan_message(readings.scan, "laser"))
        for estimate in readings.estimates:
            self._pose.publish(conversions.estimate_message(estimate, "map"))
        header = header_message(simulation.time, "map")
        self._truth.publish(conversions.goal_message(simulation.robot.pose, header))

    def _on_initialpose(self, message: PoseWithCovarianceStamped) -> None:
        try:
            self.simulation.sensors.relocate(estimate_from(message, "map"))
        except InvalidInput as error:
            self.get_logger().warning(f"dropped an initialpose: {error}")

    def _on_refresh(self, _: Empty.Request, response: Empty.Response) -> Empty.Response:
        if isinstance(localiser := self.simulation.sensors.localiser, Amcl):
            localiser.request_update()
        return response


def _start(text: str, world: World) -> Pose:
    if text in world.places:
        return world.places[text]
    if len(numbers := text.split()) not in (2, 3):
        if not world.places:
            raise InvalidInput("this map names no places, so give the robot's start:='x y yaw'")
        hint = suggestion(text, world.places)
        raise InvalidInput(f"start must be a place on the map or `x y yaw`, not {text!r}{hint}")
    return Pose(*(as_number(number, "start") for number in numbers))
