"""`make demo`: the node and a simulated robot deliver a coffee, as two processes over DDS."""

import argparse
import sys
from pathlib import Path

from std_msgs.msg import Float64

from mdp_nav.cli.run_picture import save_run
from mdp_nav.decision import Status
from mdp_nav.messages import stamp_of
from mdp_nav.params import Params
from mdp_nav.ros.graph import Graph, planner, simulator
from mdp_nav.ros.observer import Observer
from mdp_nav.sim import Operator
from mdp_nav.sim.scenarios import Scenario, scenario
from mdp_nav.sim.trace import Sample

_SCENARIO = "coffee"
_SPEEDUP = 4.0
_ENDS = (Status.ARRIVED.value, Status.NO_ROUTE.value)


class _Operator:
    """Orders the delivery, prints each change of status, and answers a request for help."""

    def __init__(self, graph: Graph) -> None:
        self.samples: list[Sample] = []
        self._robot, self._person = Observer(graph.probe), Operator()
        self._entropies = graph.probe.watch(Float64, "mdp_nav/entropy")
        self._told = 0

    def deliver(self, trip: Scenario) -> bool:
        self._robot.wait(lambda: self._attend() == Status.IDLE.value, "the robot")
        self._say(f"> goal: coffee from the {trip.pickup} to {trip.drop_off}")
        self._robot.go_to(trip.goal)
        self._robot.wait(lambda: self._attend() in _ENDS, "the delivery", timeout=180)
        return self._robot.status == Status.ARRIVED.value

    def _attend(self) -> str:
        robot = self._robot
        asking = robot.status == Status.REQUEST_HELP.value
        if asking and "cause" not in robot.help:
            return ""  # the reason is on another topic, and is still on its way
        for status in robot.statuses[self._told :]:
            explained = status in (Status.REQUEST_HELP.value, Status.NO_ROUTE.value)
            self._say(f"{status}: {robot.reason}" if explained else status)
        self._told = len(robot.statuses)
        if not robot.track:
            return ""
        now, truth = stamp_of(robot.track[-1]), robot.truth
        last = self.samples[-1] if self.samples else None
        if self._entropies and (last is None or (last.time, last.status) != (now, robot.status)):
            sample = Sample(
                time=now,
                truth=truth,
                status=robot.status,
                entropy=self._entropies[-1].data,
                reason=robot.reason,
                route=robot.plan if len(robot.plan) else None,
            )
            self.samples.append(sample)
        if answer := self._person.answer(now, asking=asking, truth=truth):
            self._say(f"> initialpose: an operator points at ({truth.x:.1f}, {truth.y:.1f})")
            robot.answer(answer)
        return robot.status

    def _say(self, text: str) -> None:
        track = self._robot.track
        print(f"{stamp_of(track[-1]) if track else 0:5.1f} s  {text}", flush=True)


def main() -> int:
    """Runs the demo. The exit status is 0 if the coffee arrives."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--picture", type=Path, default=Path("out/demo.png"), metavar="F.png")
    picture = parser.parse_args().picture
    trip = scenario(_SCENARIO)
    try:
        picture.parent.mkdir(parents=True, exist_ok=True)
        with Graph() as graph:
            print(f"ROS_DOMAIN_ID={graph.domain}; time runs up to {_SPEEDUP:g} times faster")
            operator = _Operator(graph)
            graph.start(planner(params={"use_sim_time": True}))
            graph.start(simulator(params={"scenario": _SCENARIO, "speedup": _SPEEDUP}))
            arrived = operator.deliver(trip)
        save_run(picture, trip, operator.samples, Params())
    except OSError as error:
        print(f"demo: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    print(f"Picture of the run: {picture}")
    return 0 if arrived else 1


if __name__ == "__main__":
    sys.exit(main())
