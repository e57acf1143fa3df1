"""Parts of a site's URLs that change on every visit, and so make no new page."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from zlib import crc32

from autoscrape.crawling.choosing.links import all_links
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.url_identity import url_identity, without_parameters
from autoscrape.extraction.text.url_meaning import is_identifying, is_routing, page_number

_RANDOM = re.compile(
    r"(?=.*\d)[^-_]{6,}|[\da-f-]{32,}|[\w-]{20,}|[a-f]{6,}|(?:[a-z]*[A-Z]){2}\w{4,}"
)
_LINKS_COMPARED = 40
_PAGES_COMPARED = 6

_Part = str | int  # a parameter's name, or a place in the path


def looks_random(value: str) -> bool:
    return bool(_RANDOM.fullmatch(value))


class Tokens:
    """A token shows in the links that recur from page to page: the menu's all differ in it."""

    def __init__(self) -> None:
        self._parts: dict[_Part, int] = {}  # with a value's length
        self._earlier: dict[int, str] = {}  # a part's value, by a digest of the rest of its link
        self._pages = 0

    def watch(self, page: Page) -> None:
        self._pages += 1
        if self._pages > _PAGES_COMPARED:
            self._earlier.clear()
            return
        changed, steady, seen = Counter[_Part](), 0, dict[int, str]()
        lengths = {}
        for url, text, *_ in all_links(page)[:_LINKS_COMPARED]:
            for part, value, rest in [(None, "", url), *_parts(url)]:
                seen[digest := crc32(f"{part} {text} {rest}".encode())] = value
                if part is None:
                    steady += digest in self._earlier
                elif self._earlier.get(digest, value) != value:
                    changed[part] += 1
                    lengths[part] = len(value)
        self._earlier |= seen
        for part, count in changed.items():
            if count > max(2 * steady, 1):
                self._parts[part] = lengths[part]

    def removed(self, url: str) -> str:
        if not self._parts:
            return url
        parts = urls.split(without_parameters(url, lambda name, _: name in self._parts))
        steps = enumerate(parts.path.split("/"))
        kept = [
            step for place, step in steps if self._parts.get(place) != len(step) or step.isalpha()
        ]
        return parts._replace(path="/".join(kept) or "/").geturl()

    def identity(self, url: str) -> str:
        return url_identity(self.removed(url))


def _parts(url: str) -> Iterator[tuple[_Part, str, str]]:
    """Each part that could be a token: its value, and the URL without it."""
    for name, value in urls.query_of(url).items():
        is_an_id = is_identifying(name) and (value.isdigit() or not looks_random(value))
        if not (is_an_id or is_routing(name, value) or page_number(f"?{name}={value}")):
            yield name, value, without_parameters(url, lambda other, _, name=name: other == name)  # type: ignore[misc]
    parts = urls.split(url)
    steps = parts.path.split("/")
    for place, step in enumerate(steps):
        if looks_random(step):
            yield place, step, f"{steps[:place]}{steps[place + 1 :]}{parts.query}"
