"""The `mdp_nav_gazebo` program."""

from mdp_nav.ros.run import program

main = program("mdp_nav.ros.gazebo_robot:GazeboNode")

if __name__ == "__main__":
    raise SystemExit(main())
