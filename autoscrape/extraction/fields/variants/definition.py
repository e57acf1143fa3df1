"""The election among lists of variants, and the vote on each variant's values."""

from __future__ import annotations

import logging
from collections import Counter
from dataclasses import replace

from w3lib.url import add_or_replace_parameters

from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.fields.product.identifiers import SKU
from autoscrape.extraction.fields.product.offer_area import in_other_card
from autoscrape.extraction.fields.product.price import PRICE
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.fields.variants.controls import in_controls
from autoscrape.extraction.fields.variants.records import in_markup, in_state
from autoscrape.extraction.fields.variants.variant import MAX_VARIANTS, Listing, Variant
from autoscrape.extraction.text import urls
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators

logger = logging.getLogger("autoscrape")

_VOTED = ("price", "regular_price", "availability", "sku", "gtin", "image", "url", "id")
# Controls often only imply a price or stock, and markup is often stale.
_TRUST = {"state": 1.2, "markup": 1.0, "controls": 0.5}


def _listings(extractor: Extractor) -> list[Candidate[Listing]]:
    paid, sku = extractor.elect(PRICE).value, extractor.elect(SKU).value
    candidates = []
    for listing in (*in_markup(extractor), *in_state(extractor), *in_controls(extractor)):
        distinct = {v.words or v.sku: v for v in reversed(listing.variants) if v.name or v.sku}
        variants = list(reversed(distinct.values()))
        if len(variants) < 2:
            continue
        names = [variant.name.split(" / ")[0] for variant in variants[:5] if variant.name]
        has_price = paid and any(variant.price == paid for variant in variants)
        is_priced = any(variant.price for variant in variants)
        signals = [listing.source, *listing.signals]
        signals += indicators(
            nameless=not names,
            holds_price=has_price and listing.source != "controls",
            lacks_price=paid and not has_price and (is_priced or listing.source != "controls"),
            holds_sku=sku and any(variant.sku == sku for variant in variants),
            names_cards=any(_is_on_a_card(extractor, name) for name in names),
        )
        key = frozenset(distinct)
        votes = [Vote(NOWHERE, "list", signals)]
        candidates.append(Candidate(listing._replace(variants=variants), key, listing.node, votes))
    return candidates


def _is_on_a_card(extractor: Extractor, name: str) -> bool:
    tree = extractor.tree
    at = tree.text.find(name) if len(name) > 8 else -1
    return at >= 0 and in_other_card(extractor, tree.run_nodes[tree.run_at(at)])


def variants_of(extractor: Extractor) -> list[Variant]:
    election = extractor.elect(VARIANTS)
    if not election.winner:
        return []
    variants = election.winner.value.variants
    if len(variants) > MAX_VARIANTS:
        logger.warning(
            "%s has more than %d variants; the rest are left out", extractor.page.url, MAX_VARIANTS
        )
    sources = [
        (c.value.source, _index(c.value.variants))
        for c in election.ranking
        if "other subject" not in c.value.signals
    ]
    merged = [_merged(variant, sources) for variant in variants[:MAX_VARIANTS]]
    _add_urls(extractor, merged)
    return merged


def _marks(variant: Variant) -> list[tuple[str, object]]:
    ids = [variant.id, *urls.query_of(variant.url).values()]
    marks = [*(("id", i) for i in ids), ("words", variant.words), ("sku", variant.sku)]
    return [(kind, mark) for kind, mark in marks if mark]


def _index(variants: list[Variant]) -> dict[tuple[str, object], Variant]:
    """By what only one of them has."""
    counts = Counter(mark for variant in variants for mark in set(_marks(variant)))
    return {mark: variant for variant in variants for mark in _marks(variant) if counts[mark] == 1}


def _merged(
    variant: Variant, sources: list[tuple[str, dict[tuple[str, object], Variant]]]
) -> Variant:
    marks, votes = _marks(variant), {name: dict[object, dict[str, float]]() for name in _VOTED}
    for source, index in sources:
        other = next((index[mark] for mark in marks if mark in index), None)
        for name in _VOTED if other else ():
            if (value := getattr(other, name)) is not None:
                votes[name].setdefault(value, {})[source] = _TRUST[source]  # each source once
    elected = {
        name: max(cast, key=lambda value: sum(cast[value].values()))
        for name, cast in votes.items()
        if cast
    }
    merged = replace(variant, **elected)  # type: ignore[arg-type]
    if not (merged.price and merged.regular_price and merged.regular_price > merged.price):
        merged.regular_price = None
    return merged


def _add_urls(extractor: Extractor, variants: list[Variant]) -> None:
    """By the parameter with which the page links any of them, or by its form's own names."""
    page, tree = extractor.page, extractor.tree
    ids = [variant.id for variant in variants if variant.id]
    linked = [
        page.url,
        *(variant.url for variant in variants),
        *(c.value for c in page.markup.find("url")),
    ]
    names = (name for url in linked for name, value in urls.query_of(url).items() if value in ids)
    parameter = next(names, None)
    selects = {tree.get(node, "name") for node in tree.by_tag["select"]}
    is_telling = len({variant.url for variant in variants}) > 1
    for variant in variants:
        query = {parameter: variant.id} if parameter and variant.id else {}
        query = query or {name: v for name, v in variant.query.items() if v and name in selects}
        if not (variant.url and is_telling):
            variant.url = add_or_replace_parameters(page.url, query) if page.url and query else None


VARIANTS: Field[Listing] = Field(
    name="variants",
    nominate=_listings,
    holder="product",
    attribute="",
    shown_as="",
    label="",
    priors={
        "list": {
            **{"markup": 1, "grouped": 2, "other subject": -6, "nameless": -2.5},
            **{"state": -3, "called_so": 3, "has_options": 2.5, "has_stock": 1.5},
            **{"holds_price": 2, "lacks_price": -3, "holds_sku": 1},
            **{"other_pages": -5, "names_cards": -6},
            **{"controls": 0.3, "priced": 1, "one_of_several": -5},
        }
    },
)
