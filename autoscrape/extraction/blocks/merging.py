"""Stage 1, step 4: flag a parent when enough of its children are flagged."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import ROOT

_MAX_ROUNDS = 12


def merge_flags(page: Page, flags: Iterable[int], share: float) -> set[int]:
    tree = page.tree
    body = next(iter(tree.by_tag["body"]), ROOT)
    newest, merged = set(flags), set(flags)
    flagged_children: dict[int, int] = defaultdict(int)
    for _ in range(_MAX_ROUNDS):
        parents = [tree.parents[node] for node in newest]
        for parent in parents:
            flagged_children[parent] += 1
        newest = {
            parent
            for parent in set(parents) - merged
            if parent > body
            and flagged_children[parent] >= share * _children_with_text(page, parent)
        }
        if not newest:
            break
        merged |= newest
    return merged


@memoized
def _children_with_text(page: Page, node: int) -> int:
    tree = page.tree
    return sum(tree.first_runs[child] < tree.last_runs[child] for child in tree.children(node))
