"""Seeded randomness."""

import math
from random import Random


def stream(seed: int, purpose: str) -> Random:
    """A generator for one purpose, so that adding a sensor changes no other part's noise."""
    return Random(f"{seed} {purpose}")


class Wander:
    """An Ornstein-Uhlenbeck process of unit variance that forgets over `length` metres."""

    def __init__(self, random: Random, *, length: float) -> None:
        self._random = random
        self._length = length
        self._value = random.gauss(0, 1)

    def after(self, metres: float) -> float:
        """Moves on, and returns the new value."""
        kept = math.exp(-metres / self._length)
        self._value = kept * self._value + self._random.gauss(0, math.sqrt(1 - kept * kept))
        return self._value
