"""The robot, the floor and what each step costs."""

from dataclasses import dataclass

from mdp_nav.params.schema import Group, param

MIN_INTENDED = 0.1


@dataclass(frozen=True)
class Slip(Group):
    """How a move of one cell can go wrong."""

    veer: float = param(0.16, "Chance that a move ends 45 degrees off.", bounds=(0, 0.9))
    sideways: float = param(0.0, "Chance that a move ends 90 degrees off.", bounds=(0, 0.9))
    stall: float = param(0.04, "Chance that a move ends where it began.", bounds=(0, 0.9))

    @property
    def intended(self) -> float:
        """The chance that a move ends where it was aimed."""
        return 1.0 - self.veer - self.sideways - self.stall


@dataclass(frozen=True)
class Risk(Group):
    """How far the robot strays from its route, through pose and tracking error together."""

    sigma: float = param(
        0.05, "Usual sideways error on a dry floor (one sigma).", unit="m", bounds=(0.001, 1)
    )
    slippery_sigma: float = param(
        0.125, "The same inside the slippery mask.", unit="m", bounds=(0.001, 1)
    )
    length: float = param(
        6.0, "Driving distance over which that error changes.", unit="m", bounds=(0.05, 100)
    )
    slippery_length: float = param(
        2.0, "The same inside the slippery mask.", unit="m", bounds=(0.05, 100)
    )
    min_success: float = param(
        0.8, "Below this chance of success the robot asks for help instead.", bounds=(0, 1)
    )


@dataclass(frozen=True)
class Cost(Group):
    """What the robot weighs against travel time."""

    margin: float = param(
        0.35, "Gap to a wall below which driving costs extra.", unit="m", bounds=(0.01, 3)
    )
    wall: float = param(
        6.0, "Extra travel time when touching a wall, as a multiple.", bounds=(0, 100)
    )
    bump: float = param(
        10.0, "Cost of a move that slips towards an obstacle.", unit="s", bounds=(0, 1000)
    )
    collision: float = param(
        1000.0, "Cost of straying from the route into an obstacle.", unit="s", bounds=(0, 1e6)
    )
    fall: float = param(
        3600.0, "Cost of a fall, on top of making the delivery.", unit="s", bounds=(1, 1e6)
    )
    avoid: float = param(
        10.0, "Extra travel time at keepout value 99, as a multiple.", bounds=(0, 1000)
    )
    slippery: float = param(
        0.5, "Extra travel time charged on slippery floor, as a multiple.", bounds=(0, 1000)
    )
    unknown: float = param(
        2.0, "Extra travel time in unknown space, as a multiple.", bounds=(0, 1000)
    )


@dataclass(frozen=True)
class Masks(Group):
    """Map files that mark parts of the floor. An empty path means none."""

    keepout: str = param("", "Map file: 100 forbids, 1 to 99 means avoid.", live=False)
    slippery: str = param("", "Map file of floor where the slippery values apply.", live=False)
    hazard: str = param("", "Map file of stairs and edges, never to be touched.", live=False)


@dataclass(frozen=True)
class PlanningParams(Group):
    """Everything that the planner reads."""

    cell_size: float = param(
        0.10, "Side of a cell, rounded to whole map pixels.", unit="m", bounds=(0.01, 2), live=False
    )
    robot_radius: float = param(0.22, "Radius of the robot's disc.", unit="m", bounds=(0, 5))
    speed: float = param(0.4, "Cruising speed.", unit="m/s", bounds=(0.01, 10))
    goal_tolerance: float = param(
        0.25, "Distance from the goal that counts as arrived.", unit="m", bounds=(0.01, 5)
    )
    occupied_threshold: int = param(50, "Lowest map value that is an obstacle.", bounds=(1, 100))
    allow_unknown: bool = param(False, "Whether routes may cross unknown space.")
    slip: Slip = Slip()
    slippery: Slip = Slip(veer=0.3, sideways=0.04, stall=0.1)
    risk: Risk = Risk()
    cost: Cost = Cost()
    masks: Masks = Masks()
