"""Draws a replay: each check over time against its threshold, with the requests shaded."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from mdp_nav.cli import drawing
from mdp_nav.params import Params

_LABELLED = 20  # more requests than this leave no room for their names


def save_replay(
    path: Path,
    title: str,
    scores: Sequence[tuple[float, Mapping[str, float]]],
    requests: Sequence[tuple[float, float, str]],
    params: Params,
    *,
    start: float,
) -> None:
    """`scores` are by time: entropy in bits, the others as shares of their thresholds.

    Each request is a start, an end and a cause. Times are drawn as seconds after `start`.
    """
    limits = params.help
    panels = (
        ("entropy", "entropy (bits)", "entropy_threshold", 1.0),
        ("jump", "jump (m)", "jump_distance", limits.jump_distance),
        ("scan", "scan mismatch", "scan_mismatch", limits.scan_mismatch),
        ("silence", "without a pose (m)", "silent_distance", limits.silent_distance),
    )
    figure = drawing.new_figure(11, 8)
    figure.suptitle(title, parse_math=False)
    rows = figure.subplots(len(panels), sharex=True)
    times = np.array([time for time, _ in scores]) - start
    for axes, (score, label, name, scale) in zip(rows, panels, strict=True):
        threshold = getattr(limits, name)
        axes.plot(times, [scale * values[score] for _, values in scores], linewidth=1)
        axes.axhline(
            threshold, color="firebrick", linestyle="--", label=f"help.{name} = {threshold:g}"
        )
        for begin, end, _ in requests:
            axes.axvspan(begin - start, end - start, color="orange", alpha=0.3)
        top = max(axes.get_ylim()[1], threshold)
        axes.set(ylabel=label, ylim=(-0.03 * top, 1.3 * top))
        axes.legend(loc="upper left", frameon=False)
    for begin, _, cause in requests if len(requests) <= _LABELLED else ():
        place = (begin - start, 1.02)
        rows[0].text(
            *place, cause, rotation=25, fontsize=8, transform=rows[0].get_xaxis_transform()
        )
    rows[-1].set_xlabel("seconds from the start of the bag; help requests are shaded")
    drawing.save(figure, path)
