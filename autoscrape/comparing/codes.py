"""How the model codes in two names relate."""

from __future__ import annotations

import math
from collections.abc import Iterator

from autoscrape.comparing.names import Name, stem_of
from autoscrape.comparing.words import listed

_MARKETS = tuple(listed("marks")["markets"])
_COLOUR_SUFFIXES = listed("colour suffixes")
_MOSTLY = 0.6  # Two codes that begin alike for this share of their length are of one family.


class Codes:
    def __init__(self, one: Name, other: Name) -> None:
        self._spelt = one.spellings & other.spellings
        # Each of these holds the whole of a code, as one of the names writes it.
        self.shared = {s for s in self._spelt if any(c in s for c in (*one.codes, *other.codes))}
        self.differences = set[str]()
        self.unshared = [[*self._unshared(one, other)], [*self._unshared(other, one)]]

    def _unshared(self, name: Name, other: Name) -> Iterator[str]:
        """Yield the codes that the other name lacks, and note those that it nearly has."""
        for code in name.codes:
            if any(code in spelt for spelt in self._spelt):
                continue
            kin = [c for c in other.codes if _are_kin(code, c) and c not in name.spellings]
            start = max(filter(code.startswith, other.spellings), key=len, default="")
            if any(theirs.startswith(code) for theirs in kin):
                continue  # It is judged from the longer code's side.
            if any(not code.startswith(theirs) for theirs in kin):
                self.differences.add("other suffix")
            elif start and len(start) >= len(code) / 2:
                self.shared.add(start)
                if not _is_explained(code.removeprefix(start), other):
                    self.differences.add("longer code")
                continue
            yield code


def _are_kin(one: str, other: str) -> bool:
    start = math.ceil(_MOSTLY * min(len(one), len(other)))
    return stem_of(one) == stem_of(other) or one[:start] == other[:start]


def _is_explained(suffix: str, shorter: Name) -> bool:
    """It names a market, or the very colour that the name with the shorter code gives."""
    colours = shorter.kinds["colour"]
    own = (short for colour in colours for short in _COLOUR_SUFFIXES.get(colour, ()))
    return suffix.endswith(_MARKETS) or suffix in own or suffix in colours
