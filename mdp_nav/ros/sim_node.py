"""The `mdp_nav_sim` program."""

from mdp_nav.ros.run import program

main = program("mdp_nav.ros.sim_robot:SimulatorNode")

if __name__ == "__main__":
    raise SystemExit(main())
