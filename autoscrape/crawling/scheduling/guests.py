"""Guesses are fetched as a guest, outside the session in which prices are read.

So whatever a guessed link switches is thrown away. A site that shows a guest nothing gets its
guesses again, with the session.
"""

from __future__ import annotations

from collections.abc import Iterator

from scrapy.http import Response

from autoscrape.crawling.records.record import SiteRecord
from autoscrape.crawling.visit import Kind, Lead, Visit
from autoscrape.extraction.document.page import Page
from autoscrape.plugin.analysis import Analysis

_LEAST_LINKS = 3  # A wall has no menu.


def note_answer(record: SiteRecord, response: Response, analysis: Analysis | None) -> None:
    request, session = response.request, record.state.session
    assert request
    visit = Visit.of(request)
    if not visit.is_guest:
        session.has_cookies |= "Cookie" in request.headers or "Set-Cookie" in response.headers
        session.is_chosen |= visit.kind == Kind.START and "?" in request.url
    elif analysis and analysis.result.page_type != "other":
        session.shows_guests = True
    elif analysis and not _is_wall(analysis.extractor.page):
        session.plain_pages += 1


def is_like_the_session(record: SiteRecord, visit: Visit) -> bool:
    """Where the session has no cookies, a guest sees the same."""
    return not (visit.is_guest and record.state.session.has_cookies)


def note_guess(record: SiteRecord, url: str, visit: Visit) -> None:
    session = record.state.session
    if not (session.shows_guests or session.is_needed):
        record.guesses[visit.key] = [url, visit._asdict()]


def guesses_to_repeat(record: SiteRecord) -> Iterator[Lead]:
    """Call it when all else has been read."""
    state, session = record.state, record.state.session
    if session.shows_guests or session.is_needed or not session.has_cookies:
        return
    if state.met and 2 * session.plain_pages >= session.guests:
        return
    session.is_needed = True
    for kind, _ in [*record.url_kinds.stored()]:
        del record.url_kinds[kind]
    for key, (url, values) in [*record.guesses.stored()]:
        record.give_another_chance(key, url)
        visit = Visit.from_values(values)
        yield Lead(url, visit, visit.kind)


def _is_wall(page: Page) -> bool:
    tree = page.tree
    asks_to_log_in = any(tree.get(node, "type") == "password" for node in tree.by_tag["input"])
    return asks_to_log_in or (len(tree.by_tag["a"]) < _LEAST_LINKS and not tree.menus)
