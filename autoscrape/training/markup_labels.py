"""Labels from pages whose markup agrees with their visible text."""

from __future__ import annotations

import ast
import gzip
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from scrapy.http import Headers, HtmlResponse
from w3lib.http import headers_raw_to_dict

from autoscrape.errors import AutoscrapeError
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.document.parsing import MAX_SIZE, read_page
from autoscrape.extraction.signals.surroundings import is_disowned
from autoscrape.extraction.text.amounts import parse_amount
from autoscrape.extraction.text.domains import domain_of
from autoscrape.extraction.text.normalising import squash
from autoscrape.plugin.internals import decompress
from autoscrape.training.example import Example, load_page

_PAGE_SUFFIXES = (".html", ".htm", ".html.gz", ".htm.gz")


def saved_pages(path: Path) -> Iterator[Example]:
    """The saved pages at or under a path, and the responses of a Scrapy HTTP cache there."""
    if not path.exists():
        raise AutoscrapeError(f"cannot read {path}: no such file or folder")
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if file.name == "response_body":
            folder = file.parent
            page = partial(_cached_page, folder)
            yield Example(str(folder), _cached_url(folder), "", "product", {}, page)
        elif file.name.lower().endswith(_PAGE_SUFFIXES):
            yield Example(str(file), None, "", "product", {}, partial(read_page, file))


def _cached(folder: Path, name: str) -> bytes:
    """With HTTPCACHE_GZIP every file is compressed, the description included."""
    with (folder / "meta").open("rb") as description:
        is_gzipped = description.read(2) == b"\x1f\x8b"
    with gzip.open(folder / name) if is_gzipped else (folder / name).open("rb") as file:
        return file.read(MAX_SIZE + 1)


def _cached_url(folder: Path) -> str | None:
    """From the cache's plain description. Its pickled twin is never opened."""
    try:
        return str(ast.literal_eval(_cached(folder, "meta").decode())["response_url"])
    except (OSError, EOFError, ValueError, SyntaxError, KeyError, zlib.error):
        return None


def _cached_page(folder: Path) -> str:
    try:
        headers = Headers(headers_raw_to_dict(_cached(folder, "response_headers")))
        body = _cached(folder, "response_body")
        if coding := headers.get("Content-Encoding"):  # the cache holds bodies as they were sent
            body = decompress(body, coding.lower(), MAX_SIZE)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise AutoscrapeError(f"cannot read the cached response in {folder}: {error}") from error
    return HtmlResponse("http://localhost/", headers=headers, body=body).text


def teachers(pages: Iterable[Example], skipped: list[str]) -> Iterator[Example]:
    """The pages that can teach, labelled by their markup and to be read without it."""
    for example in pages:
        try:
            page = load_page(example)
        except AutoscrapeError as error:
            skipped.append(f"{example.id}: {error}")
            continue
        if fields := _agreed(page):
            site = example.site or domain_of(page.url) or "unknown"
            yield replace(
                example, url=page.url, site=site, type="product", fields=fields, bare=True
            )


def _agreed(page: Page) -> dict[str, list[str]]:
    markup = page.markup
    names = {c.value for c in markup.find("name") if "product" in c.kind and not c.aside}
    claims = [
        c for c in markup.find("price", "product:price:amount", "og:price:amount") if not c.aside
    ]
    currency = markup.currency
    prices = {parse_amount(claim.value, currency) for claim in claims}
    shown = {found.amount.value for found in page.prices if not is_disowned(page, found)}
    if len(prices) != 1 or not prices <= shown:
        return {}
    fields = {"price": [str(prices.pop())]}
    if len(names) == 1 and squash(name := names.pop()) in squash(page.tree.text):
        fields["name"] = [name]
    return fields
