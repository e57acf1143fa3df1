"""The main product's rating, on a scale of 5, and its number of reviews."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from autoscrape.extraction.document.markup import stated
from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.tree import NOWHERE, or_root
from autoscrape.extraction.fields.product.offer_area import in_other_card
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.fields.shared.name import anchor_of, is_about
from autoscrape.extraction.signals.priors import CLAIMED, alike
from autoscrape.extraction.text.vocabulary import any_of
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators
from autoscrape.extraction.voting.voters import claim_vote

_BEST = 5
_SCORE = r"(?<![\d.,/])(\d\d?(?:[.,]\d{1,4})?)"
_OUT_OF = re.compile(
    rf"{_SCORE}\s?(?:[^\W\d]+\s)?(?:/|{any_of('values', 'out of')})"
    r"\s?(5|10)(?:[.,]0)?(?![\d/]|[.,]\d)",
    re.I,
)
_BEST_FIRST = re.compile(rf"(5|10)\s?{any_of('values', 'best first')}\s?(\d(?:\.\d\d?)?)")
_ALONE = re.compile(
    r"[^\w$€£]{0,7}(?:[^\W\d]+:? )?([0-5][.,]\d\d?)(?![\d%])\W{0,2}(?:$|[(|·]|[^\W\d]|\d)"
)
_WIDTH = re.compile(r"(?<![\w-])width:\s?(\d{1,3}(?:\.\d+)?)%")
_NUMBER = r"(?<![\d.,/])(\d{1,3}(?:[,. ]\d{3})+|\d{1,7})(?![\d%]|[.,]\d)"
_COUNT_BEFORE = re.compile(rf"{_NUMBER}\W?\s?(?:[^\W\d]{{1,12}}\s?){{0,2}}$")
_COUNT_AFTER = re.compile(rf"\w{{0,3}}[\s:：(（\[]{{0,4}}{_NUMBER}(?!\s?/)")
_IN_BRACKETS = re.compile(rf"[(（\[]\s?{_NUMBER}\s?\w?[)）\]]")
_STAR = re.compile(r"star(?!t)|rat(?:ing|e\b)|score|review|[★☆]", re.I)
_STAR_WORD = re.compile(any_of("values", "stars"), re.I)
_MAY_HOLD_A_SCORE = re.compile(r"(?=.*\d).{1,90}")
_LABELS = ("aria-label", "title", "alt")
_VALUES = re.compile(r"data-[\w-]*(?:rating|score|average)(?:-value)?$")
_NODES_BEFORE, _NODES_AFTER = 25, 120
_BEFORE, _AFTER, _CLOSE = 8, 30, 10  # runs around the name
_REACH = 30  # characters
_MAX_FAR = 12


def _number(text: str) -> float | None:
    plain = text.replace(",", ".").strip()
    return float(plain) if re.fullmatch(r"\d{1,7}(?:\.\d+)?", plain) else None


def _scaled(score: str, best: str = "") -> float | None:
    value = _number(score)
    top = _number(best) or (_BEST if (value or 0) <= _BEST else 10 if (value or 0) <= 10 else 100)
    return round(value * _BEST / top, 2) if value and value <= top else None


def _claimed(extractor: Extractor, *keys: str) -> Iterator[tuple[Any, Vote]]:
    for claim in extractor.page.markup.find(*keys, most=4):
        is_of_a_product = claim.subject or not (claim.owner and claim.owner.get("@type"))
        signals = indicators(of_the_shop=not is_of_a_product, single=claim.kind == "rating")
        yield claim, claim_vote(claim, is_about(extractor, claim.subject), *signals)


@memoized
def _near_runs(extractor: Extractor) -> range:
    tree = extractor.tree
    run = tree.first_runs[or_root(anchor_of(extractor))]
    return range(max(run - _BEFORE, 0), min(run + _AFTER, len(tree.runs)))


def _seen(extractor: Extractor, value: object, node: int, form: str) -> Candidate[Any]:
    page, tree = extractor.page, extractor.tree
    gap = tree.first_runs[node] - tree.first_runs[or_root(anchor_of(extractor))]
    region = page.region(node)
    signals = indicators(
        close=-3 <= gap <= _CLOSE,
        far=tree.first_runs[node] not in _near_runs(extractor),
        among_reviews="review" in region,
        in_card=in_other_card(extractor, node),
        site_wide=not {"<header>", "<footer>", "footer", "nav", "related"}.isdisjoint(region),
        of_a_seller=not {".seller", ".vendor", ".merchant", ".shop"}.isdisjoint(
            page.names(tree.parents[node])
        ),
    )
    key = round(value, 1) if isinstance(value, float) else value
    return Candidate(value, key, node, [Vote(NOWHERE, "shown", [form, *signals])])


def _in_text(text: str) -> Iterator[tuple[float | None, int, bool]]:
    """Each score, its place, and whether it has decimals, as "3 of 5" pictures never do."""
    for pattern, score, best in ((_OUT_OF, 1, 2), (_BEST_FIRST, 2, 1)):
        for found in pattern.finditer(text):
            yield _scaled(found[score], found[best]), found.start(), not found[score].isdigit()


def _flat(text: str) -> str:
    return text.replace("\x1f", " ").replace("\n", " ")


def _ratings(extractor: Extractor) -> list[Candidate[float]]:
    candidates = [
        Candidate(value, round(value, 1), NOWHERE, [vote])
        for claim, vote in _claimed(extractor, "ratingvalue")
        if (value := _scaled(claim.value, stated(claim, "bestRating")))
    ]
    shown: dict[tuple[float | None, str], int] = {}
    for node, score, form in (*_written(extractor), *_drawn(extractor)):
        shown.setdefault((score, form), node)
    return candidates + [_seen(extractor, v, node, form) for (v, form), node in shown.items() if v]


def _written(extractor: Extractor) -> Iterator[tuple[int, float | None, str]]:
    page, tree, near = extractor.page, extractor.tree, _near_runs(extractor)
    headings = [run for run in page.mentions["review"] if run > near.stop][:_MAX_FAR]
    beside = (run + step for run in headings for step in range(-2, 3))
    for run in sorted({*near, *beside} - {*page.price_runs}):
        if run >= len(tree.runs) or not _MAY_HOLD_A_SCORE.fullmatch(tree.runs[run]):
            continue
        start, node, length = tree.run_starts[run], tree.run_nodes[run], tree.run_lengths[run]
        text = _flat(tree.text[start : start + length + _REACH // 2])
        is_starred = (
            "review" in page.concepts_between(start - _REACH, start + 2 * _REACH)
            or "review" in page.region(node)
            or _STAR.search(tree.classes(node) + text)
            or _IN_BRACKETS.search(text)
        )
        for score, at, has_decimals in _in_text(text):
            if at < length and (is_starred or has_decimals):
                yield node, score, "out of" if has_decimals else "whole"
        if is_starred and (alone := _ALONE.match(tree.runs[run])):
            yield node, _scaled(alone[1]), "alone"


def _drawn(extractor: Extractor) -> Iterator[tuple[int, float | None, str]]:
    """Stars say it in a label, in data or by their width."""
    tree, anchor = extractor.tree, or_root(anchor_of(extractor))
    for node in range(max(anchor - _NODES_BEFORE, 1), min(anchor + _NODES_AFTER, len(tree.tags))):
        for name, value in tree.elements[node].items():
            if name in _LABELS and _MAY_HOLD_A_SCORE.fullmatch(value):
                for score, _, has_decimals in _in_text(value):
                    if has_decimals or _STAR.search(tree.classes(node) + value):
                        yield node, score, "label"
            elif name == "style" and (width := _WIDTH.search(value)):
                if _STAR.search(tree.classes(node) + tree.classes(tree.parents[node])):
                    yield node, _scaled(width[1], "100"), "width"
            elif name[0] == "d" and _VALUES.match(name):
                yield node, _scaled(value), "data"


def _counts(extractor: Extractor) -> list[Candidate[int]]:
    claimed = [
        Candidate(int(digits), int(digits), NOWHERE, [vote])
        for claim, vote in _claimed(extractor, "reviewcount", "ratingcount")
        if (digits := re.sub(r"[,. ](?=\d{3})", "", claim.value)[:9]).isdecimal()
    ]
    shown: dict[tuple[int, str], int] = {}
    for node, digits, form in (*_beside_the_word(extractor), *_in_brackets(extractor)):
        shown.setdefault((int(re.sub(r"\D", "", digits)), form), node)
    seen = [_seen(extractor, count, node, form) for (count, form), node in shown.items()]
    for candidate in seen:  # the others count a month's reviews, or those with five stars
        is_largest = candidate.value == max(count for count, _ in shown)
        candidate.votes.append(Vote(NOWHERE, "shown", indicators(largest=is_largest)))
    return claimed + seen


def _beside_the_word(extractor: Extractor) -> Iterator[tuple[int, str, str]]:
    tree = extractor.tree
    for start, stop, _ in extractor.page.hits_of["review"][: 2 * _MAX_FAR]:
        run = tree.run_at(start)
        if tree.run_lengths[run] > 3 * _REACH or _STAR_WORD.match(tree.text, start):
            continue
        before = _flat(tree.text[max(start - _REACH, 0) : start].rpartition("\n")[2])
        after = _flat(tree.text[stop : stop + _REACH].partition("\n")[0])
        if (found := _COUNT_BEFORE.search(before)) and not _ends_in_a_score(before, found.end(1)):
            yield tree.run_nodes[run], found[1], "before the word"
        elif found := _COUNT_AFTER.match(after):
            yield tree.run_nodes[run], found[1], "after the word"


def _ends_in_a_score(text: str, stop: int) -> bool:
    return any(found.start() < stop <= found.end() for found in _OUT_OF.finditer(text))


def _in_brackets(extractor: Extractor) -> Iterator[tuple[int, str, str]]:
    """After a rating, among things named as reviews, or alone under the name."""
    page, tree, near = extractor.page, extractor.tree, _near_runs(extractor)
    rated, name = extractor.elect(RATING).best_seen(), or_root(anchor_of(extractor))
    for found in _IN_BRACKETS.finditer(
        tree.text, tree.run_starts[near.start], tree.run_starts[near.stop]
    ):
        node = tree.run_nodes[run := tree.run_at(found.start())]
        follows = rated and 0 <= run - tree.first_runs[rated.node] <= 2
        is_reviewed = "review" in page.concepts_between(found.start() - 2 * _REACH, found.start())
        is_alone = run == tree.last_runs[name] and found.start() == tree.run_starts[run]
        if follows or is_reviewed or is_alone or "review" in page.region(node):
            yield node, found[1], "in brackets"


_MARKUP = CLAIMED | alike(3, "jsonld microdata") | alike(-7, "of_the_shop single aside")
_MARKUP["other subject"] = -6
_PLACE = {"close": 2, "far": -1, "among_reviews": 0.7, "in_card": -9}
_PLACE |= alike(-4, "site_wide of_a_seller")
RATING = Field(
    name="rating",
    nominate=_ratings,
    holder="product",
    label="",
    priors={
        "markup": _MARKUP,
        "shown": _PLACE | {"out of": 1.5, "whole": -1, "alone": 0.7, "label": 1, "data": 1},
    },
)
REVIEW_COUNT = Field(
    name="review_count",
    nominate=_counts,
    holder="product",
    label="",
    priors={
        "markup": _MARKUP | {"key reviewcount": 0.5},
        "shown": _PLACE
        | {"before the word": 1, "after the word": 0.6, "in brackets": 0.3, "largest": 0.7},
    },
)
