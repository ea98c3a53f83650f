"""A simulated trip as a picture: the floor and the robot above, and its entropy below."""

import math
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path

import numpy as np
from matplotlib.artist import Artist
from matplotlib.patches import Circle, Patch

from mdp_nav.cli import drawing
from mdp_nav.decision import Status
from mdp_nav.errors import NoRoute
from mdp_nav.params import Params
from mdp_nav.planning import Layer, Planner, Policy
from mdp_nav.sim.disturbances import Fog
from mdp_nav.sim.scenarios import Scenario
from mdp_nav.sim.trace import Sample

TRACK, ALARM = "#10204a", "#e8590c"
_VALUE_ALPHA = 0.45  # pale enough for the track and the belief to stand out
_MOST_NOTES = 3
_LABEL = {"fontsize": 9, "parse_math": False, "zorder": 6}


class RunFigure:
    """The parts of the picture that never move, and the curves that grow with the trip."""

    def __init__(self, scenario: Scenario, samples: Sequence[Sample], params: Params) -> None:
        self.samples = samples
        self.figure = drawing.new_figure(9.0, 6.9)
        self.map, self.chart = self.figure.subplots(2, height_ratios=(4.4, 1))
        self._scenario = scenario
        self._planner = Planner(scenario.world.grid, params, scenario.world.masks)
        self.floor = self._planner.floor
        self._scenery: list[Artist] = []
        self._times = np.array([sample.time - samples[0].time for sample in samples])
        self._places = np.array([sample.truth.xy for sample in samples], dtype=float)
        self._entropies = np.array([sample.entropy for sample in samples], dtype=float)
        leaps = np.hypot(*np.diff(self._places, axis=0).T) > 1.0
        self._places[1:][leaps] = np.nan  # a kidnapped robot leaves no track
        self.policy = self._first_policy()
        self.show_policy(self.policy)
        (self.track,) = self.map.plot([], [], color=TRACK, linewidth=2, label="true path")
        (self.curve,) = self.chart.plot([], [], color=TRACK, linewidth=1.5)
        self._mark_places()
        self._draw_chart(params.help.entropy_threshold)

    def show_policy(self, policy: Policy | None) -> None:
        """Draws this policy's floor and values, in place of the last one's."""
        for artist in self._scenery:
            artist.remove()
        before = set(self.map.images)
        self.heat = drawing.draw_values(self.map, policy) if policy else None
        if self.heat:
            self.heat.set_alpha(_VALUE_ALPHA)
        drawing.draw_floor(self.map, policy.floor if policy else self.floor)
        self.map.set_axis_off()
        self._scenery = [image for image in self.map.images if image not in before]

    def grow_to(self, index: int) -> None:
        """Shows the track and the entropy up to this sample."""
        self.track.set_data(*self._places[: index + 1].T)
        self.curve.set_data(self._times[: index + 1], self._entropies[: index + 1])

    def requests(self) -> list[tuple[int, int]]:
        """The first and last sample of each request for help."""
        runs = groupby(range(len(self.samples)), lambda index: self.samples[index].status)
        spans = [list(run) for status, run in runs if status == Status.REQUEST_HELP.value]
        return [(span[0], span[-1]) for span in spans]

    def mark_requests(self) -> None:
        """Marks where and when the robot asked, and why."""
        for number, (first, last) in enumerate(self.requests()):
            sample = self.samples[first]
            self.chart.axvspan(*self._times[[first, last]], color=ALARM, alpha=0.25, linewidth=0)
            self.map.plot(*sample.truth.xy, "o", color=ALARM, mec="white", markersize=11, zorder=5)
            if number < _MOST_NOTES:
                seconds = self._times[last] - self._times[first]
                note = f"Stops for {seconds:.0f} s and asks for help: {sample.reason}"
                self.map.annotate(
                    textwrap.fill(note.removesuffix(": "), 44, max_lines=4),
                    sample.truth.xy,
                    xytext=(0.58, 0.2 + 0.22 * number),
                    textcoords="axes fraction",
                    va="center",
                    bbox={"boxstyle": "round,pad=0.5", "fc": "white", "ec": ALARM},
                    arrowprops={"arrowstyle": "-", "color": ALARM, "shrinkB": 6},
                    **_LABEL,
                )

    def add_legend(self, *more: Artist) -> None:
        """Names the colours, under the floor."""
        zones = {Layer.SLIPPERY: "wet floor", Layer.HAZARD: "stairs"}
        colours = {name: np.divide(drawing.MASK_COLOURS[k], 255) for k, name in zones.items()}
        if self.heat:
            for name, share in (("near the goal", 0.0), ("far from it", 0.9)):
                colours[name] = np.array(self.heat.cmap(share, _VALUE_ALPHA))
        patches = [Patch(color=tuple(rgba), lw=0, label=name) for name, rgba in colours.items()]
        self.map.legend(
            handles=[self.track, *more, *patches],
            loc="upper center",
            bbox_to_anchor=(0.5, 0.01),
            ncols=8,
            frameon=False,
            fontsize=9,
            columnspacing=1.2,
        )

    def _first_policy(self) -> Policy | None:
        with suppress(NoRoute):
            return self._planner.solve(self._scenario.goal.xy)
        return None

    def _mark_places(self) -> None:
        scenario = self._scenario
        for fog in scenario.disturbances:
            if isinstance(fog, Fog):
                self.map.add_patch(
                    Circle(fog.centre, fog.radius, fc="#ffffffb0", ec="grey", ls=":")
                )
                self._name("fog", (fog.centre[0] - 0.55 * fog.radius, fog.centre[1]), -4)
        for name, pose, marker, size, offset in (
            (scenario.pickup, scenario.start, "o", 8, -16),
            (scenario.drop_off, scenario.goal, "*", 17, 12),
        ):
            self.map.plot(*pose.xy, marker, color="white", mec=TRACK, markersize=size, zorder=3)
            self._name(name.replace("_", " "), pose.xy, offset)

    def _name(self, text: str, place: tuple[float, float], points_above: float) -> None:
        self.map.annotate(
            text, place, (0, points_above), textcoords="offset points", ha="center", **_LABEL
        )

    def _draw_chart(self, threshold: float) -> None:
        known = [threshold, *self._entropies[np.isfinite(self._entropies)]]
        self.chart.axhline(threshold, color=ALARM, linestyle="--", linewidth=1)
        self.chart.annotate(
            "asks for help above this",
            (1, threshold),
            (0, 3),
            xycoords=("axes fraction", "data"),
            textcoords="offset points",
            ha="right",
            color=ALARM,
            fontsize=9,
        )
        self.chart.set(
            xlim=(0, max(self._times[-1], 1.0)),
            ylim=(math.floor(min(known)) - 0.5, max(known) + 2),
            xlabel="time (s)",
            ylabel="entropy (bits)",
        )
        self.chart.spines[["top", "right"]].set_visible(False)


def save_run(
    path: Path | str, scenario: Scenario, samples: Sequence[Sample], params: Params
) -> None:
    """Writes a picture of the whole trip."""
    picture = RunFigure(scenario, samples, params)
    if last := samples[-1].policy:
        picture.show_policy(last)
    picture.grow_to(len(samples) - 1)
    picture.mark_requests()
    picture.add_legend()
    title = f"From {scenario.pickup} to {scenario.drop_off}: {samples[-1].status}"
    seconds = samples[-1].time - samples[0].time
    picture.map.set_title(f"{title} after {seconds:.0f} s".replace("_", " "), parse_math=False)
    drawing.save(picture.figure, Path(path))
