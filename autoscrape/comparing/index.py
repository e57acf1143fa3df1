"""The user's products by their codes and rarest words, so that an offer meets only a few."""

from __future__ import annotations

from collections import defaultdict
from heapq import nlargest

from autoscrape.comparing.goods import OwnProduct
from autoscrape.comparing.names import Name, stem_of
from autoscrape.comparing.signals import Rarity

_RAREST = 8  # A product is filed under so many of its words.
_MAX_FILED = 60  # A word of more products tells too little, unless it is a product's rarest.
_LOOKED_AT, _CANDIDATES = 6, 4
_LEAST_SHARED = 0.35  # Without a code, two names share this much of the shorter one.


class Index:
    def __init__(self, rarity: Rarity) -> None:
        self._rarity = rarity
        self.names: dict[OwnProduct, Name] = {}
        self._totals: dict[OwnProduct, float] = {}
        self._filed: dict[str, list[OwnProduct]] = defaultdict(list)

    def add(self, product: OwnProduct, name: Name) -> None:
        self.names[product], self._totals[product] = name, self._rarity.total(name.words)
        words = nlargest(_RAREST, sorted(name.words), key=self._rarity.of)
        for key in {*words, *name.spellings, *map(stem_of, name.codes)}:
            if len(self._filed[key]) < _MAX_FILED or key in words[:1]:
                self._filed[key].append(product)

    def candidates(self, name: Name) -> list[OwnProduct]:
        rarity, (hits, coded) = self._rarity, self._hits(name)
        total, shares = rarity.total(name.words), {}
        for product in sorted(hits, key=hits.__getitem__, reverse=True)[:_LOOKED_AT]:
            shared, own_total = (
                rarity.total(name.words & self.names[product].words),
                self._totals[product],
            )
            if product in coded or shared > _LEAST_SHARED * min(total, own_total):
                shares[product] = (hits[product] + shared) / (total + own_total)
        return sorted(shares, key=shares.__getitem__, reverse=True)[:_CANDIDATES]

    def _hits(self, name: Name) -> tuple[dict[OwnProduct, float], set[OwnProduct]]:
        """Return how much each product shares, and those that share a code with letters in it."""
        codes = name.spellings | {stem_of(code) for code in name.spellings & name.words}
        keys = self._filed.keys() & (name.words | codes)
        hits, coded, looked_at = defaultdict[OwnProduct, float](float), set(), 0
        for size, key in sorted((len(self._filed[key]), key) for key in keys):
            if hits and (looked_at := looked_at + size) > _MAX_FILED:
                break  # The commonest keys tell too little for their cost.
            weight = self._rarity.of(key) ** 2
            for product in self._filed[key]:
                hits[product] += weight
            if key in codes and not key.isdecimal():
                coded.update(self._filed[key])
        return hits, coded
