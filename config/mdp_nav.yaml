# Every parameter of mdp_nav, at its default. `/**` makes the file work in any namespace.
# The node and `mdp-nav --params` read it alike; keep only the lines that you change.
/**:
  ros__parameters:
    # Side of a cell, rounded to whole map pixels. [0.01 to 2 m]
    cell_size: 0.1
    # Radius of the robot's disc. [0 to 5 m]
    robot_radius: 0.22
    # Cruising speed. [0.01 to 10 m/s]
    speed: 0.4
    # Distance from the goal that counts as arrived. [0.01 to 5 m]
    goal_tolerance: 0.25
    # Lowest map value that is an obstacle. [1 to 100]
    occupied_threshold: 50
    # Whether routes may cross unknown space.
    allow_unknown: false
    # The robot's frame, for the lidar's mounting in TF.
    base_frame: "base_link"
    # Whether the node activates itself.
    autostart: true

    slip:
      # Chance that a move ends 45 degrees off. [0 to 0.9]
      veer: 0.16
      # Chance that a move ends 90 degrees off. [0 to 0.9]
      sideways: 0.0
      # Chance that a move ends where it began. [0 to 0.9]
      stall: 0.04

    slippery:
      # Chance that a move ends 45 degrees off. [0 to 0.9]
      veer: 0.3
      # Chance that a move ends 90 degrees off. [0 to 0.9]
      sideways: 0.04
      # Chance that a move ends where it began. [0 to 0.9]
      stall: 0.1

    risk:
      # Usual sideways error on a dry floor (one sigma). [0.001 to 1 m]
      sigma: 0.05
      # The same inside the slippery mask. [0.001 to 1 m]
      slippery_sigma: 0.125
      # Driving distance over which that error changes. [0.05 to 100 m]
      length: 6.0
      # The same inside the slippery mask. [0.05 to 100 m]
      slippery_length: 2.0
      # Below this chance of success the robot asks for help instead. [0 to 1]
      min_success: 0.8

    cost:
      # Gap to a wall below which driving costs extra. [0.01 to 3 m]
      margin: 0.35
      # Extra travel time when touching a wall, as a multiple. [0 to 100]
      wall: 6.0
      # Cost of a move that slips towards an obstacle. [0 to 1000 s]
      bump: 10.0
      # Cost of straying from the route into an obstacle. [0 to 1000000 s]
      collision: 1000.0
      # Cost of a fall, on top of making the delivery. [1 to 1000000 s]
      fall: 3600.0
      # Extra travel time at keepout value 99, as a multiple. [0 to 1000]
      avoid: 10.0
      # Extra travel time charged on slippery floor, as a multiple. [0 to 1000]
      slippery: 0.5
      # Extra travel time in unknown space, as a multiple. [0 to 1000]
      unknown: 2.0

    masks:
      # Map file: 100 forbids, 1 to 99 means avoid.
      keepout: ""
      # Map file of floor where the slippery values apply.
      slippery: ""
      # Map file of stairs and edges, never to be touched.
      hazard: ""

    lidar:
      # Lidar ahead of the robot's centre, without TF. [-5 to 5 m]
      x: 0.0
      # Lidar to the left of it. [-5 to 5 m]
      y: 0.0
      # Lidar's turn to the left. [-7 to 7 rad]
      yaw: 0.0

    localiser:
      # posterior: each pose sums up the past (AMCL). independent: fresh fixes (UWB, tags). [posterior or independent]
      kind: "posterior"
      # Odometry's error after one metre, in metres and in radians. [0.001 to 1]
      odometry_noise: 0.1

    help:
      # Entropy above which the robot asks for help. [0 to 64 bits]
      entropy_threshold: 9.7
      # Smallest jump of the pose against odometry that counts. [0.1 to 1000 m]
      jump_distance: 1.0
      # How far the scan may contradict the map; 3 turns the check off. [0.01 to 3]
      scan_mismatch: 0.12
      # How far the robot may drive without a pose. [0.1 to 1000 m]
      silent_distance: 1.0
      # How long it may get no nearer to the goal. [1 to 1000000 s]
      progress_timeout: 20.0
      # How long it waits for a blocked way to clear. [0 to 1000000 s]
      blocked_timeout: 30.0
