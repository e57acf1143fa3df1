"""Rows of page numbers, known by counting up rather than by their names."""

from __future__ import annotations

from itertools import islice

from w3lib.url import add_or_replace_parameter

from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.text.url_meaning import page_number

_MAX_DIGITS = 4
_MARK_LEVELS = 3
_BRACKETS = "[]()| "
_MAX_GAP = 2  # runs from one number to the next


def current_number(page: Page) -> int:
    """The number that a pager shows as current or leaves unlinked, else the URL's."""
    tree, marked, unlinked = page.tree, list[int](), list[int]()
    numbers = {
        run: int(digits)
        for run in tree.runs_of_length(range(1, _MAX_DIGITS + 1))
        if (digits := tree.runs[run].strip(_BRACKETS)).isdecimal()
    }
    for run, number in numbers.items():
        node = tree.run_nodes[run]
        if _counts_up(page, numbers, run) or "pager" in page.region(node):
            if _is_marked(page, node):
                marked.append(number)
            elif tree.enclosing(node, "a") == NOWHERE:
                unlinked.append(number)
    shown = marked or ([] if page_number(page.url) else unlinked)
    return shown[0] if shown else page_number(page.url) or 1


def _counts_up(page: Page, numbers: dict[int, int], run: int) -> bool:
    """Whether the number before it or after it stands beside it, as a link."""
    return any(
        numbers.get(other := run + side * gap) == numbers[run] + side
        and page.link(_href(page, page.tree.run_nodes[other]))
        for side in (-1, 1)
        for gap in range(1, _MAX_GAP + 1)
    )


def _href(page: Page, node: int) -> str:
    link = page.tree.enclosing(node, "a")
    return "" if link == NOWHERE else page.tree.get(link, "href")


def _is_marked(page: Page, node: int) -> bool:
    tree = page.tree
    holders = (
        h for h in islice(tree.lineage(node), _MARK_LEVELS) if tree.length(h) < 5 * _MAX_DIGITS
    )
    return any("current" in page.hints(h) or tree.get(h, "aria-current") for h in holders)


def next_controls(page: Page, current: int) -> dict[int, str]:
    """Radio buttons and buttons that would send the next page's number, with that page's URL."""
    tree, controls = page.tree, {}
    for node in (*tree.by_tag["input"], *tree.by_tag["button"]) if page.url else ():
        if tree.get(node, "value") == str(current + 1) and tree.get(node, "type") != "hidden":
            name = tree.get(node, "name")
            if page_number(f"?{name}=2") and not page.is_disabled(node):
                controls[node] = add_or_replace_parameter(page.url or "", name, str(current + 1))
    return controls
