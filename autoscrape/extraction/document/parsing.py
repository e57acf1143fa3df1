"""Bytes or text to an lxml tree, within the limits."""

from __future__ import annotations

import gzip
import zlib
from pathlib import Path
from typing import NamedTuple

from lxml import etree
from w3lib.encoding import html_to_unicode

from autoscrape.errors import AutoscrapeError, PageLimitError

MAX_SIZE = 20_000_000
MAX_NODES = 200_000
MAX_DEPTH = 1_000
_HEAD = 4096  # bytes in which a page declares its encoding


class SavedPage(NamedTuple):
    html: str | bytes
    url: str | None
    stylesheets: dict[str, str]


def check_size(html: str | bytes) -> None:
    """Refuse a page before its tree costs time and memory."""
    if len(html) > MAX_SIZE:
        raise PageLimitError(f"the page is past the size limit of {MAX_SIZE // 10**6} MB")
    if len(html) > 12 * MAX_NODES:
        brackets = html.count("<") if isinstance(html, str) else html.count(b"<")
        if brackets > 4 * MAX_NODES:
            raise too_many_nodes()


def too_many_nodes() -> PageLimitError:
    return PageLimitError(f"the page is past the limit of {MAX_NODES:,} nodes")


def encoding_of(html: str | bytes) -> str:
    return html_to_unicode(None, html[:_HEAD])[0] if isinstance(html, bytes) else "utf-8"


def decode(html: str | bytes) -> str:
    return html_to_unicode(None, html)[1] if isinstance(html, bytes) else html


def parse(html: str | bytes) -> etree._Element:
    check_size(html)
    body = decode(html).encode(errors="replace").replace(b"\0", b"")
    parser = etree.HTMLParser(
        encoding="utf-8", huge_tree=True, collect_ids=False, remove_comments=True
    )
    root: etree._Element | None = etree.fromstring(body or b" ", parser)
    return etree.Element("html") if root is None else root


def read_page(path: Path) -> bytes:
    """A saved page, gzipped or not. Reading stops just past the size limit."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            return file.read(MAX_SIZE + 1)
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise AutoscrapeError(f"cannot read {path}: {reason}") from error
