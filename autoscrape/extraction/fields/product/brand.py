"""The main product's brand."""

from __future__ import annotations

import re
from collections.abc import Iterator

from autoscrape.extraction.document.tree import NOWHERE
from autoscrape.extraction.fields.shared.name import name, name_key
from autoscrape.extraction.fields.shared.short_values import (
    PHRASE,
    Find,
    around_name,
    claimed,
    labelled,
    named_like,
    seen,
    stand,
)
from autoscrape.extraction.text.normalising import squash
from autoscrape.extraction.voting.election import Candidate, contest
from autoscrape.extraction.voting.extractor import Reading
from autoscrape.extraction.voting.signals import true

_SHORT = re.compile(r"(?=.*[^\W\d]).{2,40}")
_TRIMMINGS = "[]【】®™,-"
_BRAND_KEYS = ("brand", "manufacturer", "product:brand", "og:brand")


@contest
def brand(reading: Reading) -> list[Candidate]:
    page = reading.page
    finds = [
        *claimed(reading, page.markup.find(*_BRAND_KEYS)),
        *claimed(
            reading,
            [c for c in page.state.find("brand") if not c.key.lower().endswith(("id", "url"))],
        ),
        *labelled(reading, "brand", PHRASE),
        *named_like(reading, "brand", _SHORT),
        *_links_by_the_name(reading),
    ]
    finds += _first_words(reading, {squash(find.value) for find in finds})
    finds += _before_the_name(reading)
    if site := page.markup.first("og:site_name"):
        finds.append(Find(site, "site", NOWHERE, [(NOWHERE, "markup", ["site"])]))
    finds = [find._replace(value=find.value.partition(" | ")[0]) for find in finds]  # a slogan
    return stand(reading, [f for f in finds if len(f.value) <= 50 and not f.value.isdigit()])


def _first_words(reading: Reading, found: set[str]) -> Iterator[Find]:
    """A name's first words are a brand only if the page also shows them on their own."""
    page, parts = reading.page, (reading.elect(name).value or "").split()
    for count in range(1, min(len(parts), 3)):
        start = " ".join(parts[:count]).strip(_TRIMMINGS)
        if squash(start) in found | page.site_names or page.shows_alone(start):
            yield Find(start, "name", NOWHERE, [(NOWHERE, "name", [f"first {count}"])])


def _before_the_name(reading: Reading) -> Iterator[Find]:
    """Titles put the brand before a name that lacks it: "Acme Oak Tray | Corner Shop"."""
    parts = [squash(part) for part in (reading.elect(name).value or "").split()[:2]]
    title = reading.page.title.split()
    for count in range(1, 4):
        is_joined = title[count - 1 : count] and title[count - 1][-1] not in "|:-–—"
        if parts and is_joined and [*map(squash, title[count : count + len(parts)])] == parts:
            start = " ".join(title[:count]).strip(_TRIMMINGS)
            yield Find(start, "title", NOWHERE, [(NOWHERE, "name", ["before it"])])


def _links_by_the_name(reading: Reading) -> Iterator[Find]:
    page, tree = reading.page, reading.tree
    title, product = page.title_key, name_key(reading)
    for run in around_name(reading, 4, 6):
        text, link = tree.runs[run], tree.enclosing(tree.run_nodes[run], "a")
        if len(text) > 30:
            continue
        to_brand = link != NOWHERE and re.search(
            "brand|manufact|vendor|marke|marca|marque", tree.get(link, "href"), re.I
        )
        key = squash(text)
        is_echoed = product.startswith(key) or (key in title and key not in product)
        if to_brand or (is_echoed and key not in page.site_names):
            signals = true(link=link != NOWHERE, to_brand=to_brand)
            yield seen(reading, text, "beside", tree.run_nodes[run], (NOWHERE, "link", signals))
