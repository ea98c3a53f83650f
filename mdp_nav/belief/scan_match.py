"""Judges one scan against the map, at a reported pose and at the poses around it."""

import cmath
import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdp_nav.belief import scan_kernel
from mdp_nav.belief.histogram import Floats
from mdp_nav.belief.space import Mask, any_in_blocks
from mdp_nav.belief.track import Track
from mdp_nav.inputs import Pose, Scan
from mdp_nav.maps import Frame
from mdp_nav.planning import Floor

_SQUARE = 0.1  # m
_ON_WALL, _BY_WALL, _NEAR_WALL = 8, 6, 2  # the field, 0, 1 and 2 squares from a wall's face
_MAX_BEAMS = 180
_MAX_RANGE = 30.0  # m
_SHORTEST, _FARTHEST = 0.8, 8.0  # m; a beam weighs by its length, between these
_WEIGHT_STEPS = 40  # times _MAX_BEAMS and _ON_WALL, this fits the kernel's 16 bits
_LEAST_SLACK, _MOST_SLACK, _SEARCH = 0.55, 1.6, 1.5  # m
_LEAST_TURN, _MOST_TURN, _TURN_STEP = 0.12, 0.6, 0.03  # rad
_LITTLE_WALL = 1.0  # m; added to the wall in view, so that a few beams prove nothing
_SLID, _CLEARLY_SLID = 0.4, 0.7  # m against odometry; less is the usual error of either
_CLEAR_GAIN = 0.1
# The weights of `Verdict.mismatch`, tuned with `benchmarks.lost --tuning`.
_THROUGH, _GAIN, _PINNED, _STRAY, _BACKED = 3.2, 0.3, 0.9, 0.1, 0.2


class Verdict(NamedTuple):
    """Metres of wall that the beams end on and pass through, here and at the best pose elsewhere.

    "Here" is the best pose within the reported one's own uncertainty.
    """

    matched: float
    pierced: float
    matched_elsewhere: float
    pierced_elsewhere: float
    scanned: float  # all that the beams end on, people included
    stray: float  # from the reported pose to "here", as a share of its uncertainty
    slid: float  # m by which odometry, too, puts the robot towards the pose elsewhere

    @property
    def fit(self) -> float:
        """Metres of wall that speak for this pose, less those that speak against it."""
        return self.matched - self.pierced

    @property
    def through(self) -> float:
        """The share of the wall in view that the beams pass through."""
        return self.pierced / (self.matched + self.pierced + _LITTLE_WALL)

    @property
    def gain(self) -> float:
        """How much better the scan fits elsewhere, as a share of the wall in view."""
        in_view = self.matched_elsewhere + self.pierced_elsewhere + _LITTLE_WALL
        return (self.matched_elsewhere - self.pierced_elsewhere - self.fit) / in_view

    @property
    def mismatch(self) -> float:
        """All that speaks against the pose: beams through walls, and a better fit nearby.

        An open door lets beams through too, but the rest of that scan is on the map. A slide
        along a corridor lets few through, but then another pose explains most of the scan.
        People cause neither. Moved furniture can pass for a slide, so a slight gain counts for
        much only where odometry backs it.
        """
        scanned, gain = self.scanned + _LITTLE_WALL, self.gain
        doubt = _THROUGH * self.through * (1 - self.matched / scanned) + _STRAY * self.stray**2
        if gain < 0:
            return doubt + _PINNED * gain
        credit = min((self.matched_elsewhere / scanned) ** 4 + 12 * self.through, 1.0)
        backing = min(max((self.slid - _SLID) / (_CLEARLY_SLID - _SLID), 0.0), 1.0)
        return doubt + _GAIN * credit * gain + _BACKED * backing * min(gain / _CLEAR_GAIN, 1.0)


