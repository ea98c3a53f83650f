"""Occupancy grids, their frames and their files."""

from mdp_nav.maps.files import load_map, save_map
from mdp_nav.maps.grid import FREE, MAX_PIXELS, OCCUPIED, UNKNOWN, Frame, Grid

__all__ = ["FREE", "MAX_PIXELS", "OCCUPIED", "UNKNOWN", "Frame", "Grid", "load_map", "save_map"]
