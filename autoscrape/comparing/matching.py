"""Matching many offers, and settling what only several matches together can tell."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from autoscrape.comparing.goods import Offer, OwnProduct
from autoscrape.comparing.matcher import Match, Matcher
from autoscrape.comparing.names import Name
from autoscrape.comparing.parallel import on_all_cores
from autoscrape.comparing.signals import Rarity
from autoscrape.extraction.text.normalising import squash
from autoscrape.urls.page_key import PageKey

SAMPLE = 50_000  # So many offers show how rare each word is.
_OUTDONE = 2.0  # A shop's offer with so much less of a score than another is a doubtful one.
Decisions = Mapping[str, Mapping[str, bool]]  # They go by the offer's key, and then the product's.


def offer_key(url: str, variant: str) -> str:
    return f"{PageKey.of_product(url)} {squash(variant)}"


def matcher_for(
    products: Sequence[OwnProduct],
    sample: Iterable[Offer],
    weights: Mapping[str, float] | None = None,
) -> Matcher:
    goods: Iterable[OwnProduct | Offer] = chain(products, sample)
    matcher = Matcher(Rarity(Name(good.description) for good in goods), weights)
    for product in products:
        matcher.add(product)
    return matcher


def match_all(
    products: Sequence[OwnProduct],
    offers: Iterable[Offer],
    decisions: Decisions,
    weights: Mapping[str, float] | None = None,
) -> dict[OwnProduct, list[Match]]:
    """The offers are read once and only the matching ones are kept, so memory stays flat."""
    offers = iter(offers)
    sample = [*islice(offers, SAMPLE)]
    matcher, by_key = matcher_for(products, sample, weights), defaultdict(list)
    found: dict[OwnProduct, list[Match]] = {product: [] for product in products}
    for product in products:
        by_key[product.key].append(product)
    matched = ((offer, matcher.matches(offer)) for offer in sample)
    for offer, matches in chain(matched, on_all_cores(matcher, products, offers)):
        decided = decisions.get(offer_key(offer.url, offer.variant), {}) if decisions else {}
        for match in matches:
            if match.product.key not in decided:
                found[match.product].append(match)
        for product in (p for key, is_it in decided.items() if is_it for p in by_key[key]):
            found[product].append(Match(product, offer, True, "decision"))
    return {product: [*_settled(matches)] for product, matches in found.items()}


def group(offers: Iterable[Offer], decisions: Decisions) -> dict[OwnProduct, list[Match]]:
    """Without a catalogue, the first offer of each product stands for it."""
    by_site = defaultdict(list)
    for offer in offers:
        by_site[offer.site].append(offer)
    matcher = matcher_for([], islice(chain.from_iterable(by_site.values()), SAMPLE))
    found: dict[OwnProduct, list[Match]] = {}
    for site in sorted(by_site, key=lambda site: (-len(by_site[site]), site)):
        unmatched = []
        for offer in _newest(by_site[site]):
            decided = decisions.get(offer_key(offer.url, offer.variant), {}) if decisions else {}
            matches = [
                match._replace(is_sure=True, matched_by="decision")
                if match.product.key in decided
                else match
                for match in matcher.matches(offer)
                if decided.get(match.product.key, True)
            ]
            for match in matches:
                found[match.product].append(match)
            if not any(match.is_sure for match in matches):
                unmatched.append(offer)
        for offer in unmatched:
            name = f"{offer.name} {offer.variant}".strip()
            product = OwnProduct(name, squash(name), offer.gtin, offer.brand, offer.mpn)
            product.cells = {"product": name}
            found[product] = [Match(product, offer, True, "gtin" if offer.gtin else "name")]
            matcher.add(product)
    return {
        product: [*_settled(matches)]
        for product, matches in found.items()
        if len({match.offer.site for match in matches}) > 1
    }


def _newest(offers: Iterable[Offer]) -> Iterable[Offer]:
    """An appended feed, or several sources, may hold one offer many times."""
    ordered = sorted(offers, key=lambda offer: offer.scraped_at)
    return {offer_key(offer.url, offer.variant): offer for offer in ordered}.values()


def _settled(matches: list[Match]) -> Iterator[Match]:
    """A page's variants speak for it, and a shop's best offer casts doubt on its far worse ones."""
    by_offer = {match.offer: match for match in matches}
    matches = [by_offer[offer] for offer in _newest(by_offer)]
    varied = {m.offer.page for m in matches if m.offer.variant and m.offer.price}
    settled = {m.offer.page for m in matches if m.offer.variant and m.is_sure}
    coded = {m.offer.site for m in matches if m.is_sure and m.matched_by in ("gtin", "mpn")}
    best: dict[str, float] = {}
    for match in (m for m in matches if m.is_sure and m.matched_by == "name"):
        best[match.offer.site] = max(match.score, best.get(match.offer.site, match.score))
    for match in matches:
        offer, is_by_name = match.offer, match.matched_by == "name"
        if is_by_name and not offer.variant and offer.url in varied:
            continue
        is_needless = (offer.variant and offer.page in settled) or (
            is_by_name and offer.site in coded
        )
        if is_needless and not match.is_sure:
            continue
        is_outdone = is_by_name and match.score < best.get(offer.site, match.score) - _OUTDONE
        yield match._replace(is_sure=False) if is_outdone else match
