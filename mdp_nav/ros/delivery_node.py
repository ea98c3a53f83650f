"""The `mdp_nav_delivery` program."""

from mdp_nav.ros.run import program

main = program("mdp_nav.ros.delivery:DeliveryNode")

if __name__ == "__main__":
    raise SystemExit(main())