@dataclass(frozen=True, eq=False)
class ScanMap:
    """`field` is high on the faces of walls, and `solid` is 2 on walls and 1 in unknown space."""

    frame: Frame
    field: NDArray[np.uint8]
    solid: NDArray[np.uint8]

    @classmethod
    def of(cls, floor: Floor, walls: Mask) -> "ScanMap":
        """From a floor and its `walls()`."""
        grid = floor.grid
        side = max(round(_SQUARE / grid.resolution), 1)
        solid = any_in_blocks(grid.data >= floor.params.occupied_threshold, side)
        closed = any_in_blocks(walls, side)
        faces = closed & _grown(any_in_blocks(~walls, side))
        # Unknown space may be open floor that the mapper never saw, so a beam may enter it.
        # But where few faces are occupied, the map stores its walls as unknown.
        if np.count_nonzero(faces & _grown(solid)) < 0.2 * np.count_nonzero(faces):
            solid = closed
        beside = _grown(faces)
        field = _grown(beside) * np.uint8(_NEAR_WALL)
        field[beside], field[faces] = _BY_WALL, _ON_WALL
        frame = Frame(grid.resolution * side, grid.origin, (field.shape[0], field.shape[1]))
        return cls(frame, field, solid.view(np.uint8) + (solid | closed))

    def judge(self, scan: Scan, mount: Pose, track: Track, slide: complex = 0j) -> Verdict | None:
        """None if the scan holds no range, or the track is too vague to lay it on the map.

        `slide` is how far the pose has lately moved beyond what odometry says (m, map frame).
        """
        slack = max(3 * track.sigma, _LEAST_SLACK)
        ends, angle = _beam_ends(scan)
        if not len(ends) or slack > 2 * _MOST_SLACK or track.yaw_variance > _MOST_TURN**2:
            return None
        size, lidar = self.frame.resolution, track.pose.then(mount)
        lengths = np.minimum(np.hypot(*ends.T), _FARTHEST)
        weights = np.ceil(lengths * (_WEIGHT_STEPS / _FARTHEST)).astype(np.uint16)
        ends /= size
        u, v = self.frame.to_raster(lidar.xy).tolist()
        yaw = lidar.yaw - self.frame.origin[2]
        turn = min(max(3 * math.sqrt(track.yaw_variance), _LEAST_TURN), _MOST_TURN)
        yaws = yaw + _TURN_STEP * np.arange(-round(turn / _TURN_STEP), round(turn / _TURN_STEP) + 1)
        slack = min(slack, _MOST_SLACK)
        half = math.ceil(max(_SEARCH, slack + 0.4) / size)
        here, elsewhere = _regions(half, round(2 * slack / size))
        best, which = np.zeros(here.shape, np.uint16), np.zeros(here.shape, np.uint8)
        scan_kernel.correlate(self.field, ends, weights, u, v, yaws, best, which)

        def tally(u: float, v: float, yaw: float) -> tuple[float, float]:
            matched, pierced = scan_kernel.tally(
                self.field,
                self.solid,
                ends,
                u,
                v,
                yaw,
                _BY_WALL,
                _SHORTEST / size,
                _FARTHEST / size,
            )
            return matched * size * angle, pierced * size * angle

        def best_in(region: Mask) -> tuple[tuple[float, float], complex]:
            """The tally at the region's best pose, and the shift to it in metres."""
            row, column = divmod(int(((best + 1) * region).argmax()), len(best))
            walls = tally(u + column - half, v + row - half, yaws[which[row, column]])
            return walls, complex(column - half, row - half) * size

        (near, stray), (far, shift) = best_in(here), best_in(elsewhere)
        slid = -(slide * cmath.rect(1, -cmath.phase(shift) - self.frame.origin[2])).real
        rest = (*far, float(lengths.sum()) * angle)
        # The search can only excuse a pose. Among people alone, it would push beams into walls.
        return min(
            Verdict(*tally(u, v, yaw), *rest, 0.0, slid),
            Verdict(*near, *rest, min(abs(stray) / slack, 1.0), slid),
            key=lambda verdict: verdict.mismatch,
        )


def _beam_ends(scan: Scan) -> tuple[Floats, float]:
    """Where some of the valid beams end (m, in the lidar's frame), and the angle between them."""
    stride = math.ceil(len(scan.ranges) / _MAX_BEAMS)
    ranges = np.asarray(scan.ranges[::stride], np.float64)
    # Many drivers report "nothing there" as range_max, or as just under it.
    valid = (ranges > max(scan.range_min, 0.0)) & (ranges < min(0.99 * scan.range_max, _MAX_RANGE))
    angles = scan.angle_min + scan.angle_increment * stride * valid.nonzero()[0]
    ends = ranges[valid] * np.exp(1j * angles)
    return ends.view(np.float64).reshape(-1, 2), min(abs(scan.angle_increment) * stride, 0.2)


@lru_cache(maxsize=64)
def _regions(half: int, diameter: int) -> tuple[Mask, Mask]:
    """The shifts (in squares) that count as here, and those that are clearly elsewhere."""
    distance = np.hypot(*np.ogrid[-half : half + 1, -half : half + 1])
    return distance <= diameter / 2, distance >= diameter / 2 + 2


def _grown(squares: Mask) -> Mask:
    tall = squares.copy()
    tall[1:] |= squares[:-1]
    tall[:-1] |= squares[1:]
    grown = tall.copy()
    grown[:, 1:] |= tall[:, :-1]
    grown[:, :-1] |= tall[:, 1:]
    return grown
