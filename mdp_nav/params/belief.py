"""The belief, and when to ask for help."""

from dataclasses import dataclass

from mdp_nav.params.schema import Group, param


@dataclass(frozen=True)
class Localiser(Group):
    """What the poses and the odometry are worth."""

    kind: str = param(
        "posterior",
        "posterior: each pose sums up the past (AMCL). independent: fresh fixes (UWB, tags).",
        choices=("posterior", "independent"),
    )
    odometry_noise: float = param(
        0.1, "Odometry's error after one metre, in metres and in radians.", bounds=(0.001, 1)
    )


@dataclass(frozen=True)
class LidarMount(Group):
    """Where the lidar sits on the robot, for when TF does not say."""

    x: float = param(
        0.0, "Lidar ahead of the robot's centre, without TF.", unit="m", bounds=(-5, 5)
    )
    y: float = param(0.0, "Lidar to the left of it.", unit="m", bounds=(-5, 5))
    yaw: float = param(0.0, "Lidar's turn to the left.", unit="rad", bounds=(-7, 7))


@dataclass(frozen=True)
class Help(Group):
    """When the robot stops and asks."""

    entropy_threshold: float = param(
        9.7, "Entropy above which the robot asks for help.", unit="bits", bounds=(0, 64)
    )
    jump_distance: float = param(
        1.0, "Smallest jump of the pose against odometry that counts.", unit="m", bounds=(0.1, 1000)
    )
    scan_mismatch: float = param(
        0.12, "How far the scan may contradict the map; 3 turns the check off.", bounds=(0.01, 3)
    )
    silent_distance: float = param(
        1.0, "How far the robot may drive without a pose.", unit="m", bounds=(0.1, 1000)
    )
    progress_timeout: float = param(
        20.0, "How long it may get no nearer to the goal.", unit="s", bounds=(1, 1e6)
    )
    blocked_timeout: float = param(
        30.0, "How long it waits for a blocked way to clear.", unit="s", bounds=(0, 1e6)
    )


@dataclass(frozen=True)
class BeliefParams(Group):
    """Everything that the filter and the checks on the localiser read."""

    base_frame: str = param("base_link", "The robot's frame, for the lidar's mounting in TF.")
    lidar: LidarMount = LidarMount()
    localiser: Localiser = Localiser()
    help: Help = Help()
