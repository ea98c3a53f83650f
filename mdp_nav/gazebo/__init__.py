"""A map as a Gazebo Harmonic world, and the processes that run it. No ROS."""
