"""Fields that a user teaches. Any short text, number or claim may stand."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE, or_root
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.fields.shared.name import anchor_of
from autoscrape.extraction.fields.shared.short_values import ShortValue, claimed, seen, stand
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.model import taught_election
from autoscrape.extraction.voting.signals import words

_PIECE = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9_./,-]{0,38}[A-Za-z0-9])?")
_NUMBER = re.compile(r"\d(?:[\d.,]{0,14}\d)?")
_AFTER_COLON = re.compile(r"[:：]\s*(.{1,80})$")
_RUNS_BEFORE, _RUNS_AFTER = 30, 400
_MAX_RUN = 100


@cache
def taught_field(name: str, page_type: str) -> Field[str]:
    return Field(
        name=taught_election(name),
        nominate=_nominate,
        holder="article" if page_type == "article" else "product",
        attribute=name,
        shown_as=name,
        label=name,
        figure=name,
        penalty=0.3,
        weighs_tags=False,
    )


@memoized
def _nominate(extractor: Extractor) -> list[Candidate[str]]:
    page = extractor.page
    claims = [
        c
        for key in list(page.markup.claims)[:150]
        for c in page.markup.find(key)[:3]
        if len(c.value) <= _MAX_RUN
    ]
    values = [*claimed(extractor, claims), *_shown(extractor)]
    candidates = stand(extractor, values)
    for candidate in candidates:
        candidate.votes.append(Vote(NOWHERE, "value", ["shape " + _shape(candidate.value)]))
    return candidates


def _shown(extractor: Extractor) -> Iterator[ShortValue]:
    page, tree = extractor.page, extractor.tree
    middle = tree.first_runs[or_root(anchor_of(extractor))]
    for run in range(max(middle - _RUNS_BEFORE, 0), min(middle + _RUNS_AFTER, len(tree.runs))):
        text, start = tree.runs[run], tree.run_starts[run]
        if len(text) > _MAX_RUN:
            continue
        spans = {(0, len(text)): "run"}
        for match in (*_PIECE.finditer(text), *_NUMBER.finditer(text)):
            if any(map(str.isdigit, match[0])):
                spans.setdefault(match.span(), "piece")
        if labelled := _AFTER_COLON.search(text):
            spans.setdefault(labelled.span(1), "after colon")
        for (left, right), form in list(spans.items())[:6]:
            node = tree.run_nodes[run]
            before, after = _context(page, start + left, start + right)
            votes = [Vote(node, "before", [form, *before]), Vote(node, "after", after)]
            yield seen(extractor, text[left:right], "text", node, *votes)


def _context(page: Page, start: int, stop: int) -> tuple[list[str], list[str]]:
    """What is said just before a value, and just after it."""
    text, reach = page.tree.text, max(start - 25, 0)
    labels = [hit for hit in page.hits_between(reach, start)[-1:] if start - hit[1] < 5]
    before = ["says " + concept for *_, concepts in labels for concept in concepts]
    return before + words(text[reach:start])[-2:], words(text[stop : stop + 12])[:1]


def _shape(value: str) -> str:
    """`AB-1234` is `a-0`."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", value))[:8]
