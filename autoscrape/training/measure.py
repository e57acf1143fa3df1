"""When an answer is right, and F1 by field."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from difflib import SequenceMatcher
from statistics import fmean
from typing import Any, NamedTuple
from urllib.parse import unquote

from autoscrape.extraction.results import Result
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.amounts import parse_amount
from autoscrape.extraction.text.normalising import squash, tokens
from autoscrape.items import Article, Product
from autoscrape.training.example import Example

_NUMBER = re.compile(r"\d[\d.,]*")
_AVERAGED_BY_PAGE = ("body", "cards")


class Tally(NamedTuple):
    right: float
    wrong: float
    missed: float


def agrees(field: str, answer: Any, label: str) -> bool:
    if field in ("price", "regular_price"):
        return bool(answer == Decimal(label))
    if field in ("name", "headline"):
        ours, theirs = squash(answer), squash(label)
        similarity = SequenceMatcher(None, ours, theirs, autojunk=False)
        return ours == theirs or all(f() >= 0.9 for f in (similarity.quick_ratio, similarity.ratio))
    if field in ("url", "next_page"):
        return _place(answer) == _place(label)
    if field == "gtin":
        return bool(answer.lstrip("0") == label.lstrip("0"))
    if field in ("sku", "currency", "date_published"):
        return bool(answer == label)
    if all(_NUMBER.fullmatch(text) for text in (answer, label)):
        # 4,90 on the page is the 4.9 that a spreadsheet made of it, and is not 49.
        return answer == label or (parse_amount(answer) or answer) == parse_amount(label)
    return squash(answer) == squash(label)


def _place(url: str) -> tuple[str, list[str]]:
    parts = urls.split(unquote(url))
    return parts.path.rstrip("/"), sorted(parts.query.split("&"))


def is_right(field: str, answer: Any, labels: Sequence[str]) -> bool:
    return answer is not None and any(agrees(field, answer, label) for label in labels)


def shingles(text: str) -> Counter[tuple[str, ...]]:
    """Runs of four words, by which bodies are compared."""
    words = tokens(text)
    return Counter(zip(words, words[1:], words[2:], words[3:], strict=False)) or Counter(
        [tuple(words)] if words else []
    )


def _compare(given: Counter[Any], wanted: Counter[Any]) -> Tally:
    right = (given & wanted).total()
    return Tally(right, given.total() - right, wanted.total() - right)


def _verdict(said: bool, was_labelled: bool) -> Tally:
    return Tally(said and was_labelled, said and not was_labelled, was_labelled and not said)


def _cards(items: list[Product], cards: list[dict[str, Any]]) -> Tally:
    unmatched = list(cards)
    for item in items:
        for card in unmatched:
            wanted = Decimal(card["price"]) if card.get("price") else None
            if item.price == wanted and is_right("name", item.name, card["names"]):
                unmatched.remove(card)
                break
    right = len(cards) - len(unmatched)
    return Tally(right, len(items) - right, len(unmatched))


def judge_fields(example: Example, result: Result) -> Iterator[tuple[str, Tally]]:
    products = [item for item in result.items if isinstance(item, Product)]
    subjects = (i for i in result.items if isinstance(i, Article) or i.role == "main")
    subject = next(subjects, None)
    for field, labels in example.fields.items():
        answer = result.next_page if field == "next_page" else getattr(subject, field, None)
        if field == "products":
            yield "cards", _cards([item for item in products if item.role == "listed"], labels)
        elif field == "availability":
            if len(labels) == 1:
                yield "out_of_stock", _verdict(answer == "OutOfStock", labels == ["OutOfStock"])
        elif field == "authors":
            yield field, _compare(Counter(map(squash, answer or ())), Counter(map(squash, labels)))
        elif field == "body":
            yield field, _compare(shingles(answer or ""), shingles("".join(labels[:1])))
        else:
            right = is_right(field, answer, labels)
            yield field, Tally(right, answer is not None and not right, bool(labels) and not right)


def judge_type(example: Example, result: Result) -> Iterator[tuple[str, Tally]]:
    for kind in ("product", "listing", "article"):
        if (example.type, kind) != ("front", "listing"):
            yield f"is_{kind}", _verdict(result.page_type == kind, example.type == kind)
    if example.type in ("article", "other"):
        invented = any(isinstance(item, Product) for item in result.items)
        yield "no_product", Tally(not invented, invented, invented)


def f1(right: float, wrong: float, missed: float) -> float:
    return 2 * right / (2 * right + wrong + missed) if right else 0.0


def summarise(judgements: Iterable[tuple[str, Tally]]) -> dict[str, tuple[float, int]]:
    """Each field's F1, and the number of pages that were judged."""
    by_field = defaultdict(list)
    for field, tally in judgements:
        by_field[field].append(tally)
    return {
        field: ((_macro_f1 if field in _AVERAGED_BY_PAGE else _micro_f1)(tallies), len(tallies))
        for field, tallies in sorted(by_field.items())
        if any(map(any, tallies))
    }


def _micro_f1(tallies: list[Tally]) -> float:
    return f1(*map(sum, zip(*tallies, strict=True)))


def _macro_f1(tallies: list[Tally]) -> float:
    precision = fmean([t.right / (t.right + t.wrong) for t in tallies if t.right + t.wrong] or [0])
    recall = fmean([t.right / (t.right + t.missed) for t in tallies if t.right + t.missed] or [0])
    return 2 * precision * recall / (precision + recall) if precision else 0.0
