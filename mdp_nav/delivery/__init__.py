"""Whole deliveries: named places, floors and lifts, and the battery."""

from mdp_nav.delivery.building import Building, Spot
from mdp_nav.delivery.building_file import load_building
from mdp_nav.delivery.dispatcher import Dispatcher
from mdp_nav.delivery.itinerary import Itinerary, Kind, Stop

__all__ = ["Building", "Dispatcher", "Itinerary", "Kind", "Spot", "Stop", "load_building"]
