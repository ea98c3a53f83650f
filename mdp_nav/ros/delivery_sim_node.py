"""The `mdp_nav_delivery_sim` program."""

from mdp_nav.ros.run import program

main = program("mdp_nav.ros.delivery_sim:DeliverySimulatorNode")

if __name__ == "__main__":
    raise SystemExit(main())
