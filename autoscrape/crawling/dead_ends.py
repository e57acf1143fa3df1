"""Giving up on a kind of URL whose pages keep bringing nothing new."""

from __future__ import annotations

import re
from typing import NamedTuple

from autoscrape.crawling.frontier import Frontier
from autoscrape.crawling.links import is_identifying
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.url_identity import without_tracking

_DATE_AT_END = re.compile(r"(?:19|20)\d\d(?:[-/]\d\d?){1,2}/?$")
_DIGITS = re.compile(r"\d+")
_WARY, _IN_A_FOLDER, _AT_THE_TOP = 3, 12, 60  # barren pages in a row
_ONCE_FRUITFUL = 5  # times as many


class _Kind(NamedTuple):
    name: str
    limit: int  # of barren pages in a row


def _kind_of(url: str) -> _Kind:
    url = without_tracking(url)
    path, query = urls.split(url).path, urls.query_of(url)
    first, *deeper = _DIGITS.sub("0", path).strip("/").split("/")
    if unknown := sorted(key for key in query if not is_identifying(key)):
        return _Kind("?" + unknown[0], _WARY)  # filters and calendars multiply without end
    if _DATE_AT_END.search(path):
        return _Kind(f"dated {first}", _WARY)
    if deeper:
        return _Kind(f"{first}/{len(deeper)}", _IN_A_FOLDER)
    return _Kind("top " + "&".join(sorted(query)), _AT_THE_TOP)


def is_exhausted(frontier: Frontier, site: str, url: str) -> bool:
    name, limit = _kind_of(url)
    if frontier.count(site, f"fruitful {name}", 0):
        limit *= _ONCE_FRUITFUL
    return frontier.count(site, f"barren {name}", 0) >= limit


def note_fruitful(frontier: Frontier, site: str, url: str) -> None:
    name = _kind_of(url).name
    frontier.count(site, f"fruitful {name}")
    frontier.count(site, f"barren {name}", -frontier.count(site, f"barren {name}", 0))


def note_barren(frontier: Frontier, site: str, url: str, is_hub: bool) -> None:
    """A hub of new links is forgiven, except where new links are the trap."""
    name, limit = _kind_of(url)
    if not is_hub or limit == _WARY:
        frontier.count(site, f"barren {name}")
