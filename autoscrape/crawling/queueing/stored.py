"""A request as the queue keeps it: plain JSON, without credentials."""

from __future__ import annotations

import json
import logging
import secrets
from typing import Any

from cachetools import LRUCache
from scrapy import Request

from autoscrape.crawling.choosing.navigation import MakeRequest
from autoscrape.crawling.visit import TICKET, Visit
from autoscrape.extraction.text import urls

logger = logging.getLogger("autoscrape")

LEFT = "autoscrape_left"  # in a request's meta: why it is left for a later run
_PLAIN_META = frozenset(
    f"autoscrape_visit {TICKET} guessed_scheme depth redirect_urls redirect_times redirect_ttl "
    "redirect_reasons".split()
)
_PASSING_META = (
    "download_",
    "autoscrape",
    "dont_",
    "playwright",
    "handle_httpstatus",
)  # set again on each download
_REFERER, _PRIVATE = "autoscrape_referer", "autoscrape_private"
_MAX_PRIVATE = 10_000  # different sets of headers


def kept_meta(request: Request) -> dict[str, Any]:
    return {
        name: value
        for name, value in request.meta.items()
        if name in _PLAIN_META or not name.startswith(_PASSING_META)
    }


class Shelf:
    """Headers and other components' meta may be secret, so they stay in this process."""

    def __init__(self, request: MakeRequest) -> None:
        self._request = request
        self._private = LRUCache[str, Any](_MAX_PRIVATE)
        self._salt = secrets.token_hex(4)

    def pack(self, request: Request) -> str:
        meta, headers = kept_meta(request), request.headers.copy()
        plain = {name: meta.pop(name) for name in _PLAIN_META if name in meta}
        if referer := headers.pop("Referer", None):
            plain[_REFERER] = referer[0].decode("latin-1")
        headers.pop("Cookie", None)  # the cookie middleware sets it afresh
        if meta or headers:
            plain[_PRIVATE] = handle = f"{hash((self._salt, repr(meta), repr(headers))):x}"
            self._private[handle] = meta, headers
        return json.dumps([request.url, request.priority, plain])

    def unpack(self, stored: str) -> Request | None:
        """Only data is read back: no callback, class or scheme of the store's choosing."""
        try:
            url, priority, plain = json.loads(stored)
            if not urls.absolute(None, url):
                return None
            meta, headers = self._private.get(plain.get(_PRIVATE), ({}, {}))
            kept = {name: plain[name] for name in _PLAIN_META if name in plain}
            request = self._request(url, priority, meta | kept)
            request.headers.update(headers)
            if _REFERER in plain:
                request.headers["Referer"] = plain[_REFERER].encode("latin-1")
            Visit.of(request)
        except (ValueError, TypeError, AttributeError, KeyError):
            logger.warning("Dropped a queued entry that is not a request: %.80r", stored)
            return None
        return request
