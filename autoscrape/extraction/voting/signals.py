"""Turning measurements into named signals, which the model gives weights.

A signal that starts with a dot is a word of a class name; with a quote, a word of the text.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress

from autoscrape.extraction.text.normalising import tokens

_MAX_STEPS = 12
_FRACTIONS = (0.1, 0.3, 0.5, 0.7, 0.85, 0.97)


@lru_cache(maxsize=8192)
def scale(name: str, count: int) -> tuple[str, ...]:
    """`name>=1`, `name>=2`, `name>=4` and so on, so that near counts share most weights."""
    steps = count.bit_length()
    return tuple(f"{name}>={2**n}" for n in range(min(steps, _MAX_STEPS))) or (f"{name}=0",)


def share(name: str, fraction: float) -> tuple[str, ...]:
    return _shares(name, bisect_left(_FRACTIONS, fraction))


@lru_cache(maxsize=4096)
def _shares(name: str, steps: int) -> tuple[str, ...]:
    return tuple(f"{name}>{fraction}" for fraction in _FRACTIONS[:steps])


@lru_cache(maxsize=8192)
def offset(name: str, distance: int | None) -> tuple[str, ...]:
    """A distance with its direction."""
    if distance is None:
        return (f"no {name}",)
    return scale(f"after {name}", distance) if distance >= 0 else scale(f"before {name}", -distance)


def nearest(positions: Sequence[int], position: int) -> int | None:
    """How far `position` lies after the nearest of the sorted `positions`."""
    at = bisect_left(positions, position)
    if at == len(positions):
        return position - positions[-1] if at else None
    is_past_middle = at == 0 or positions[at] - position < position - positions[at - 1]
    return position - positions[at if is_past_middle else at - 1]


def words(text: str) -> list[str]:
    return ['"' + token for token in tokens(text) if not token.isdigit()]


def indicators(**conditions: object) -> list[str]:
    """The names of the conditions that hold."""
    return [*compress(conditions, conditions.values())]


def is_lexical(signal: str) -> bool:
    return signal[0] in '."'


@lru_cache(maxsize=256)
def tag_signals(tag: str) -> tuple[str, str]:
    """A voter's tag counts through its tag weight times `tag`, or else by its name."""
    return f"<{tag}>", "tag"
