"""A round differential-drive robot of a TurtleBot's size, with a lidar."""

import math

from mdp_nav.gazebo.solids import solid
from mdp_nav.inputs import Pose
from mdp_nav.sim import Lidar

NAME = "robot"
_RADIUS = 0.19  # m
_WHEEL, _TRACK = 0.04, 0.28  # m: radius, and distance between the two
_REPORTS, _SCANS = 25, 5  # Hz


def robot_model(start: Pose, lidar: Lidar) -> str:
    """The SDF model. Its topics are /cmd_vel, /odom (from the wheels), /truth and /scan."""
    shell = f"<cylinder><radius>{_RADIUS}</radius><length>0.12</length></cylinder>"
    last_beam = math.pi * (1 - 2 / lidar.beams)
    return f"""<model name="{NAME}"><pose>{start.x} {start.y} 0.002 0 0 {start.yaw}</pose>
    <link name="body">
      <inertial><pose>-0.015 0 0.06 0 0 0</pose>{_inertia(4.0, 0.05)}</inertial>
      {solid("shell", "0 0 0.09", shell, 0.3, "0.9 0.45 0.1")}
      {_ball("rear_caster", "-0.15 0 0.02", 0.02, 0.0)}
      {_ball("front_caster", "0.15 0 0.0205", 0.02, 0.0)}
      <sensor name="lidar" type="gpu_lidar">
        <pose>{lidar.mount.x} {lidar.mount.y} 0.2 0 0 {lidar.mount.yaw}</pose>
        <topic>/scan</topic><update_rate>{_SCANS}</update_rate><always_on>true</always_on>
        <lidar>
          <scan><horizontal>
            <samples>{lidar.beams}</samples>
            <min_angle>{-math.pi}</min_angle><max_angle>{last_beam}</max_angle>
          </horizontal></scan>
          <range><min>{lidar.range_min}</min><max>{lidar.range_max}</max></range>
          <noise><type>gaussian</type><mean>0</mean><stddev>{lidar.sigma}</stddev></noise>
        </lidar>
      </sensor>
    </link>
    {_wheel("left", _TRACK / 2)}
    {_wheel("right", -_TRACK / 2)}
    <plugin filename="gz-sim-diff-drive-system" name="gz::sim::systems::DiffDrive">
      <left_joint>left_axle</left_joint><right_joint>right_axle</right_joint>
      <wheel_separation>{_TRACK}</wheel_separation><wheel_radius>{_WHEEL}</wheel_radius>
      <max_linear_acceleration>1.5</max_linear_acceleration>
      <min_linear_acceleration>-1.5</min_linear_acceleration>
      <topic>/cmd_vel</topic><odom_topic>/odom</odom_topic>
      <odom_publish_frequency>{_REPORTS}</odom_publish_frequency>
    </plugin>
    <plugin filename="gz-sim-odometry-publisher-system" name="gz::sim::systems::OdometryPublisher">
      <odom_topic>/truth</odom_topic>
      <odom_publish_frequency>{_REPORTS}</odom_publish_frequency>
    </plugin>
  </model>"""


def _wheel(side: str, y: float) -> str:
    # A sphere touches the floor at one point, so it rolls over the seams between floor slabs.
    return f"""<link name="{side}_wheel"><pose>0 {y} {_WHEEL} 0 0 0</pose>
      <inertial>{_inertia(0.2, 0.0002)}</inertial>
      {_ball("tyre", "0 0 0", _WHEEL, 1.0)}
    </link>
    <joint name="{side}_axle" type="revolute">
      <parent>body</parent><child>{side}_wheel</child><axis><xyz>0 1 0</xyz></axis>
    </joint>"""


def _inertia(mass: float, moment: float) -> str:
    moments = "".join(f"<{axis}>{moment}</{axis}>" for axis in ("ixx", "iyy", "izz"))
    return f"<mass>{mass}</mass><inertia>{moments}</inertia>"


def _ball(name: str, centre: str, radius: float, friction: float) -> str:
    return solid(
        name, centre, f"<sphere><radius>{radius}</radius></sphere>", friction, "0.1 0.1 0.1"
    )
