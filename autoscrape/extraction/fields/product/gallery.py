"""All of the main product's pictures."""

from __future__ import annotations

import re
from collections.abc import Iterable

from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.tree import NOWHERE, or_root
from autoscrape.extraction.fields.product.offer_area import in_other_card
from autoscrape.extraction.fields.shared.definition import Field
from autoscrape.extraction.fields.shared.image import IMAGE, PICTURE_FILE, is_decoration, source_of
from autoscrape.extraction.fields.shared.name import anchor_of, is_about
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.vocabulary import any_of
from autoscrape.extraction.voting.election import Candidate, Vote
from autoscrape.extraction.voting.extractor import Extractor
from autoscrape.extraction.voting.signals import indicators, scale

_SIZE = re.compile(rf"(?:[-_@.]{any_of('urls', 'picture sizes')})+$", re.I)
_SIZED = re.compile(r"(\S+?),?\s+(\d+)(?:\.\d+)?[wx]")
_LARGE = ("data-large_image", "data-zoom-image", "data-zoom", "data-full", "data-large")
_MAX_PICTURES = 150
_MAX_GALLERY_TEXT = 600
_LEAST_WIDTH = 30


def _key(url: str) -> str:
    """The same for a picture's sizes."""
    parts = urls.split(url)
    if not PICTURE_FILE.search(parts.path):
        return parts.path + parts.query
    *folders, name = PICTURE_FILE.sub("", parts.path).lower().split("/")
    stem = _SIZE.sub("", name)
    # A name such as 1 or main is told apart only by its folders.
    return (
        stem
        if len(stem) > 8
        else "/".join([*filter(lambda f: not _SIZE.match("-" + f), folders), stem])
    )


def _size(url: str) -> int:
    """A file with no size in its name is the original."""
    mark = _SIZE.search(PICTURE_FILE.sub("", urls.split(url).path))
    numbers = re.findall(r"\d{2,4}", mark[0] if mark else "") or re.findall(
        r"\bw(?:idth)?=(\d+)", url
    )
    return int(numbers[0]) if numbers else 0 if mark else 10_000


def _each_once(pictures: Iterable[str | None]) -> list[str]:
    largest: dict[str, str] = {}
    for url in pictures:
        if url and not is_decoration(url):
            largest[_key(url)] = max(largest.get(_key(url), url), url, key=_size)
    return list(largest.values())


def _largest(page: Page, picture: int) -> str | None:
    tree, link = page.tree, page.tree.enclosing(picture, "a")
    linked = page.link(tree.get(link, "href")) if link != NOWHERE else None
    if linked and PICTURE_FILE.search(urls.split(linked).path):
        return linked
    sizes = _SIZED.findall(tree.get(picture, "data-srcset") or tree.get(picture, "srcset"))
    widest = max(sizes, key=lambda size: int(size[1][:6]), default=("",))[0].lstrip(",")
    large = next(filter(None, (tree.get(picture, name) for name in _LARGE)), widest)
    return (page.link(large) if "/" in large or "." in large else None) or source_of(page, picture)


def _shown(extractor: Extractor, first: str) -> tuple[int, list[str]]:
    """The largest box around the first picture that holds pictures and little else."""
    page, tree, anchor = extractor.page, extractor.tree, or_root(anchor_of(extractor))
    pictures = tree.by_tag["img"]
    is_first = (
        n for n in pictures[:_MAX_PICTURES] if _key(source_of(page, n) or "") == _key(first)
    )
    box = start = next(is_first, NOWHERE)
    for holder in tree.lineage(start):
        if tree.length(holder) > _MAX_GALLERY_TEXT or tree.tags[holder] in ("main", "body"):
            break
        box = holder
        if tree.contains(holder, anchor):
            break
    if box == NOWHERE:
        return box, []
    own = [
        n
        for n in tree.inside(box, pictures)[:_MAX_PICTURES]
        if n == start or _is_of_the_product(extractor, n, box)
    ]
    return box, _each_once(_largest(page, node) for node in own or [start])


def _is_of_the_product(extractor: Extractor, picture: int, box: int) -> bool:
    page, tree = extractor.page, extractor.tree
    width, link = tree.get(picture, "width")[:4], tree.enclosing(picture, "a")
    target = page.link(tree.get(link, "href")) if link != NOWHERE else None
    leads_away = (
        target
        and urls.split(target).path != urls.split(page.url).path
        and not PICTURE_FILE.search(urls.split(target).path)
    )
    # Beside the name stand badges and payment marks, unless their box says otherwise.
    is_beside_name = tree.contains(box, anchor_of(extractor)) and picture > anchor_of(extractor)
    is_in_gallery = not {"caption", "slider", "card"}.isdisjoint(page.region(tree.parents[picture]))
    is_tiny = width.isdecimal() and int(width) < _LEAST_WIDTH
    return not (
        is_tiny
        or leads_away
        or (is_beside_name and not is_in_gallery)
        or in_other_card(extractor, picture)
    )


def _galleries(extractor: Extractor) -> list[Candidate[list[str]]]:
    page, first = extractor.page, extractor.elect(IMAGE).value
    if not first:
        return []
    claims = [c for c in page.markup.find("image") if c.subject and not c.aside]
    claimed = [
        page.link(c.value) for c in claims if is_about(extractor, c.subject) != "other subject"
    ]
    galleries = {
        "shown": _shown(extractor, first),
        "claimed": (NOWHERE, _each_once([first, *claimed])),
    }
    most = max(len(pictures) for _, pictures in galleries.values())
    return [
        Candidate(
            pictures,
            source,
            node,
            [
                Vote(
                    NOWHERE,
                    "gallery",
                    [
                        source,
                        *scale("pictures", len(pictures)),
                        *indicators(fullest=len(pictures) == most),
                    ],
                )
            ],
        )
        for source, (node, pictures) in galleries.items()
        if pictures
    ]


IMAGE_URLS = Field(
    name="image_urls",
    nominate=_galleries,
    holder="product",
    label="",
    priors={"gallery": {"shown": 1.5, "claimed": 1, "fullest": 2}},
)
