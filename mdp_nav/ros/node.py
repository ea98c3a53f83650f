"""The `mdp_nav_node` program."""

from mdp_nav.ros.run import program

main = program("mdp_nav.ros.planner_node:PlannerNode")

if __name__ == "__main__":
    raise SystemExit(main())
