"""`mdp-nav plan`: one route and its forecast."""

import json
import sys
from argparse import Namespace
from pathlib import Path

import numpy as np

from mdp_nav.cli.main import FAILED, SUCCESS
from mdp_nav.errors import NoRoute
from mdp_nav.maps import load_map
from mdp_nav.params import Params, load_params
from mdp_nav.planning import Planner, Policy, Route, export_mdp


def run(args: Namespace) -> int:
    """Plans, writes the files that were asked for, and prints the result."""
    params = load_params(args.params) if args.params else Params()
    planner = Planner(load_map(args.map), params)
    try:
        policy = planner.solve(args.goal)
        route = policy.route(args.start)
    except NoRoute as error:
        if args.json:
            nothing = {"path": (), "length_m": None, "eta_s": None, "success_probability": 0.0}
            print(json.dumps({"status": "no_route", "reason": error.reason, **nothing}))
        print(f"mdp-nav: no route: {error.reason}", file=sys.stderr)
        return FAILED
    if args.export:
        with open(args.export, "wb") as file:
            np.savez(file, **export_mdp(policy))  # type: ignore[arg-type]
    if args.plot:
        _plot(policy, route, args.plot)
    print(json.dumps(_as_json(policy, route)) if args.json else _as_text(policy, route, params))
    return SUCCESS


def _as_json(policy: Policy, route: Route) -> dict[str, object]:
    return {
        "status": "ok",
        "path": route.points.tolist(),
        "headings": route.headings.tolist(),
        "length_m": route.length,
        "eta_s": route.eta,
        "success_probability": route.success_probability,
        "goal_moved_m": policy.goal_moved,
    }


def _summary(route: Route) -> str:
    chance = f"{route.success_probability:.1%} chance of success"
    return f"{route.length:.1f} m, {route.eta:.0f} s, {chance}"


def _as_text(policy: Policy, route: Route, params: Params) -> str:
    lines = [f"Route: {_summary(route)}"]
    if policy.goal_moved:
        x, y = policy.goal
        lines.append(f"The goal was moved {policy.goal_moved:.2f} m to ({x:.2f}, {y:.2f}) to fit.")
    if route.success_probability < params.risk.min_success:
        lines.append("That is below risk.min_success: the robot would ask for help instead.")
    return "\n".join(lines)


def _plot(policy: Policy, route: Route, path: Path) -> None:
    from mdp_nav.cli import drawing  # matplotlib takes longer to load than a plan takes

    low, high = drawing.bounds(policy.floor)
    width, height = (9.5 * (high - low) / (high - low).max()).clip(min=(5.0, 2.5))
    figure = drawing.new_figure(width + 1.6, height + 1.2)
    axes = figure.add_subplot()
    axes.set_title(_summary(route), pad=28)
    heat = drawing.draw_values(axes, policy)
    drawing.draw_arrows(axes, policy)
    drawing.draw_route(axes, route)
    drawing.draw_floor(axes, policy.floor)
    figure.colorbar(heat, label="expected cost to the goal (s)", shrink=0.8, extend="max")
    axes.legend(
        loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False, borderaxespad=0
    )
    drawing.save(figure, path)
