"""Sitemaps, and RSS and Atom feeds, read piece by piece."""

from __future__ import annotations

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from lxml import etree
from scrapy.http import Response

from autoscrape.extraction.document.page import Page
from autoscrape.extraction.text import urls

MAX_INDEX_SIZE, MAX_ENTRIES = 52_428_800, 50_000  # the sitemap protocol's own limits
_PIECE = 65_536
_LEAD_IN = b"\xef\xbb\xbf \t\r\n"
_SITEMAP_LINE = re.compile(rb"(?:^|[\r\n])[ \t]*sitemap[ \t]*:[ \t]*(\S+)", re.I)
_OPENING = re.compile(
    rb"(?:<[?!][^>]*>\s*)*<(?:\w+:)?(?:urlset|sitemapindex|rss|feed|RDF)\b|https?://"
)
_RAW_AMPERSAND = re.compile(rb"(<!\[CDATA\[[^\]]*)|&(?!(?:amp|lt|gt|quot|apos|#\w+);)")
_ENTRIES = ("url", "sitemap", "item", "entry")


def sitemaps_in_robots(response: Response) -> list[str]:
    lines = _SITEMAP_LINE.findall(response.body[: 8 * _PIECE].lstrip(_LEAD_IN))
    named = (line.decode(errors="replace") for line in lines)
    return [url for href in named if (url := urls.absolute(response.url, href))]


def feeds_of(page: Page) -> Iterator[str]:
    tree = page.tree
    for node in tree.by_tag["link"]:
        is_feed = tree.get(node, "type").lower() in ("application/rss+xml", "application/atom+xml")
        if is_feed and (url := page.link(tree.get(node, "href"))):
            yield url


def is_index(response: Response) -> bool:
    return bool(_OPENING.match(next(_pieces(response.body), b"").lstrip(_LEAD_IN)))


def entries(response: Response) -> Iterator[tuple[str, bool]]:
    """Each URL in a sitemap or feed, and whether it is a further sitemap."""
    pieces = _pieces(response.body)
    first = next(pieces, b"").lstrip(_LEAD_IN)
    read = _lines if first.startswith(b"http") else _elements
    for href, is_sitemap in islice(read(chain([first], pieces)), MAX_ENTRIES):
        if url := urls.absolute(response.url, href):
            yield url, is_sitemap


def _pieces(body: bytes) -> Iterator[bytes]:
    """Each ends with a tag or a line, so that none splits a URL."""
    file = gzip.GzipFile(fileobj=io.BytesIO(body)) if body[:2] == b"\x1f\x8b" else io.BytesIO(body)
    rest = b""
    with suppress(OSError, EOFError, zlib.error):
        while file.tell() < MAX_INDEX_SIZE and (piece := file.read1(_PIECE)):
            piece = rest + piece
            end = max(piece.rfind(b">"), piece.rfind(b"\n")) + 1
            if not end and len(rest) > _PIECE:
                end = len(piece)
            rest = piece[end:]
            if end:
                yield piece[:end]
    yield rest


def _lines(pieces: Iterator[bytes]) -> Iterator[tuple[str, bool]]:
    for piece in pieces:
        yield from (
            (line.decode(errors="replace"), False) for line in piece.split() if b"://" in line
        )


def _elements(pieces: Iterator[bytes]) -> Iterator[tuple[str, bool]]:
    parser = etree.XMLPullParser(
        ("start",), tag=None, recover=True, resolve_entities=False, no_network=True
    )
    root = None
    with suppress(etree.XMLSyntaxError, ValueError):
        for piece in chain(pieces, [None]):
            if piece is not None:
                parser.feed(_RAW_AMPERSAND.sub(lambda found: found[1] or b"&amp;", piece))
            for _, element in parser.read_events():
                root = element if root is None else root
            holder = None if root is None else next(root.iterchildren("{*}channel"), root)
            if holder is None:
                continue
            # All but the last child are complete, and need no longer be kept.
            for entry in holder[: None if piece is None else -1]:
                name = str(entry.tag).rpartition("}")[2]
                yield _address(entry) if name in _ENTRIES else "", name == "sitemap"
                holder.remove(entry)


def _address(entry: etree._Element) -> str:
    for link in chain(entry.iterchildren("{*}loc", "{*}link"), entry.iterchildren("{*}guid")):
        href = (link.text or "").strip() or link.get("href", "")
        is_address = not str(link.tag).endswith("guid") or href.startswith("http")
        if href and is_address and link.get("rel", "alternate") == "alternate":
            return href
    return ""
