"""Sitemaps, and RSS and Atom feeds."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator

from lxml import etree
from scrapy.http import Response

from autoscrape._scrapy_internals import decompress
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.text import urls

MAX_INDEX_SIZE = 52_428_800  # the sitemap protocol's own limit
_SITEMAP_LINE = re.compile(rb"^[ \t]*sitemap[ \t]*:[ \t]*(\S+)", re.I | re.M)


def sitemaps_in_robots(response: Response) -> list[str]:
    named = (match.decode(errors="replace") for match in _SITEMAP_LINE.findall(response.body))
    return [url for href in named if (url := urls.absolute(response.url, href))]


def feeds_of(page: Page) -> Iterator[str]:
    tree = page.tree
    for node in tree.by_tag["link"]:
        is_feed = tree.get(node, "type").lower() in ("application/rss+xml", "application/atom+xml")
        if is_feed and (url := page.link(tree.get(node, "href"))):
            yield url


def entries(response: Response) -> Iterator[tuple[str, bool]]:
    """Each URL in a sitemap or feed, and whether it is a further sitemap."""
    body = response.body
    try:
        if body.startswith(b"\x1f\x8b"):
            body = decompress(body, b"gzip", MAX_INDEX_SIZE)
        parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
        root = etree.fromstring(body.strip(), parser)
    except (OSError, ValueError, EOFError, zlib.error, etree.XMLSyntaxError):
        return
    for entry in () if root is None else root.iter("{*}url", "{*}sitemap", "{*}item", "{*}entry"):
        for link in entry.iterchildren("{*}loc", "{*}link"):
            if link.get("rel", "alternate") == "alternate" and (
                url := urls.absolute(response.url, link.text or link.get("href", ""))
            ):
                yield url, str(entry.tag).endswith("sitemap")
                break
