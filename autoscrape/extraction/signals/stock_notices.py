"""What a page's texts, pictures and buttons say about stock, on any kind of page."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import LABEL_LIMIT, Page
from autoscrape.extraction.text.normalising import squash
from autoscrape.extraction.text.vocabulary import terms

_CONCEPTS = ("sold_out", "in_stock", "notify", "preorder", "quantity")
_ZERO = re.compile(r"^0 \D+$|^\D+[:：] ?0$")
_GONE = terms("values", "gone")
_MAX_MENTIONS = 1000
_MAX_SENTENCE = 130  # characters
_MAX_LABEL = 25
_QUALIFIER_REACH = 25
_MOST_OF_A_RUN = 0.7
_LABEL_GAP = 12
_BADGE_LEVELS = 2


class Notice(NamedTuple):
    concept: str  # one of _CONCEPTS, or `restocking`
    node: int
    run: int
    is_alone: bool = False  # as in "Sold out", rather than "unavailable for pickup nearby"
    is_labelled: bool = False  # as in "Availability: out of stock"


@memoized
def stock_notices(page: Page) -> list[Notice]:
    """In page order, the hidden ones too."""
    return sorted([*_in_text(page), *_without_text(page)], key=lambda notice: notice.node)


def is_seen(page: Page, notice: Notice) -> bool:
    is_template = "{" in "".join(page.tree.runs[notice.run : notice.run + 1])
    return not (is_template or page.styles.look(notice.node).hidden)


def is_idle_badge(page: Page, notice: Notice) -> bool:
    """A theme may print every badge, and show one when a class on its box says so."""
    holders = [*islice(page.tree.lineage(notice.node), 3 * _BADGE_LEVELS)]
    badges = [h for h in holders[:_BADGE_LEVELS] if "badge" in page.hints(h)]
    return bool(badges) and not any("gone" in page.hints(h) for h in holders if h < badges[0])


def _in_text(page: Page) -> Iterator[Notice]:
    tree = page.tree
    for concept in _CONCEPTS:
        longest = LABEL_LIMIT if concept == "quantity" else _MAX_SENTENCE
        for start, stop, _ in page.hits_of[concept][:_MAX_MENTIONS]:
            run = tree.run_at(start)
            meaning = _meaning(page, run, start) if concept == "in_stock" else concept
            if meaning and tree.run_lengths[run] < (
                LABEL_LIMIT if meaning == "in_stock" else longest
            ):
                labels = page.hits_between(start - _QUALIFIER_REACH - _LABEL_GAP, start)
                yield Notice(
                    meaning,
                    tree.run_nodes[run],
                    run,
                    stop - start > _MOST_OF_A_RUN * tree.run_lengths[run],
                    any("availability" in c and start - end < _LABEL_GAP for _, end, c in labels),
                )


def _meaning(page: Page, run: int, start: int) -> str | None:
    """Neither "0 in stock" nor "no longer in stock" means what its last words do."""
    tree = page.tree
    if tree.run_lengths[run] >= _MAX_SENTENCE or run in page.mentions["notify"]:
        return None
    before = tree.text[max(start - _QUALIFIER_REACH, tree.run_starts[run]) : start]
    qualifiers = page.lexicon.qualifiers.concepts(re.split("[.,;!]", before)[-1])
    if "negation" in qualifiers or _ZERO.search(tree.runs[run]):
        return "sold_out"
    return "restocking" if "soon" in qualifiers else "in_stock"


def _without_text(page: Page) -> Iterator[Notice]:
    """Sold-out notices in a picture's label or file name, or on an input."""
    tree, labels = page.tree, {}
    for node in tree.by_tag["input"][:_MAX_MENTIONS]:
        if tree.get(node, "type") in ("submit", "button"):
            labels[node] = tree.get(node, "value")
    for node, alt in page.alts.items():
        file = "" if alt else squash(tree.get(node, "src")[-_MAX_LABEL:].rpartition(".")[0])
        labels[node] = "sold out" if file.endswith(_GONE[:2]) else alt
    short = {label for label in labels.values() if 1 < len(label) < _MAX_LABEL}
    gone = {label for label in short if "sold_out" in page.lexicon.concepts(label)}
    for node, label in labels.items():
        if label in gone:
            yield Notice("sold_out", node, tree.first_runs[node], is_alone=True)
