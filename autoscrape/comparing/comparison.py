"""Each product's price beside its offers: the gaps, the ranks, and what cannot be compared."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

from autoscrape.comparing.catalogue import Catalogue
from autoscrape.comparing.decisions import ANSWER, KEY, Decision, by_offer
from autoscrape.comparing.goods import Offer, OwnProduct
from autoscrape.comparing.matcher import Match
from autoscrape.comparing.matching import SAMPLE, group, match_all
from autoscrape.comparing.names import Name
from autoscrape.tables.headings import names_beside

_OF_THE_OFFER = "site url name variant price currency availability condition scraped_at".split()
COLUMNS = ("match", "matched_by", *_OF_THE_OFFER, "gap", "rank", "caveat")
_STALE = timedelta(days=3)  # An offer is stale when the newest one is so much younger.
_CENT = Decimal("0.01")


class Rival(NamedTuple):
    match: Match
    price: Decimal | None  # It is in the product's currency.
    caveats: list[str]  # These keep it from a rank.
    rank: int | None = None


@dataclass
class Standing:
    product: OwnProduct
    rivals: list[Rival]  # The ranked ones come first, from the cheapest.

    @property
    def cheapest(self) -> Rival | None:
        return next((rival for rival in self.rivals if rival.rank), None)

    @property
    def waiting(self) -> int:
        return sum(not rival.match.is_sure for rival in self.rivals)

    def gap(self, rival: Rival | None) -> Decimal | None:
        own = self.product.price
        return rival.price - own if rival and rival.price and own else None

    def percent(self, rival: Rival | None) -> float | None:
        gap, own = self.gap(rival), self.product.price
        return float(round(100 * gap / own, 1)) if gap is not None and own else None

    @property
    def position(self) -> tuple[int, int] | None:
        """Return the user's place among the shops, and their number with the user's own."""
        ranked = [rival for rival in self.rivals if rival.rank]
        if not (ranked and self.product.price):
            return None
        cheaper = {rival.match.offer.site for rival in ranked if (self.gap(rival) or 0) < 0}
        return len(cheaper) + 1, len({rival.match.offer.site for rival in ranked}) + 1


@dataclass
class Comparison:
    catalogue: Catalogue | None  # Without one, the products that several shops sell are grouped.
    decisions: list[Decision]
    rates: Mapping[str, Decimal]
    standings: list[Standing] = field(default_factory=list)
    sites: Counter[str] = field(default_factory=Counter)  # Each has so many offers.
    newest: str = ""
    unconverted: set[str] = field(default_factory=set)  # These currencies had no rate.

    def run(self, offers: Iterable[Offer]) -> None:
        currencies, decided = Counter[str](), by_offer(self.decisions)
        offers = self._noted(offers, currencies)
        if self.catalogue:
            sample = [*islice(offers, SAMPLE)]
            self.catalogue.settle_currencies([code for code, _ in currencies.most_common()])
            found = match_all(self.catalogue.products, chain(sample, offers), decided)
            self.catalogue.settle_currencies([code for code, _ in currencies.most_common()])
        else:
            found = group(offers, decided)
            for product in found:
                product.currency = next((code for code, _ in currencies.most_common(1)), None)
        self.standings = [self._standing(product, matches) for product, matches in found.items()]

    def _noted(self, offers: Iterable[Offer], currencies: Counter[str]) -> Iterator[Offer]:
        for offer in offers:
            self.sites[offer.site] += 1
            self.newest = max(self.newest, offer.scraped_at)
            if offer.currency:
                currencies[offer.currency] += 1
            yield offer

    def _standing(self, product: OwnProduct, matches: list[Match]) -> Standing:
        rivals = [self._rival(product, match) for match in matches]
        rivals.sort(
            key=lambda r: (not r.match.is_sure, bool(r.caveats), r.price or 0, r.match.offer.url)
        )
        prices = [rival.price for rival in rivals if rival.match.is_sure and not rival.caveats]
        for index, price in enumerate(prices):
            is_tied = index and price == prices[index - 1]
            rank = rivals[index - 1].rank if is_tied else index + 1
            rivals[index] = rivals[index]._replace(rank=rank)
        return Standing(product, rivals)

    def _rival(self, product: OwnProduct, match: Match) -> Rival:
        offer, price = match.offer, self._converted(match.offer, product.currency)
        caveats = {
            "no price": not offer.price,
            f"in {offer.currency or 'an unknown currency'}": offer.price and not price,
            "net price": offer.is_net,
            "used": offer.condition in ("Used", "Refurbished") or Name(offer.name).says_used,
            "sold out": offer.availability == "OutOfStock",
            "pre-order": offer.availability == "PreOrder",
            "stale": offer.is_missing or "" < offer.scraped_at < self._stale_before,
        }
        return Rival(match, price, [caveat for caveat, holds in caveats.items() if holds])

    def _converted(self, offer: Offer, currency: str | None) -> Decimal | None:
        if not offer.price or offer.currency == (currency or ""):
            return offer.price
        if rate := self.rates.get(offer.currency):
            return (offer.price * rate / self.rates.get(currency or "", 1)).quantize(_CENT)
        self.unconverted.update(filter(None, [offer.currency]))
        return None

    @cached_property
    def _stale_before(self) -> str:
        return self.newest and (datetime.fromisoformat(self.newest) - _STALE).isoformat()

    @cached_property
    def own_columns(self) -> dict[str, str]:
        """Return the output's name for each of the catalogue's headings."""
        products = (standing.product for standing in self.standings)
        headings = dict.fromkeys(h for product in products for h in product.cells) or {"product": 0}
        return output_names(headings)

    def rows_of(self, standing: Standing) -> Iterator[dict[str, Any]]:
        """Yield a row for each offer, or one where there is none."""
        own = {name: standing.product.cells.get(h, "") for h, name in self.own_columns.items()}
        if not standing.rivals:
            yield own | dict.fromkeys(COLUMNS) | {"match": "none"}
        for rival in standing.rivals:
            match, caveats = rival.match, filter(None, (rival.match.doubt, *rival.caveats))
            yield own | {
                "match": "sure" if match.is_sure else "maybe",
                "matched_by": match.matched_by,
                **{name: getattr(match.offer, name) or None for name in _OF_THE_OFFER},
                "gap": standing.gap(rival),
                "rank": rival.rank,
                "caveat": ", ".join(caveats) or None,
            }


def output_names(headings: Iterable[str]) -> dict[str, str]:
    return names_beside(headings, (*COLUMNS, ANSWER, KEY))
