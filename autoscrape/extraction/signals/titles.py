"""How a text compares with the page's titles, and the parts of a title."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import unquote

from autoscrape.extraction.document.markup import Claim
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.normalising import squash, tokens
from autoscrape.extraction.voting.signals import indicators, scale, share

_SEPARATOR = re.compile(r"\s+[-–—:·•»>/~]{1,2}\s+|\s*[|｜│]\s*|_|：|:\s|\s*::\s*")
_MAX_HEADING = 300


class References:
    """What a candidate's text is compared with."""

    def __init__(self, page: Page, claims: list[Claim]) -> None:
        tree = page.tree
        heading = next((n for n in tree.by_tag["h1"] if 0 < tree.length(n) < _MAX_HEADING), None)
        texts = {
            "title": page.title,
            "social": page.social_title,
            "markup": claims[0].value if claims else "",
            "h1": "" if heading is None else tree.text_of(heading),
        }
        self._page = page
        self._trimmed = {
            label: squash(_without_site(page, text)) for label, text in texts.items() if text
        }
        self._texts = {k: (squash(text), set(tokens(text))) for k, text in texts.items() if text}
        self._slug = set(tokens(unquote(urls.split(page.url).path)))
        self._known: dict[str, list[str]] = {}

    def compare(self, text: str, key: str) -> list[str]:
        if text not in self._known:
            self._known[text] = self._compare(text, key)
        return self._known[text]

    def _compare(self, text: str, key: str) -> list[str]:
        own, sites = set(tokens(text)), self._page.site_names
        signals = ["stands", *scale("length", len(key) // 4)]
        for label, (squashed, others) in self._texts.items():
            if key == squashed:
                signals.append("is " + label)
            if label == "title" and key in squashed:  # the title-match rule
                signals += share("part of title", len(key) / len(squashed))
            signals += share("words in " + label, len(own & others) / max(len(own), 1))
        agreeing = [label for label, trimmed in self._trimmed.items() if trimmed == key]
        signals += [f"is trimmed {label}" for label in agreeing]
        for label, trimmed in self._trimmed.items():
            if trimmed != key:
                signals += (f"{how} {label}" for how in ("against", *_overlap(key, trimmed)))
        signals.append("agrees with " + " ".join(agreeing))
        signals += share("words in url", len(own & self._slug) / max(len(own), 1))
        signals += indicators(
            site=key in sites,
            holds_site=any(site in key for site in sites),
            alt=text.lower() in self._page.alts.values(),
            separated=_SEPARATOR.search(text),
            bar="|" in text or "｜" in text,
            cut_short=text.endswith(("...", "…")),
        )
        concepts = self._page.lexicon.concepts(text) if len(text) < 30 else ()
        return [*signals, *dict.fromkeys("says " + concept for concept in concepts)]


def _overlap(text: str, other: str) -> list[str]:
    """Headlines often differ only by a kicker before them, or a subtitle after."""
    return indicators(
        starts=other.startswith(text),
        ends=other.endswith(text),
        extends=other and text.startswith(other),
        follows=other and text.endswith(other),
    )


def _without_site(page: Page, title: str) -> str:
    """The title less what follows a bar, and less a first or last part that names the site."""
    cuts = list(_SEPARATOR.finditer(title))
    if not cuts:
        return title
    if names_site(page, squash(title[: cuts[0].start()])) and cuts[0].end() < len(title) / 2:
        return title[cuts[0].end() :]
    if bar := next((cut for cut in cuts if cut[0].strip() in ("|", "｜")), None):
        return title[: bar.start()]
    return title[: cuts[-1].start()] if names_site(page, squash(title[cuts[-1].end() :])) else title


def names_site(page: Page, key: str) -> bool:
    return any(site in key or (len(key) > 3 and key in site) for site in page.site_names)


def segments(title: str) -> Iterator[tuple[str, str]]:
    """A title is a name with the site's own words before or after it."""
    cuts = list(_SEPARATOR.finditer(title))
    yield title, "whole" if cuts else "only"
    if cuts:
        yield title[: cuts[0].start()], "first"
        yield title[cuts[0].end() :], "all but first"
    if len(cuts) > 1:
        yield title[: cuts[-1].start()], "all but last"
        yield title[cuts[0].end() : cuts[1].start()], "second"


def title_parts(title: str) -> list[str]:
    return [part for part in _SEPARATOR.split(title) if part.strip()]
