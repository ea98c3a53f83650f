"""The simulated robot, with Gazebo for its body, wheels, lidar and clock."""

import math
from collections import deque
from dataclasses import replace

from geometry_msgs.msg import PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid
from rosgraph_msgs.msg import Clock

from mdp_nav.errors import InvalidInput
from mdp_nav.gazebo.obstacles import Obstacles
from mdp_nav.gazebo.server import Gazebo, Motion
from mdp_nav.inputs import Pose, Scan
from mdp_nav.params.gazebo import GazeboParams
from mdp_nav.planning import Layer
from mdp_nav.ros.conversions import grid_message, header_message, scan_message, time_message
from mdp_nav.ros.feeds import MASK_TOPICS
from mdp_nav.ros.sim_robot import SimulatorNode
from mdp_nav.ros.topics import advertise

_TELEPORT = 0.5  # m between two reports that no driving explains
_COSTMAP_PERIOD = 0.5  # simulated s


class GazeboNode(SimulatorNode):
    """The localiser is the built-in one, fed with Gazebo's wheels and its true pose.

    Like AMCL, it misses a teleport, and goes by odometry until it gets an `initialpose`.
    """

    defaults = GazeboParams(follow="cmd_vel")
    params: GazeboParams

    def __init__(self) -> None:
        super().__init__()
        params, robot, lidar = self.params, self.simulation.robot, self.simulation.sensors.lidar
        if params.scenario or not params.publish_clock:
            raise InvalidInput("Gazebo takes no scenario, and always publishes its clock")
        assert lidar is not None
        self._obstacles = Obstacles(robot.world.walls)
        self._costmap = advertise(self, OccupancyGrid, MASK_TOPICS[Layer.OBSTACLES], latched=True)
        self._costmap_sent = -math.inf
        self._wheels = Pose(0.0, 0.0)
        self._believed: deque[tuple[float, Pose]] = deque(maxlen=50)  # scans come late
        self._gazebo = Gazebo(
            world=robot.world,
            start=robot.pose,
            lidar=lidar,
            speedup=params.speedup,
            window=not params.headless,
        )

    def step(self) -> None:
        """Passes on the command, and publishes what Gazebo has reported."""
        self._publish_world(self.simulation.robot.world)
        self._gazebo.drive(self._driver.command(self.simulation.pose))
        for report in self._gazebo.news():
            if isinstance(report, Motion):
                self._on_motion(report)
            else:
                self._on_scan(report)

    def destroy_node(self) -> None:
        """Ends Gazebo."""
        self._gazebo.close()
        super().destroy_node()

    def _on_motion(self, motion: Motion) -> None:
        simulation, robot = self.simulation, self.simulation.robot
        if motion.truth.distance(robot.pose) > _TELEPORT:
            simulation.kidnap(motion.truth)
        simulation.time, robot.pose, robot.velocity = motion.stamp, motion.truth, motion.velocity
        wheels, self._wheels = self._wheels.motion_to(motion.odometry), motion.odometry
        readings = simulation.sensors.read(motion.stamp, motion.truth, wheels)
        self._believed.append((motion.stamp, simulation.pose))
        assert self._clock_topic is not None
        self._clock_topic.publish(Clock(clock=time_message(motion.stamp)))
        odometry = replace(readings.odometry, pose=motion.odometry)
        self._publish_readings(replace(readings, odometry=odometry, scan=None))

    def _on_scan(self, scan: Scan) -> None:
        self._scan.publish(scan_message(scan, "laser"))
        if self._believed:
            _, pose = min(self._believed, key=lambda past: abs(past[0] - scan.stamp))
            self._obstacles.observe(scan, pose)
        if scan.stamp >= self._costmap_sent + _COSTMAP_PERIOD:
            self._costmap_sent, header = scan.stamp, header_message(scan.stamp, "map")
            self._costmap.publish(grid_message(self._obstacles.costmap, header))

    def _on_initialpose(self, message: PoseWithCovarianceStamped) -> None:
        super()._on_initialpose(message)
        self._obstacles.forget()
        self._believed.clear()
