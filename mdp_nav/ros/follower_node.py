"""The `mdp_nav_follower` program."""

from mdp_nav.ros.run import program

main = program("mdp_nav.ros.follower:FollowerNode")

if __name__ == "__main__":
    raise SystemExit(main())
