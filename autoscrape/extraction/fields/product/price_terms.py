"""What qualifies the price: whether it holds tax, and what it comes to by weight or volume."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from decimal import Decimal

from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.prices import Price
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.fields.product.offer_area import in_other_card
from autoscrape.extraction.fields.product.price import PRICE
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.signals.surroundings import is_struck, surroundings
from autoscrape.extraction.text.amounts import parse_claimed
from autoscrape.extraction.text.labels import as_list
from autoscrape.extraction.text.vocabulary import terms_by_name
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators

_UNITS = {word: unit for unit, words in terms_by_name("units").items() for word in (unit, *words)}
_WORDS = "|".join(map(re.escape, sorted(_UNITS, key=len, reverse=True))).replace("_", r"\.?\s?")
_MEASURE = rf"(\d{{1,4}}(?:[.,]\d{{1,3}})?)?\s?({_WORDS})(?![a-zа-я])"
_PER = r"(?:/|\b(?:per|pro|je|par|por|le|al|a|за|za)\b)"
_AFTER = re.compile(rf"[\s*]{{0,3}}{_PER}\s?{_MEASURE}", re.I)
_BEFORE = re.compile(
    rf"(?:{_PER}\s?{_MEASURE}\W{{0,3}}|(?<![\w.,]){_MEASURE}\s?(?:=|あたり|当たり|당)\W{{0,3}})$",
    re.I,
)
_REACH = 30  # characters
_NEAR, _FAR = 6, 15  # runs from the price
_TAX = {"tax_in": True, "tax_out": False}
_NOTE_REACH = 150  # characters


def _unit(count: str | None, word: str) -> str:
    unit = _UNITS.get(re.sub(r"\.?\s|\.", "_", word.lower()), word)
    return (
        f"{Decimal((count or '1').replace(',000', '000').replace(',', '.')).normalize():f} {unit}"
    )


def _measure_of(page: Page, found: Price) -> str | None:
    text, amount = page.tree.text, found.amount
    after = text[amount.stop : amount.stop + _REACH].replace("\x1f", "").replace("\n", " ")
    floor = max(
        amount.start - _REACH, page.prices[found.order - 1].amount.stop + 8 if found.order else 0
    )
    if match := _AFTER.match(after) or _BEFORE.search(
        text[floor : amount.start].replace("\x1f", "")
    ):
        count, word = match.groups()[:2] if match[2] else match.groups()[2:]
        return _unit(count, word)
    return None


def _by_measure(extractor: Extractor) -> list[Candidate[tuple[Decimal, str]]]:
    page, candidates = extractor.page, []
    for paid in extractor.elect(PRICE).shown_prices()[:1]:
        for found in page.prices[max(paid.order - 2, 0) : paid.order + 4]:
            if abs(found.run - paid.run) < _FAR and (unit := _measure_of(page, found)):
                signals = indicators(
                    shown=True,
                    near=abs(found.run - paid.run) < _NEAR,
                    struck=is_struck(page, found),
                    hidden=page.styles.look(found.node).hidden,
                    in_card=in_other_card(extractor, found.node),
                )
                value = found.amount.value, unit
                candidates.append(
                    Candidate(value, value, found.node, [Vote(NOWHERE, "measure", signals)])
                )
    for value in _claimed_by_measure(page):
        candidates.append(Candidate(value, value, NOWHERE, [Vote(NOWHERE, "measure", ["claimed"])]))
    return candidates


def _claimed_by_measure(page: Page) -> Iterator[tuple[Decimal, str]]:
    for claim in page.markup.find("price"):
        for quantity in (
            as_list((claim.entity or {}).get("referenceQuantity")) if not claim.aside else ()
        ):
            if isinstance(quantity, dict):
                count, code, text = (
                    "".join(map(str, as_list(quantity.get(key))[:1]))
                    for key in ("value", "unitCode", "unitText")
                )
                amount = parse_claimed(claim.value[:30], page.markup.currency, set())
                if (
                    amount
                    and (code or text).lower() in _UNITS
                    and re.fullmatch(r"(\d+\.)?\d*", count)
                ):
                    yield amount, _unit(count, code or text)


def _taxes(extractor: Extractor) -> list[Candidate[bool]]:
    page, election = extractor.page, extractor.elect(PRICE)
    signals: dict[bool, set[str]] = {True: set(), False: set()}
    for found in election.shown_prices()[:2]:
        for _, relation, said in surroundings(page, found):
            signals[True].update(["beside the net"] * ("net" in said))
            for concept, holds in _TAX.items():
                if f"says {concept}" in said:
                    signals[holds].add(
                        "own words" if relation in ("before", "after") else "next words"
                    )
        start = found.amount.stop
        for at, _, concepts in page.hits_between(start, start + _NOTE_REACH):
            is_anothers = any(
                abs(p.amount.start - at) < _REACH
                and not _measure_of(page, p)
                and p.amount.value != found.amount.value
                for p in page.prices[found.order + 1 :][:3]
            )
            for concept in _TAX.keys() & concepts if not is_anothers else ():
                signals[_TAX[concept]].add("note below")
    stated_somewhere = [holds for concept, holds in _TAX.items() if page.hits_of[concept]]
    if len(stated_somewhere) == 1 and any(
        "price" in page.concepts_between(at - 2 * _REACH, at)
        for concept in _TAX
        for at, *_ in page.hits_of[concept][-3:]
    ):
        signals[stated_somewhere[0]].add("of all prices")
    for claim in page.markup.find("price"):
        flag = str(
            next(iter(as_list((claim.entity or {}).get("valueAddedTaxIncluded"))), "")
        ).lower()
        if (
            flag in ("true", "false")
            and parse_claimed(claim.value[:30], page.markup.currency, set()) == election.value
        ):
            # Shops that reckon no tax at all also say false.
            signals[flag == "true"].add("claimed" if flag == "true" else "claimed net")
    return [
        Candidate(holds, holds, NOWHERE, [Vote(NOWHERE, "tax", ["stands", *sorted(found)])])
        for holds, found in signals.items()
        if found and election.winner
    ]


def _part(index: int) -> Callable[[Extractor], object]:
    return lambda extractor: (extractor.elect(UNIT_PRICE).value or (None, None))[index]


UNIT_PRICE: Field[tuple[Decimal, str]] = Field(
    name="unit_price",
    nominate=_by_measure,
    holder="product",
    value=_part(0),
    label="",
    priors={
        "measure": {
            "shown": 0.5,
            "near": 2,
            "claimed": 1.5,
            "struck": -6,
            "hidden": -2,
            "in_card": -9,
        }
    },
)
UNIT = Field(
    name="unit",
    nominate=_by_measure,
    holder="product",
    value=_part(1),
    label="",
    shown_as="",
    priors=UNIT_PRICE.priors,
)
TAX_INCLUDED = Field(
    name="tax_included",
    nominate=_taxes,
    holder="product",
    label="",
    priors={
        "tax": {
            **{"stands": -1, "own words": 4, "beside the net": 5, "next words": 2},
            **{"note below": 1.5, "of all prices": 1.5, "claimed": 1.2, "claimed net": -1},
        }
    },
)
