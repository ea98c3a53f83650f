"""Draws a delivery's legs, one panel for each floor that it crosses."""

import math
from pathlib import Path

from matplotlib.axes import Axes

from mdp_nav.cli import drawing
from mdp_nav.delivery import Dispatcher, Itinerary, Kind

_MARKERS = {Kind.LIFT: "s", Kind.CHARGER: "P", Kind.PLACE: "*"}
_COLOURS = ("orangered", "tab:green", "tab:purple", "tab:brown", "deeppink")


def save_legs(
    path: Path, dispatcher: Dispatcher, itinerary: Itinerary, *, title: str, start: str
) -> None:
    """Writes the picture, in the format that the path's suffix names."""
    names = list(dict.fromkeys(stop.spot.floor for stop in itinerary.stops))
    floors = [dispatcher.legs.planner(name).floor for name in names]
    extents = [high - low for low, high in map(drawing.bounds, floors)]
    aspect = min(max(0.25, *(height / width for width, height in extents)), 1.5)
    columns = math.ceil(math.sqrt(len(names) * aspect / 1.5))
    rows = math.ceil(len(names) / columns)
    width = 9 / math.sqrt(max(rows * columns / 2, 1))
    figure = drawing.new_figure(columns * width, rows * (width * aspect + 0.6) + 0.5)
    figure.suptitle(title, parse_math=False)
    panels = {name: figure.add_subplot(rows, columns, n) for n, name in enumerate(names, 1)}

    first = itinerary.stops[0]
    _mark(panels[first.spot.floor], first.route.points[0].tolist(), start, "o", "white", below=True)
    for index, stop in enumerate(itinerary.stops):
        axes, colour = panels[stop.spot.floor], _COLOURS[index % len(_COLOURS)]
        axes.plot(*stop.route.points.T, color=colour, linewidth=2.2)
        label = f"{index + 1}. {stop.name}"
        if stop.kind is Kind.LIFT:
            _mark(panels[stop.exit.floor], list(stop.exit.xy), label, "s", "white", below=True)
            label += f", to {stop.exit.floor}"
        elif stop.kind is Kind.CHARGER:
            label += ", charge"
        _mark(axes, list(stop.spot.xy), label, _MARKERS[stop.kind], colour, below=False)
    for name, floor in zip(names, floors, strict=True):
        drawing.draw_floor(panels[name], floor)
        panels[name].set_title(name, parse_math=False)
    drawing.save(figure, path)


def _mark(axes: Axes, xy: list[float], text: str, marker: str, colour: str, *, below: bool) -> None:
    size = 17 if marker == "*" else 10
    axes.plot(*xy, marker=marker, color=colour, markersize=size, markeredgecolor="black", zorder=4)
    axes.annotate(
        text,
        (xy[0], xy[1]),
        xytext=(0, -21 if below else 13),
        textcoords="offset points",
        horizontalalignment="center",
        bbox={"boxstyle": "round,pad=0.2", "facecolor": "white", "alpha": 0.9, "linewidth": 0},
        parse_math=False,
    )
