"""`mdp-nav simulate`: deliveries by a simulated robot, steered by the real Navigator."""

import json
import sys
from argparse import Namespace
from typing import Any

from tqdm import tqdm

from mdp_nav.cli.main import FAILED, SUCCESS
from mdp_nav.errors import InvalidInput
from mdp_nav.params import Params, load_params
from mdp_nav.sim.mission import Report, run_scenario
from mdp_nav.sim.scenarios import SCENARIOS, Scenario, scenario
from mdp_nav.sim.trace import Outcome

MAX_RUNS = 100_000


def run(args: Namespace) -> int:
    """Runs the deliveries, animates the first if asked, and prints the results."""
    if args.scenario == "list":
        summaries = {name: make.__doc__ for name, make in SCENARIOS.items()}
        lines = (f"{name:8} {summary}" for name, summary in summaries.items())
        print(json.dumps({"scenarios": summaries}) if args.json else "\n".join(lines))
        return SUCCESS
    if not 1 <= args.runs <= MAX_RUNS:
        raise InvalidInput(f"--runs must be between 1 and {MAX_RUNS:,}, not {args.runs}")
    params = load_params(args.params) if args.params else Params()
    runs = []
    seeds = range(args.seed, args.seed + args.runs)
    for seed in tqdm(seeds, args.scenario, leave=False, unit="run", disable=None, delay=1):
        setting, animated = scenario(args.scenario, seed=seed), args.gif and seed == args.seed
        report = run_scenario(setting, params, record=bool(animated))
        runs.append(_as_json(setting, report))
        if animated:
            from mdp_nav.cli.run_animation import save_gif  # matplotlib is slow to load

            with open(args.gif, "wb") as file:
                save_gif(file, setting, report.samples, params)
    failed = [run for run in runs if run["outcome"] != Outcome.ARRIVED.value]
    summary = {
        "scenario": args.scenario,
        "status": "failed" if failed else "ok",
        "runs": len(runs),
        "arrived": len(runs) - len(failed),
        "falls": sum(run["outcome"] == Outcome.FELL.value for run in runs),
        "collisions": sum(run["collisions"] for run in runs),
        "help_requests": sum(len(run["help_requests"]) for run in runs),
        "deliveries": runs,
    }
    print(json.dumps(summary) if args.json else _as_text(summary))
    if failed:
        why = ": ".join(filter(None, (failed[0]["outcome"], failed[0]["reason"])))
        print(f"mdp-nav: the delivery with seed {failed[0]['seed']} failed: {why}", file=sys.stderr)
    return FAILED if failed else SUCCESS


def _as_json(setting: Scenario, report: Report) -> dict[str, Any]:
    trip, forecast = report.trip, report.forecast
    return {
        "seed": setting.seed,
        "from": setting.pickup,
        "to": setting.drop_off,
        "outcome": trip.outcome.value,
        "reason": report.reason,
        "time_s": round(trip.seconds, 1),
        "length_m": trip.metres,
        "collisions": trip.collisions,
        "eta_s": forecast.eta if forecast else None,
        "success_probability": forecast.success_probability if forecast else None,
        "help_requests": [
            {"start_s": round(asked.since, 1), "cause": asked.cause.value, "reason": asked.reason}
            for asked in report.requests
        ],
    }


def _as_text(summary: dict[str, Any]) -> str:
    lines = []
    for run in summary["deliveries"]:
        forecast = "" if run["eta_s"] is None else f" (forecast {run['eta_s']:.0f} s)"
        lines.append(
            f"seed {run['seed']}: {run['from']} to {run['to']}: {run['outcome']} "
            f"after {run['length_m']:.1f} m and {run['time_s']:.0f} s{forecast}"
        )
        for asked in run["help_requests"]:
            lines.append(f"  asked for help at {asked['start_s']:.0f} s: {asked['reason']}")
    totals = (
        "{arrived} of {runs} arrived; "
        "falls: {falls}, collisions: {collisions}, requests for help: {help_requests}"
    )
    return "\n".join([*lines, totals.format_map(summary)])
