"""The main product's table of attributes, and its maker's part number."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from autoscrape.extraction.blocks.cards import shape_of
from autoscrape.extraction.document.markup import stated
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE, Tree, or_root
from autoscrape.extraction.fields.product.offer_area import in_other_card
from autoscrape.extraction.fields.product.price import PRICE
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.fields.shared.name import anchor_of
from autoscrape.extraction.fields.shared.short_values import (
    CODE,
    LOOSE_CODE,
    claimed,
    labelled,
    stand,
)
from autoscrape.extraction.signals.priors import CLAIMED, ELSEWHERE
from autoscrape.extraction.text.normalising import squash, tidy
from autoscrape.extraction.text.vocabulary import any_of
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators, scale, share

_LABELLED = re.compile(r"([^:：\n]{2,40}?)\s?[:：]\s?(?!//)(\S.*)", re.S)
_CALLED_SO = re.compile(any_of("keys", "specifications"), re.I)
_NO_ATTRIBUTES = frozenset(
    "price sale regular shipping quantity points login basket review contact".split()
)
_MAX_LABEL, _MAX_TEXT = 60, 500
_MAX_ROWS = 400
_HEADING_REACH = 3  # runs

_Pair = tuple[int, str, str]  # its row, label and text


def _pairs(tree: Tree, after: int) -> Iterator[_Pair]:
    for row in [node for node in tree.by_tag["tr"] if node > after][:_MAX_ROWS]:
        cells = [*tree.children(row)] if tree.length(row) < _MAX_TEXT else []
        tags = [tree.tags[cell] for cell in cells]
        is_two_pairs = len(cells) == 4 and tree.text_of(cells[0]).endswith((":", "："))
        if (len(cells) == 2 and tags[1] == "td") or tags == ["th", "td"] * 2 or is_two_pairs:
            for label, value in zip(cells[::2], cells[1::2], strict=True):
                yield row, tree.text_of(label), tree.text_of(value)
    for term in [node for node in tree.by_tag["dt"] if node > after][:_MAX_ROWS]:
        if tree.tags[tree.ends[term] : tree.ends[term] + 1] == ["dd"]:
            yield term, tree.text_of(term), tree.text_of(tree.ends[term])
    for item in [node for node in tree.by_tag["li"] if node > after][:_MAX_ROWS]:
        runs = tree.last_runs[item] - tree.first_runs[item]
        if 0 < runs < 4 and tree.length(item) < _MAX_TEXT:
            if found := _LABELLED.fullmatch(tree.text_of(item)):
                yield item, found[1], found[2]
            elif runs == 2 and _CALLED_SO.search(
                tree.classes(tree.parents[item]) + tree.classes(item)
            ):
                yield item, *tree.runs[tree.first_runs[item] : tree.last_runs[item]]  # type: ignore[misc]


def _tables(extractor: Extractor) -> list[Candidate[dict[str, str]]]:
    """A specification may be cut into several tables of one build."""
    page, tree = extractor.page, extractor.tree
    groups: dict[int, list[_Pair]] = defaultdict(list)
    for row, label, text in _pairs(tree, or_root(anchor_of(extractor))):
        label = tidy(label).rstrip(":： ")
        is_a_control = any(tree.count(row, tree.by_tag[tag]) for tag in ("select", "input"))
        if (
            squash(text)
            and 0 < len(label) <= _MAX_LABEL
            and not (is_a_control or page.prices_in(row))
        ):
            groups[shape_of(page, row)].append((row, label, tidy(text)))
    candidates = [_stand(extractor, pairs) for pairs in groups.values()]
    claims = [
        c
        for c in page.markup.find("value")
        if c.kind == "propertyvalue" and c.subject and not c.aside
    ]
    if values := {stated(claim, "name"): claim.value for claim in claims if stated(claim, "name")}:
        votes = [Vote(NOWHERE, "table", ["claimed", *scale("rows", len(values))])]
        candidates.append(Candidate(values, "claimed", NOWHERE, votes))
    return candidates


def _stand(extractor: Extractor, pairs: list[_Pair]) -> Candidate[dict[str, str]]:
    page, tree, first = extractor.page, extractor.tree, pairs[0][0]
    wanted = [pair for pair in pairs if _is_attribute(page, pair[1])]
    table = dict[str, str]()
    for _, label, text in wanted:
        table.setdefault(label, text)
    names = " ".join(tree.classes(n) + tree.get(n, "id") for n in [*tree.lineage(first)][:6])
    signals = [
        "shown",
        *scale("rows", len(table)),
        *share("other rows", 1 - len(table) / len(pairs)),
        *indicators(
            called_so=_CALLED_SO.search(names),
            under_heading=any(
                0 < tree.first_runs[first] - run <= _HEADING_REACH
                for run in page.mentions["description"]
            ),
            in_card=in_other_card(extractor, first),
            numbered=2 * sum(label[0].isdigit() or label[-1] in "?？" for label in table)
            > len(table),
        ),
    ]
    votes = [Vote(NOWHERE, "table", signals), Vote(NOWHERE, "region", page.region(first))]
    return Candidate(table, first, first, votes)


def _is_attribute(page: Page, label: str) -> bool:
    hits = page.lexicon.find(label)
    return not any(
        _NO_ATTRIBUTES & {*concepts} and 2 * (stop - start) > len(label)
        for start, stop, concepts in hits
    )


def _part_numbers(extractor: Extractor) -> list[Candidate[str]]:
    values = [
        *claimed(
            extractor,
            extractor.page.markup.find("mpn", "product:mfr_part_no"),
            extractor.elect(PRICE).value,
        ),
        *(found for pattern in (LOOSE_CODE, CODE) for found in labelled(extractor, "mpn", pattern)),
    ]
    return stand(extractor, values)


ATTRIBUTES = Field(
    name="attributes",
    nominate=_tables,
    holder="product",
    label="",
    priors={
        "table": {
            **{"shown": -1.5, "claimed": -1, "rows=0": -9, "rows>=2": 1.5, "rows>=4": 1},
            **{"rows>=8": 1, "rows>=16": 0.5, "called_so": 2, "under_heading": 1.5},
            **{"other rows>0.3": -1, "other rows>0.5": -1.5, "in_card": -9, "numbered": -6},
        },
        "region": {
            **dict.fromkeys(ELSEWHERE, -6),
            "description": 0.5,
            "filter": -4,
            "side": -2,
        },
    },
)
MPN = Field(
    name="mpn",
    nominate=_part_numbers,
    holder="product",
    label="",
    priors={
        "markup": CLAIMED,
        "label": {"mpn": 3, "loose": 1},
        "value": {"is_name": -6},
        "block": {"cards>=1": -8},
        "region": {"related": -6},
    },
)
