"""The prices in markup and script state, and how they compare with what is shown."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from autoscrape.extraction.document.class_names import read_names
from autoscrape.extraction.document.markup import Claim, stated
from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.prices import Price
from autoscrape.extraction.fields.shared.name import is_about
from autoscrape.extraction.signals.selected_variant import selected_first, variant_claims
from autoscrape.extraction.signals.surroundings import adds_tax, is_disowned
from autoscrape.extraction.text.amounts import find_amounts, parse_claimed
from autoscrape.extraction.text.labels import as_list
from autoscrape.extraction.text.vocabulary import any_of
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators, scale

_PRICE_KEYS = (
    "price", "lowprice", "highprice", "minprice", "maxprice", "hascurrencyvalue",
    "product:price:amount", "og:price:amount",
    "product:sale_price:amount", "product:original_price:amount", "og:price:standard_amount",
)  # fmt: skip
_LIST_PRICE_TYPES = ("listprice", "strikethroughprice", "srp")
_PIECES = ("", "C62", "H87", "EA")  # These are UN/CEFACT's codes.
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_SAME_KEYS = {"minprice": "lowprice", "maxprice": "highprice", "hascurrencyvalue": "price"}
_RESTRICTING_KEY = re.compile(any_of("keys", "restrictions"), re.I)
_RESTRICTED_TYPES = ("installment", "subscription", "downpayment", "activationfee")
_MAX_CLAIMED = 12
_PARTNER_REACH = 8  # runs


class Offer(NamedTuple):
    value: Decimal
    claim: Claim
    signals: list[str]


@memoized
def claimed_offers(extractor: Extractor) -> list[Offer]:
    """The prices in markup and in script state, each value once for a key."""
    page = extractor.page
    currency = page.markup.currency or page.notation.currency_of("")
    shown = {found.amount.value for found in page.prices}
    marked = [replace(c, key=_SAME_KEYS.get(c.key, c.key)) for c in page.markup.find(*_PRICE_KEYS)]
    variants = variant_claims(page, "price")
    in_cents = any(c.value.isdecimal() and Decimal(c.value[:15]) / 100 in shown for c in variants)
    chosen = [pair for pair in selected_first(page, variants) if "selected" in pair[1]]
    scripted: list[tuple[Claim, list[str]]] = [(claim, []) for claim in page.state.find("price")]
    offers: dict[tuple[Decimal, str, str], Offer] = {}
    for claim, variant in (*selected_first(page, marked), *chosen, *scripted):
        value = len(claim.value) < 30 and parse_claimed(claim.value, currency, shown)
        if not value:
            continue
        if (
            claim.source == "state"
            and value not in shown
            and (value / 100 in shown or (in_cents and variant))
        ):
            value = value.scaleb(-2)
        terms = _terms(claim) or _beside_others(claim, marked)
        signals = [is_about(extractor, claim.subject), *terms, *(() if terms else variant)]
        # State repeats a value under many keys, which is no more evidence than one.
        key = "" if claim.source == "state" else claim.key
        offers.setdefault((value, claim.source, key), Offer(value, claim, signals))
    by_source = defaultdict(list)
    for offer in offers.values():
        by_source[offer.claim.source].append(offer)
    for source, group in by_source.items():
        values = {offer.value for offer in group}
        for rank, offer in enumerate(group):
            offer.signals.extend(
                scale(f"{source} rank", rank) + scale(f"{source} values", len(values) - 1)
            )
            offer.signals.extend(indicators(lowest=len(values) > 1 and offer.value == min(values)))
    return [offer for group in by_source.values() for offer in group[:_MAX_CLAIMED]]


def _terms(claim: Claim) -> list[str]:
    """What makes a claimed amount other than the price of one piece for anyone."""
    if claim.source == "state":
        hints = read_names(claim.key)[0] if claim.entity else ()
        return indicators(
            list_price="old" in hints or "regular" in hints, restricted="aside" in hints
        )
    kind, entity = stated(claim, "priceType").lower(), claim.entity or {}
    quantities = (q for q in as_list(entity.get("eligibleQuantity")) if isinstance(q, dict))
    least = {str(n) for quantity in quantities for n in as_list(quantity.get("minValue"))}
    return indicators(
        list_price=kind.endswith(_LIST_PRICE_TYPES),
        restricted=least - {"0", "1"}
        or any(map(_RESTRICTING_KEY.search, entity))
        or any(map(_is_a_measure, as_list(entity.get("referenceQuantity"))))
        or stated(claim, "priceComponentType").lower().endswith(_RESTRICTED_TYPES),
    )


def _is_a_measure(quantity: Any) -> bool:
    """With a `valueReference`, the quantity is the pack's own content."""
    if not isinstance(quantity, dict):
        return quantity is not None
    unit, count = (str(next(iter(as_list(quantity.get(k))), "")) for k in ("unitCode", "value"))
    is_a_piece = unit in _PIECES and count == "1" and "unitText" not in quantity
    return not (is_a_piece or "valueReference" in quantity)


