""" "Load more" without a browser: the URL on its button, and the fragment that comes back."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from html import escape
from typing import Any

from scrapy import Request
from scrapy.http import HtmlResponse, Response, TextResponse

from autoscrape.extraction.document.memo import memoized
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.url_meaning import is_action, page_number
from autoscrape.urls.page_key import PageKey

TURNS_PAGE = "autoscrape_turns_page"  # in a request's meta
_ADDRESS = re.compile(r"(?:https?://|\.?/|\?|[\w-]+\.\w{2,4}\?)[^\s{}<>\"']+")
_NAMED_MORE = re.compile(r"load-?_?more|show-?_?more|next-?_?(?:page|url)|infinite", re.I)
_MAX_CONTROLS = 2000
_MAX_LABEL = 50
_HEAD = 4096  # bytes
_MAX_JSON_DEPTH = 4


@memoized
def more_buttons(page: Page) -> list[int]:
    """Those below the last price, so not the ones that unfold a description or a filter."""
    tree, last = page.tree, max(page.price_nodes[-1:], default=0)
    floor = page.price_nodes[len(page.price_nodes) // 2] if last else 0
    said = {tree.run_nodes[run] for run in page.mentions["more"]}
    return [
        node
        for node in range(floor, min(last + _MAX_CONTROLS, len(tree.tags)))
        if tree.length(node) < _MAX_LABEL
        if tree.count(node, sorted(said)) or _NAMED_MORE.search(_names(page, node))
        if not page.is_disabled(node)
    ]


def _names(page: Page, node: int) -> str:
    element = page.tree.elements[node]
    return " ".join([*element.keys(), element.get("class", ""), element.get("id", "")])


def more_url(page: Page) -> str | None:
    for node in more_buttons(page):
        for name, value in page.tree.elements[node].items():
            url = page.link(value) if _ADDRESS.fullmatch(value) and name != "src" else None
            if not url or is_action(url) or PageKey.of(url) == PageKey.of(page.url):
                continue
            if name != "href" or page_number(url) or urls.query_of(url):
                return url
    return None


class Fragments:
    """Downloader middleware: a next page that comes as bare cards, or in JSON, is a listing."""

    def process_response(self, request: Request, response: Response) -> Response:
        if not (request.meta.get(TURNS_PAGE) and isinstance(response, TextResponse)):
            return response
        head = response.body[:_HEAD].lower()
        if not head.lstrip().startswith((b"{", b"[")) and (b"<html" in head or b"<title" in head):
            return response
        try:
            html = "".join(_markup_in(json.loads(response.text), "", _MAX_JSON_DEPTH))
        except (ValueError, RecursionError):
            html = response.text
        request.meta["autoscrape_page_type"] = "listing"
        return response.replace(cls=HtmlResponse, body=f"<div>{html}</div>", encoding="utf-8")


def _markup_in(value: Any, key: str, depth: int) -> Iterator[str]:
    if isinstance(value, str) and "</" in value:
        yield value
    elif isinstance(value, str) and "next" in key.lower() and _ADDRESS.fullmatch(value):
        yield f'<link rel="next" data-next-url="{escape(value)}">'
    elif isinstance(value, dict | list) and depth:
        for name, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _markup_in(part, f"{key} {name}", depth - 1)
