"""A page in, its items out."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any, Protocol
from urllib.parse import unquote

from lxml import etree

from autoscrape.errors import AutoscrapeError
from autoscrape.extraction.collector import collector_paused
from autoscrape.extraction.document.css.sheet import compile_sheet
from autoscrape.extraction.document.css.sources import SheetFinder
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.parsing import check_size, encoding_of, parse
from autoscrape.extraction.document.tree import Tree
from autoscrape.extraction.results import Result, conclude
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.lexicon import load_lexicon
from autoscrape.extraction.voting.extractor import Extractor, Override
from autoscrape.extraction.voting.model_file import load_model
from autoscrape.extraction.wanted import read_wanted

FilePath = str | os.PathLike[str]


class Response(Protocol):
    """What is used of a Scrapy response."""

    @property
    def url(self) -> str: ...
    @property
    def body(self) -> bytes: ...
    @property
    def encoding(self) -> str: ...
    @property
    def selector(self) -> Any: ...


def extract(
    html: str | bytes | Response,
    url: str | None = None,
    page_type: str | None = None,
    model: FilePath | None = None,
    *,
    words: FilePath | None = None,
    stylesheets: Mapping[str, str] | None = None,
    fields: Iterable[str] | None = None,
) -> Result:
    """The products or the article on a page.

    `html` may be a Scrapy response, whose tree and URL are then used.
    Pass `page_type` when you know it. `model` is a file from `autoscrape train`, and `words` a
    further word list. `stylesheets` holds the CSS that the page links, by absolute URL. With
    `fields`, the others stay None. Raises `PageLimitError` for a page past the limits, and
    `ModelError` for a bad model.
    """
    wanted = read_wanted(fields, load_model(model))
    with collector_paused():
        return conclude(open_page(html, url, model, words, stylesheets), page_type, wanted)


def open_page(
    html: str | bytes | Response,
    url: str | None,
    model: FilePath | None,
    words: FilePath | None,
    stylesheets: Mapping[str, str] | None = None,
    overrides: Mapping[str, Override] | None = None,
) -> Extractor:
    lexicon = load_lexicon(os.fspath(words) if words else None)
    find_sheet = _finder(stylesheets) if stylesheets else None
    if isinstance(html, str | bytes):
        root, encoding = parse(html), encoding_of(html)
    else:
        check_size(html.body)
        parsed = getattr(getattr(html, "selector", None), "root", None)
        if not etree.iselement(parsed):
            raise AutoscrapeError(f"{html.url} is not a web page")
        root, url, encoding = parsed, url or html.url, html.encoding
    page = Page(Tree(root), url, lexicon, encoding=encoding, find_sheet=find_sheet)
    return Extractor(page, load_model(model), overrides)


def _finder(stylesheets: Mapping[str, str]) -> SheetFinder:
    texts = {}
    for url, css in stylesheets.items():
        if not (address := urls.absolute(None, url)) or not isinstance(css, str):
            raise ValueError(f"stylesheets must map absolute URLs to text, unlike that of {url!r}")
        texts[unquote(address)] = css
    return lambda url: compile_sheet(texts.get(unquote(url), ""))
