"""A robot and its sensors on one clock: commands in, readings out."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from mdp_nav.follower import Velocity
from mdp_nav.inputs import Pose
from mdp_nav.sim.robot import Robot
from mdp_nav.sim.sensors import Readings, Sensors
from mdp_nav.sim.world import World


class Event(NamedTuple):
    """Something that happens once, after this many metres of driving."""

    after: float
    happen: "Callable[[Simulation], None]"


class Simulation:
    """Starts at `time` seconds. Further settings go to `Sensors`."""

    def __init__(
        self,
        *,
        world: World,
        start: Pose,
        seed: int = 0,
        radius: float = 0.22,
        time: float = 0.0,
        events: Iterable[Event] = (),
        **sensors: Any,
    ) -> None:
        self.time = time
        self.robot = Robot(world=world, pose=start, radius=radius, seed=seed)
        self.sensors = Sensors(world=world, start=start, seed=seed, **sensors)
        self._events = sorted(events, key=lambda event: event.after)

    @property
    def pose(self) -> Pose:
        """Where the robot thinks it is, as a controller reads it from TF."""
        return self.sensors.localiser.pose

    def step(self, command: Velocity, seconds: float = 0.1) -> Readings:
        """Drives for `seconds`, and returns what the sensors report."""
        self.time += seconds
        while self._events and self._events[0].after <= self.sensors.driven:
            self._events.pop(0).happen(self)
        wheels = self.robot.drive(command, seconds)
        return self.sensors.read(self.time, self.robot.pose, wheels)

    def kidnap(self, to: Pose) -> None:
        """Carries the robot off, unnoticed by odometry and the localiser."""
        self.robot.pose = to
        self.sensors.kidnap(to)

    def set_world(self, world: World) -> None:
        """Changes the floor under the robot: a door shuts, or a lift arrives."""
        self.robot.world = self.sensors.world = world
