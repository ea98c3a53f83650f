# What turtlebot3.launch.py lays over Nav2's stock parameters. Pure pursuit needs a small part of
# the processor time that the stock MPPI controller does, which leaves room for Gazebo.
controller_server:
  ros__parameters:
    FollowPath:
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      desired_linear_vel: 0.3
      lookahead_dist: 0.4
      rotate_to_heading_angular_vel: 0.6
      max_angular_accel: 6.0
