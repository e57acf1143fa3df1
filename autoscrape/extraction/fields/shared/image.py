"""The main picture."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from autoscrape.extraction.blocks.cards import card_around
from autoscrape.extraction.blocks.scoring import Genre
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE, or_root
from autoscrape.extraction.fields.shared.agreement import same_address
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.fields.shared.name import anchor_of, is_about
from autoscrape.extraction.signals.priors import ELSEWHERE, alike
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.normalising import squash
from autoscrape.extraction.text.vocabulary import any_of
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.model import Weights
from autoscrape.extraction.voting.signals import indicators
from autoscrape.extraction.voting.voters import claim_vote, own_votes

_SOURCES = "data-zoom-image data-src data-original data-lazy-src src data-srcset srcset".split()
_DECORATION = re.compile(any_of("urls", "decorations"))
PICTURE_FILE = re.compile(r"\.(?:jpe?g|png|webp|gif|avif)$", re.I)
# Their pictures are logos, portraits and shop fronts.
_OWNERS = ("organization", "person", "website", "store", "shop", "business", "brand")

_Entry = tuple[str | None, int, list[Vote]]  # the URL, its node, its votes


def _pictures(extractor: Extractor, genre: Genre) -> list[Candidate[str]]:
    entries = list(_claimed(extractor, genre))
    entries += _shown(extractor, genre, count=2 if entries else 8)
    candidates = []
    for url, node, votes in entries:
        if url:
            votes.append(Vote(NOWHERE, "picture", indicators(decoration=is_decoration(url))))
            candidates.append(Candidate(url, url, node, votes))
    return candidates


def first_picture(page: Page, node: int) -> str | None:
    pictures = page.tree.inside(node, page.tree.by_tag["img"])[:4]
    sources = (source_of(page, picture) for picture in pictures)
    return next((url for url in sources if url and not is_decoration(url)), None)


def _claimed(extractor: Extractor, genre: Genre) -> Iterator[_Entry]:
    page = extractor.page
    for key in ("image", "og:image", "twitter:image"):
        claims = page.markup.claims.get(key, ())[:6]
        claims = sorted(claims, key=lambda claim: not claim.subject)  # a product's come first
        if claim := next((c for c in claims if not (c.aside or c.kind.endswith(_OWNERS))), None):
            subject = [is_about(extractor, claim.subject)] if genre == "shop" else []
            yield page.link(claim.value), NOWHERE, [claim_vote(claim, *subject)]


def _shown(extractor: Extractor, genre: Genre, count: int) -> Iterator[_Entry]:
    page, tree, anchor = extractor.page, extractor.tree, or_root(anchor_of(extractor, genre))
    heading = squash(tree.text_of(anchor)[:200])
    for rank, node in enumerate(_nearest_pictures(page, anchor, count)):
        alt, width = squash(tree.get(node, "alt")[:200]), tree.get(node, "width")[:4]
        signals = indicators(
            shown=True,
            first=rank == 0,
            alt_is_name=len(alt) > 3 and (alt in heading or heading in alt),
            small=width.isdecimal() and int(width) < 120,
            large=width.isdecimal() and int(width) >= 250,
            in_card=genre == "shop" and card_around(page, node),
        )
        yield (
            source_of(page, node),
            node,
            [*own_votes(extractor.page, node), Vote(node, "picture", signals)],
        )


def _nearest_pictures(page: Page, anchor: int, count: int) -> list[int]:
    tree, nearest = page.tree, dict[int, None]()
    for ancestor in tree.lineage(anchor):
        nearest.update(dict.fromkeys(tree.inside(ancestor, tree.by_tag["img"])[:count]))
        if len(nearest) >= count:
            break
    return list(nearest)[:count]


def source_of(page: Page, node: int) -> str | None:
    """The picture that an `img` shows once lazy loading has run."""
    element = page.tree.elements[node]
    for attribute in filter(element.keys().__contains__, _SOURCES):
        value = element.get(attribute, "").strip()
        if value and "srcset" in attribute:
            value = value.split()[0].rstrip(",")
        if url := page.link(value):
            return url
    return None


def is_decoration(url: str) -> bool:
    file = "/" + "/".join(url.lower().partition("?")[0].split("/")[3:][-2:])
    return bool(_DECORATION.search(file))


def _same_picture(answer: str, label: str) -> bool:
    """A query only sizes or dates a picture whose path names a file."""
    if PICTURE_FILE.search(urls.split(label).path):
        return same_address(answer.partition("?")[0], label.partition("?")[0])
    return same_address(answer, label)


_PRIORS: Weights = {
    "markup": {"key image": 4, "key og:image": 3, "key twitter:image": 2, "other subject": -5},
    "picture": {
        **{"shown": -1, "first": 1, "alt_is_name": 2, "large": 1},
        **{"small": -3, "in_card": -4, "decoration": -7},
    },
    "self": {"product": 0.7, "main": 0.7, "logo": -4},
    "region": {"caption": 1, "product": 0.5, **alike(-3, "logo share author"), **ELSEWHERE},
}
IMAGE: Field[str] = Field(
    name="image",
    nominate=partial(_pictures, genre="shop"),
    holder="product",
    early=True,
    agrees=_same_picture,
    priors=_PRIORS,
)
ARTICLE_IMAGE = replace(
    IMAGE,
    name="article_image",
    nominate=partial(_pictures, genre="news"),
    holder="article",
)
