"""The user's products by their codes and rarest words, so that an offer meets only a few."""

from __future__ import annotations

from collections import defaultdict
from heapq import nlargest

from autoscrape.comparing.goods import OwnProduct
from autoscrape.comparing.names import Name, stem_of
from autoscrape.comparing.signals import Rarity

_RAREST = 8  # A product is filed under so many of its words.
_MAX_FILED = 60  # A word of more products tells too little, unless it is a product's rarest.
_LOOKED_AT, _CANDIDATES = 8, 4
_LEAST_SHARED = 0.3  # Without a code, two names share this much of the shorter one.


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
        rarity, hits = self._rarity, defaultdict[OwnProduct, float](float)
        codes = name.spellings | {stem_of(code) for code in name.spellings & name.words}
        coded = set[OwnProduct]()
        for key in sorted(self._filed.keys() & (name.words | codes)):
            filed = self._filed[key]
            weight = rarity.of(key) ** 2
            if key in codes and len(filed) <= _LOOKED_AT:
                coded.update(filed)
            for product in filed:
                hits[product] += weight
        total, shares = rarity.total(name.words), {}
        for product in nlargest(_LOOKED_AT, hits, key=hits.__getitem__):
            shared = rarity.total(name.words & self.names[product].words)
            if product in coded or shared > _LEAST_SHARED * min(total, self._totals[product]):
                shares[product] = (hits[product] + shared) / (total + self._totals[product])
        return nlargest(_CANDIDATES, shares, key=shares.__getitem__)