def _beside_others(claim: Claim, marked: list[Claim]) -> list[str]:
    """A used or expired offer, or a regular price, is what a buyer pays if there is no other."""
    others = [c for c in marked if c.source == claim.source and c.subject == claim.subject]
    others = [c for c in others if c.value != claim.value and not c.aside]
    is_regular = stated(claim, "priceType").lower().endswith("regularprice")
    is_on_sale = any(other.key == "product:sale_price:amount" for other in others)
    return indicators(
        list_price=(is_regular and others) or (claim.key.endswith(":price:amount") and is_on_sale),
        restricted=_is_second_best(claim) and not all(map(_is_second_best, others)),
    )


def _is_second_best(claim: Claim) -> bool:
    today = date.today().isoformat()
    first, last = stated(claim, "validFrom")[:10], stated(claim, "validThrough")[:10]
    last = last or stated(claim, "priceValidUntil")[:10]
    is_outdated = (_DAY.match(last) and last < today) or (_DAY.match(first) and first > today)
    condition = stated(claim, "itemCondition").lower()
    return bool(is_outdated) or any(word in condition for word in ("used", "refurb", "damaged"))


def backers_by_amount(extractor: Extractor) -> dict[Decimal, list[str]]:
    """For each amount, the sources that state it."""
    page = extractor.page
    backers: dict[Decimal, dict[str, None]] = defaultdict(dict)
    for value, claim, signals in claimed_offers(extractor):
        if claim.source == "state":
            found = [
                "state",
                '"' + claim.key.lower().replace("_", ""),
                *(s for s in signals if "rank=" in s or s == "selected"),
            ]
        elif "restricted" in signals:
            found = ["restricted"]
        elif claim.aside or "other subject" in signals:
            found = ["markup of another"]
        else:
            found = ["markup", claim.source, claim.key]
            found += [s for s in signals if s in ("selected", "unselected", "lowest", "list_price")]
        backers[value].update(dict.fromkeys(found))
    for signals_of_value in backers.values():  # one amount may be two variants' price
        for weaker, stronger in (("unselected", "selected"), ("restricted", "price")):
            if stronger in signals_of_value:
                signals_of_value.pop(weaker, None)
    summary = f"{page.title}\n{page.markup.first('description', 'og:description')[:300]}"
    for amount in find_amounts(summary):
        if amount.sign:
            backers[amount.value]["summary"] = None
    return {value: list(signals) for value, signals in backers.items()}


def backing(
    page: Page, found: Price, agreement: dict[Decimal, list[str]], offers: list[Offer]
) -> list[str]:
    """Markup that names the old or the net price backs the amount that is paid instead."""
    value = found.amount.value
    if value in agreement:
        return ["disowned"] if is_disowned(page, found) else agreement[value]
    claimed = [
        offer.value for offer in offers if offer.claim.source != "state" and not offer.claim.aside
    ]
    beside = page.prices[max(found.order - 1, 0) : found.order + 2]
    if any(
        p.amount.value in claimed
        and abs(p.run - found.run) < _PARTNER_REACH
        and is_disowned(page, p)
        for p in beside
    ):
        return ["partner of markup"]
    if any(adds_tax(net, value) for net in claimed[:2]):
        return ["after tax"]
    return indicators(against_markup=claimed, against_state=len(offers) > len(claimed))


def visibility(
    offer: Offer, shown: list[Price], disowned: set[Decimal], counts: Counter[Decimal]
) -> list[str]:
    """Markup is trusted where the visitor sees the same, or sees no price at all."""
    if any(found.amount.value == offer.value for found in shown):
        seen = "seen disowned" if offer.value in disowned else "seen"
    elif any(adds_tax(offer.value, found.amount.value) for found in shown[:3]):
        seen = "before tax"
    elif counts[offer.value]:
        seen = "seen elsewhere"
    else:
        seen = "others seen" if shown else "nothing seen"
    return [seen, f"{'state' if offer.claim.source == 'state' else 'markup'} {seen}"]
