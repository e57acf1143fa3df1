"""Which of the user's products an offer is: by GTIN, then by brand and MPN, then by name."""

from __future__ import annotations

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from autoscrape.catalogue.identifiers import as_gtin
from autoscrape.comparing.goods import Offer, OwnProduct
from autoscrape.comparing.index import Index
from autoscrape.comparing.names import Name
from autoscrape.comparing.signals import Pair, Rarity, has_other_pack
from autoscrape.extraction.text.normalising import squash

WEIGHTS = Path(__file__).with_name("weights.json")
SURE, MAYBE = 0.6, 0.02  # A product needs these shares of an offer's election.
_SHORTEST_MPN = 3


class Match(NamedTuple):
    product: OwnProduct
    offer: Offer
    is_sure: bool
    matched_by: str
    score: float = math.inf
    doubt: str = ""  # It says why the match is not sure, where something speaks against it.


class Candidate(NamedTuple):
    product: OwnProduct
    signals: dict[str, float]
    differences: list[str]


class Matcher:
    def __init__(self, rarity: Rarity, weights: Mapping[str, float] | None = None) -> None:
        self._rarity, self._index = rarity, Index(rarity)
        self._weights = weights or json.loads(WEIGHTS.read_bytes())
        self._by_gtin: dict[str, list[OwnProduct]] = defaultdict(list)
        self._by_mpn: dict[str, list[OwnProduct]] = defaultdict(list)

    def add(self, product: OwnProduct) -> None:
        self._index.add(product, Name(product.description))
        if gtin := as_gtin(product.gtin):
            self._by_gtin[gtin].append(product)
        if len(mpn := squash(product.mpn)) >= _SHORTEST_MPN:
            self._by_mpn[mpn].append(product)

    def matches(self, offer: Offer) -> list[Match]:
        name = Name(offer.description)
        found = [*self._by_code(offer, name)] if offer.gtin or offer.mpn else []
        if any(match.is_sure for match in found):
            return found
        doubted = {match.product for match in found}
        return [*found, *(m for m in self._by_name(offer, name) if m.product not in doubted)]

    def _by_code(self, offer: Offer, name: Name) -> Iterator[Match]:
        """A multipack may share its code with the single piece, and a model's colours their MPN."""
        same_gtin = self._by_gtin.get(as_gtin(offer.gtin), []) if offer.gtin else []
        for product in same_gtin:
            is_other = product.name and has_other_pack(self._index.names[product], name)
            yield Match(product, offer, not is_other, "gtin", doubt="other pack" * bool(is_other))
        for product in self._by_mpn.get(squash(offer.mpn), ()) if not same_gtin else ():
            own = self._index.names[product]
            if _share_a_brand(product, own, offer, name):
                found = Pair(own, name, self._rarity).differences
                doubts = [*(d for d in found if product.name), *_other_gtin(product, offer)]
                yield Match(product, offer, not doubts, "mpn", doubt=", ".join(doubts))

    def candidates(self, offer: Offer, name: Name) -> Iterator[Candidate]:
        for product in self._index.candidates(name):
            pair = Pair(self._index.names[product], name, self._rarity)
            signals = pair.signals() | _price_signals(product, offer)
            doubts = [*pair.differences, *_other_gtin(product, offer)]
            if (
                product.brand
                and offer.brand
                and not _share_a_brand(product, self._index.names[product], offer, name)
            ):
                doubts.append("other brand")
            yield Candidate(product, signals, doubts)

    def _by_name(self, offer: Offer, name: Name) -> Iterator[Match]:
        """The candidates stand against each other, and against abstention."""
        candidates, weights = [*self.candidates(offer, name)], self._weights
        scores = [sum(weights.get(s, 0) * v for s, v in c.signals.items()) for c in candidates]
        # A product that the catalogue lists twice must not stand against itself.
        odds = {
            self._index.names[c.product].squashed: math.exp(s)
            for c, s in zip(candidates, scores, strict=True)
        }
        total = 1 + sum(odds.values())
        for (product, _, doubts), score in zip(candidates, scores, strict=True):
            if (share := math.exp(score) / total) >= (SURE if "other GTIN" in doubts else MAYBE):
                is_sure = share >= SURE and not doubts
                yield Match(product, offer, is_sure, "name", score, ", ".join(sorted({*doubts})))


def _share_a_brand(product: OwnProduct, own: Name, offer: Offer, offered: Name) -> bool:
    """Where one side has no brand of its own, its name must show the other's."""
    ours, theirs = (Name(brand).pieces[:1] for brand in (product.brand, offer.brand))
    return any(map(offered.shows, ours)) or any(map(own.shows, theirs))


def _other_gtin(product: OwnProduct, offer: Offer) -> list[str]:
    gtins = {as_gtin(product.gtin), as_gtin(offer.gtin)} - {""}
    return ["other GTIN"] if len(gtins) == 2 else []


def _price_signals(product: OwnProduct, offer: Offer) -> dict[str, float]:
    """Only a gross difference counts, since a lower price is the very thing that is sought."""
    if not (product.price and offer.price and offer.currency in (product.currency, "")):
        return {}
    return {"far other price": not 0.4 < offer.price / product.price < 2.5}
