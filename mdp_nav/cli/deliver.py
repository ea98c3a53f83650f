"""`mdp-nav deliver`: a delivery's stops and its forecast."""

import json
import sys
from argparse import Namespace

from mdp_nav.cli.main import FAILED, SUCCESS
from mdp_nav.delivery import Dispatcher, Itinerary, Kind, Stop, load_building
from mdp_nav.errors import NoRoute
from mdp_nav.params import Params, load_params


def run(args: Namespace) -> int:
    """Plans, draws if asked to, and prints the result."""
    params = load_params(args.params) if args.params else Params()
    dispatcher = Dispatcher(load_building(args.building, params), params)
    try:
        itinerary = dispatcher.plan(args.start, args.goal, battery=args.battery)
    except NoRoute as error:
        if args.json:
            nothing: dict[str, object] = {"stops": [], "eta_s": None, "success_probability": 0.0}
            print(json.dumps({"status": "no_route", "reason": error.reason, **nothing}))
        print(f"mdp-nav: cannot deliver: {error.reason}", file=sys.stderr)
        return FAILED
    summary = (
        f"{args.start} to {args.goal}: {itinerary.length:.1f} m, {itinerary.eta:.0f} s, "
        f"{itinerary.success_probability:.1%} chance of success"
    )
    if args.plot:
        from mdp_nav.cli.deliver_picture import save_legs  # matplotlib is slow to load

        save_legs(args.plot, dispatcher, itinerary, title=summary, start=args.start)
    lines = [summary, *(f"{n:3}. {_as_text(stop)}" for n, stop in enumerate(itinerary.stops, 1))]
    print(json.dumps(_as_json(itinerary)) if args.json else "\n".join(lines))
    return SUCCESS


def _as_json(itinerary: Itinerary) -> dict[str, object]:
    return {
        "status": "ok",
        "stops": [stop.name for stop in itinerary.stops],
        "eta_s": itinerary.eta,
        "success_probability": itinerary.success_probability,
        "length_m": itinerary.length,
        "legs": [
            {
                "to": stop.name,
                "kind": stop.kind.value,
                "floor": stop.spot.floor,
                "length_m": stop.route.length,
                "drive_s": stop.route.eta,
                "stay_s": stop.stay_s,
                "battery": stop.battery,
                "path": stop.route.points.tolist(),
            }
            for stop in itinerary.stops
        ],
    }


def _as_text(stop: Stop) -> str:
    route = stop.route
    line = f"{stop.name} on {stop.spot.floor}: {route.length:.1f} m in {route.eta:.0f} s"
    if stop.battery is not None:
        line += f", battery {stop.battery:.0%}"
    if stop.kind is Kind.LIFT:
        line += f"; lift to {stop.exit.floor}, {stop.stay_s:.0f} s"
    elif stop.kind is Kind.CHARGER:
        line += f"; charge, {stop.stay_s:.0f} s"
    return line
