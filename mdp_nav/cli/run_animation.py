"""A simulated trip as a GIF: the values spread from the goal, and then the robot drives."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import BinaryIO

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.patches import Circle, Patch
from PIL import Image
from tqdm import tqdm

from mdp_nav.cli import drawing
from mdp_nav.cli.run_picture import ALARM, TRACK, RunFigure
from mdp_nav.decision import Status
from mdp_nav.params import Params
from mdp_nav.sim.scenarios import Scenario
from mdp_nav.sim.trace import Sample

_SPREAD_FRAMES, _TRIP_FRAMES = 24, 150
_FRAME_MS, _LAST_FRAME_MS = 80, 2500
_DPI = 90
_BELIEF = (214, 0, 160)


class _Animation:
    """Draws the scenery once for each policy, and only the moving parts for each frame."""

    def __init__(self, scenario: Scenario, samples: Sequence[Sample], params: Params) -> None:
        self._picture = picture = RunFigure(scenario, samples, params)
        self._cells = picture.floor.cells
        self._canvas = FigureCanvasAgg(picture.figure)
        self._title = picture.map.set_title("Values\n", fontsize=11, parse_math=False)
        self._belief = drawing.draw_raster(picture.map, self._cells, np.zeros((1, 1, 4)))
        self._belief.set_interpolation("nearest")
        (self._route,) = picture.map.plot([], [], "--", color=TRACK, linewidth=1, label="route")
        self._body = Circle(scenario.start.xy, params.robot_radius, fill=False, linewidth=1.8)
        picture.map.add_patch(self._body)
        (self._nose,) = picture.map.plot([], [], color="black", linewidth=1.5)
        picture.add_legend(self._route, Patch(color=tuple(np.divide(_BELIEF, 255)), label="belief"))
        picture.figure.set_dpi(_DPI)
        self._canvas.draw()
        picture.figure.set_layout_engine("none")

    def spread(self) -> Iterator[Image.Image]:
        """The cells light up in order of value, which is the order of the solver's wavefront."""
        heat, policy = self._picture.heat, self._picture.policy
        if heat is None or policy is None:
            return
        values = np.ma.masked_invalid(policy.values)
        for level in np.linspace(0, heat.get_clim()[1], _SPREAD_FRAMES):
            heat.set_data(np.ma.masked_greater(values, level))
            self._title.set_text(f"Solving: values spread from the goal\n{level:.0f} s away")
            self._canvas.draw()
            yield self._snapshot()
        heat.set_data(values)

    def trip(self, indices: Sequence[int]) -> Iterator[Image.Image]:
        """One frame for each of these samples."""
        picture, policy, scenery = self._picture, None, None
        moving = (self._belief, self._route, picture.track, picture.curve)
        moving += (self._body, self._nose, self._title)  # type: ignore[assignment]
        for artist in moving:
            artist.set_animated(True)
        for index in indices:
            sample = picture.samples[index]
            if scenery is None or (sample.policy and sample.policy is not policy):
                policy = sample.policy or picture.policy
                picture.show_policy(policy)
                self._canvas.draw()
                scenery = self._canvas.copy_from_bbox(picture.figure.bbox)
            self._canvas.restore_region(scenery)
            picture.grow_to(index)
            self._show(sample)
            for artist in moving:
                picture.figure.draw_artist(artist)
            yield self._snapshot()

    def _show(self, sample: Sample) -> None:
        pose, radius = sample.truth, self._body.get_radius()
        colour = ALARM if sample.status == Status.REQUEST_HELP.value else "black"
        self._body.set_center(pose.xy)
        tip = pose.x + radius * math.cos(pose.yaw), pose.y + radius * math.sin(pose.yaw)
        self._nose.set_data(*zip(pose.xy, tip, strict=True))
        self._route.set_data(*(np.empty((2, 0)) if sample.route is None else sample.route.T))
        image = np.full((*self._cells.shape, 4), (*_BELIEF, 0), np.uint8)
        if sample.belief is not None:
            share = sample.belief[:, 2] / sample.belief[:, 2].max()
            image[(*self._cells.index(sample.belief[:, :2]), 3)] = 220 * np.sqrt(share)
        self._belief.set_data(image)
        heading = f"{sample.time:.0f} s: {sample.status.replace('_', ' ')}"
        self._title.set(text=f"{heading}\n{textwrap.shorten(sample.reason, 100)}", color=colour)

    def _snapshot(self) -> Image.Image:
        return Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB")


def _palette(frames: list[Image.Image]) -> Image.Image:
    """One palette for all frames, which keeps still parts from flickering and compresses well."""
    pixels = Image.fromarray(np.vstack([np.asarray(frame)[::2, ::2] for frame in frames]))
    # The first method serves the large gradients, and the second the few pixels of the belief.
    methods = (Image.Quantize.MEDIANCUT, Image.Quantize.MAXCOVERAGE)
    halves = [np.asarray(pixels.quantize(127, method).convert("RGB")) for method in methods]
    return Image.fromarray(np.vstack(halves)).quantize(255)


def save_gif(file: BinaryIO, scenario: Scenario, samples: Sequence[Sample], params: Params) -> None:
    """Writes the animation. A long trip is sped up, so the file's size is bounded."""
    animation = _Animation(scenario, samples, params)
    indices = np.unique(np.linspace(0, len(samples) - 1, _TRIP_FRAMES).round().astype(int))
    drawn = chain(animation.spread(), animation.trip(indices.tolist()))
    total = _SPREAD_FRAMES + len(indices)
    frames = list(tqdm(drawn, "drawing", total, leave=False, unit="frame", disable=None))
    palette = _palette(frames[:: len(frames) // 12 + 1])
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [_FRAME_MS] * len(rest) + [_LAST_FRAME_MS]
    first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
