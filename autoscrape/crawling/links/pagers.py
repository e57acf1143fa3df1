"""A list's next page, also where the list does not link it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from zlib import crc32

from w3lib.url import add_or_replace_parameter

from autoscrape.crawling.links.load_more import more_buttons
from autoscrape.crawling.records.record import SiteRecord
from autoscrape.crawling.records.state import ReadList, Shortfall
from autoscrape.crawling.visit import PAGES, Kind, Lead, Visit
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.signals.pagers import current_number
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.normalising import squash
from autoscrape.plugin.analysis import Analysis
from autoscrape.urls.page_key import PageKey

_FORMS = ("page", "p", "/page/", "offset", "start", "pg", "pageno")
_COUNTING_CARDS = ("offset", "start")
_TRIES = 2  # A form is tried on so many lists of a site.
_MAX_FRUITLESS_TURNS = 60  # So many pages of one list in a row may bring nothing new.


def along_its_list(visit: Visit, page: Page, cards: int, counted: int) -> Visit:
    """Return the visit with this page added to its list."""
    if visit.kind not in PAGES or not visit.list_url:
        visit = visit._replace(list_url=page.url or "", turns=0, listed=0, counted=0, pager="")
    return visit._replace(
        turns=visit.turns + 1, listed=visit.listed + cards, counted=max(visit.counted, counted)
    )


def note_list(record: SiteRecord, visit: Visit) -> None:
    key = PageKey.of(visit.list_url)
    pages = math.ceil(visit.turns * max(visit.counted / max(visit.listed, 1), 1))
    is_a_start = visit.kind == Kind.START or ((read := record.lists.get(key)) and read.is_a_start)
    record.lists[key] = ReadList(visit.list_url, pages, bool(is_a_start))


def is_new_to_its_list(record: SiteRecord, analysis: Analysis, visit: Visit) -> bool:
    """Past its end a pager may go on forever, and repeat some page's cards."""
    items = analysis.result.items
    cards = sorted(f"{squash(getattr(item, 'name', '') or '')} {item.image}" for item in items)
    if not items:
        return visit.fruitless_hops <= 1 and visit.kind != Kind.TRIAL
    is_new = record.grids.add(f"{visit.list_url} {crc32(repr(cards).encode())}")
    return is_new and visit.fruitless_hops <= _MAX_FRUITLESS_TURNS


def trials(record: SiteRecord, analysis: Analysis, visit: Visit, news: int) -> Iterator[Lead]:
    """Where a list has more than it links, try the usual parameters for its next page."""
    state, key = record.state, PageKey.of(visit.list_url)
    if visit.kind == Kind.TRIAL and news:
        state.pager = visit.pager
    has_more = not analysis.is_rendered and needs_a_script(analysis.extractor.page)
    missing = visit.counted - visit.listed if visit.counted else int(has_more)
    if missing <= 0 or visit.url_kind:  # A barren filter or search promises nothing.
        del record.shortfalls[key]
    else:
        is_apart = 2 * news * visit.turns >= visit.listed
        is_near_its_end = visit.turns > 1 and missing < visit.listed / visit.turns
        figures = missing, visit.counted, is_apart, is_near_its_end
        record.shortfalls[key] = Shortfall(visit.list_url, *figures)
    is_linked = visit.turns > 1 and not visit.pager  # Its own pager has come to an end.
    is_open = visit.kind == Kind.TRIAL and news and not visit.counted
    if (missing > 0 or is_open) and not (is_linked or visit.url_kind):
        for form in [visit.pager] if visit.pager else _FORMS:
            yield Lead(_next_url(visit, form), visit._replace(pager=form), Kind.TRIAL)


def may_try(record: SiteRecord, visit: Visit) -> bool:
    """Once a form has worked on a site, no other is tried."""
    state = record.state
    if state.pager or visit.turns > 1:
        return state.pager in ("", visit.pager)
    state.pager_tries[visit.pager] = state.pager_tries.get(visit.pager, 0) + 1
    return state.pager_tries[visit.pager] <= _TRIES


def needs_a_script(page: Page) -> bool:
    """Tell whether the list has a button for more, or for its next page, with no address."""
    tree, following = page.tree, str(current_number(page) + 1)
    controls = (*tree.by_tag["a"], *tree.by_tag["button"])
    said_next = sorted(tree.run_nodes[run] for run in page.mentions["next"])
    return bool(more_buttons(page)) or any(
        not page.link(tree.get(node, "href")) and not page.is_disabled(node)
        for node in controls
        if page.price_nodes and node > page.price_nodes[len(page.price_nodes) // 2]
        if 0 < tree.length(node) < 20 and "slider" not in page.region(node)
        if tree.count(node, said_next)
        or (tree.text_of(node) == following and _is_pager(page, node))
    )


def _is_pager(page: Page, node: int) -> bool:
    """A card's sizes count up too, but stand before the last price."""
    return "pager" in page.region(node) or node > page.price_nodes[-1]


def _next_url(visit: Visit, form: str) -> str:
    number = visit.listed if form in _COUNTING_CARDS else visit.turns + 1
    if not form.startswith("/"):
        return add_or_replace_parameter(visit.list_url, form, str(number))
    parts = urls.split(visit.list_url)
    return parts._replace(path=f"{parts.path.rstrip('/')}{form}{number}").geturl()
