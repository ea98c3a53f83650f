"""Nav2's planner contract, without ROS. `mdp_nav.ros.nav2_actions` puts it on the network."""
