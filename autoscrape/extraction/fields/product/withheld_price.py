"""Signs that the page withholds its price, so that the amounts it does show are something else."""

from __future__ import annotations

import re

from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.prices import Price
from autoscrape.extraction.document.tree import NOWHERE, or_root
from autoscrape.extraction.fields.product.offer_area import in_other_card, main_button
from autoscrape.extraction.fields.shared.name import anchor_of
from autoscrape.extraction.text import currencies
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators

_RUNS_BEFORE, _RUNS_AFTER = 3, 30  # the name; around the buy button it is the other way round
_NODES = 70  # after the name, and before the buy button
_MAX_EMPTY_BOX_TEXT = 60
_MAX_SIGN_RUN = 25
_PRICE_LABELS = ("price", "tax_in", "from")
_OPEN_RANGE = re.compile(r"(?:^|\n|[^\w\s])[\s\x1f]*[-–~～][\s\x1f]+$")


def withholding_signals(extractor: Extractor, found: Price) -> list[str]:
    """Tell for each kind of sign whether the amount stands before its first one or after it."""
    signals = [
        f"{'after' if found.run >= run else 'before'} {kind}"
        for kind, run in _signs_of_withholding(extractor).items()
    ] or ["no vacancy"]  # Model files hold this name.
    before = extractor.tree.text[max(found.amount.start - 8, 0) : found.amount.start]
    return signals + indicators(ends_open_range=_OPEN_RANGE.search(before))


@memoized
def _signs_of_withholding(extractor: Extractor) -> dict[str, int]:
    """The first run of each kind."""
    page, tree, first = extractor.page, extractor.tree, dict[str, int]()
    anchor, button = or_root(anchor_of(extractor)), main_button(extractor)
    top, end = tree.first_runs[anchor], tree.first_runs[or_root(button)]
    runs = {*range(top - _RUNS_BEFORE, top + _RUNS_AFTER), *range(end - _RUNS_AFTER, end)}
    priced = {
        run
        for found in page.prices
        if found.run in runs
        for run in range(found.run, tree.run_at(found.amount.stop - 1) + 1)
    }
    withheld = page.mentions["no_price"]
    labels = {run for concept in _PRICE_LABELS for run in page.mentions[concept]}
    for run in sorted(run for run in runs if 0 <= run < len(tree.runs)):
        is_lone = run not in priced and _is_lone_sign(tree.runs[run])
        signs = indicators(
            withheld=run in withheld,
            lone_sign=is_lone,
            lone_label=run in labels
            and tree.run_lengths[run] < _MAX_SIGN_RUN
            and priced.isdisjoint(range(run - 2, run + 3)),
        )
        for kind in signs:
            node = tree.run_nodes[run]
            if not (page.styles.look(node).hidden or in_other_card(extractor, node)):
                first.setdefault(kind, run)

    nodes = {*range(anchor, min(anchor + _NODES, len(tree.tags)))}
    nodes.update(range(max(button - _NODES, anchor), button) if button != NOWHERE else ())
    for node in sorted(nodes):
        is_price_box = tree.length(node) < _MAX_EMPTY_BOX_TEXT and "price" in page.hints(node)
        if is_price_box and (gap := _emptiness(extractor, node)):
            first.setdefault(gap, tree.first_runs[node])
    return first


def _is_lone_sign(text: str) -> bool:
    """A currency sign with no amount, or with a zero."""
    if len(text) > _MAX_SIGN_RUN:
        return False
    parts = (part.strip("0.,*-:") for part in text.split())
    return any(p in currencies.signs() and p not in currencies.local_signs() for p in parts)


def _emptiness(extractor: Extractor, node: int) -> str | None:
    page, tree = extractor.page, extractor.tree
    if not {"old", "aside", "save"}.isdisjoint(page.hints(node)):
        return None
    if tree.tags[node] in ("input", "meta", "link", "img", "script", "style", "svg"):
        return None
    outer = tree.wrapper(node) if tree.length(node) else node
    parent = or_root(tree.parents[outer])
    is_part = "price" in page.hints(parent) and tree.count(parent, page.price_nodes)
    if tree.count(node, page.price_nodes) or (is_part and tree.length(node)):
        return None
    if page.styles.look(node).hidden or in_other_card(extractor, node):
        return None
    return "empty part" if is_part else "worded box" if tree.length(node) > 4 else "empty box"
