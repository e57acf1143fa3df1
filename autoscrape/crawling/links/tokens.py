"""Parts of a site's URLs that change on every visit, and so make no new page."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from zlib import crc32

from autoscrape.crawling.links.page_links import all_links
from autoscrape.crawling.records.state import TokenEvidence
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.url_meaning import is_identifying, is_routing, page_number
from autoscrape.extraction.text.url_parameters import without_parameters
from autoscrape.urls.page_key import PageKey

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

    def __init__(self, evidence: TokenEvidence) -> None:
        self._evidence = evidence

    def watch(self, page: Page) -> None:
        evidence = self._evidence
        if evidence.pages >= _PAGES_COMPARED:
            evidence.earlier.clear()
            return
        evidence.pages += 1
        changed, steady, seen = Counter[_Part](), 0, dict[str, str]()
        lengths = {}
        for url, text, *_ in all_links(page)[:_LINKS_COMPARED]:
            for part, value, rest in [(None, "", url), *_parts(url)]:
                seen[digest := _digest(f"{part} {text} {rest}")] = _digest(value)
                if part is None:
                    steady += digest in evidence.earlier
                elif evidence.earlier.get(digest, seen[digest]) != seen[digest]:
                    changed[part] += 1
                    lengths[part] = len(value)
        evidence.earlier |= seen
        for part in (part for part, count in changed.items() if count > max(2 * steady, 1)):
            if isinstance(part, str):
                evidence.parameters.append(part)
            else:
                evidence.steps.append([part, lengths[part]])

    def removed(self, url: str) -> str:
        parameters, steps = self._evidence.parameters, self._evidence.steps
        if not (parameters or steps):
            return url
        parts = urls.split(without_parameters(url, lambda name, _: name in parameters))
        path = enumerate(parts.path.split("/"))
        kept = [step for place, step in path if [place, len(step)] not in steps or step.isalpha()]
        return parts._replace(path="/".join(kept) or "/").geturl()

    def key(self, url: str) -> PageKey:
        return PageKey.of(self.removed(url))


def _digest(text: str) -> str:
    return f"{crc32(text.encode()):x}"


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
