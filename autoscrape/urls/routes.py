"""`#/` routes. Within a crawl one is a query parameter, so that it tells pages apart."""

from __future__ import annotations

from urllib.parse import quote, unquote

PARAMETER = "_hash"


def is_route(fragment: str) -> bool:
    return fragment.startswith(("/", "!")) and bool(fragment.strip("/!"))


def as_query(url: str) -> str:
    address, _, fragment = url.partition("#")
    if not is_route(fragment):
        return address
    return f"{address}{'&' if '?' in address else '?'}{PARAMETER}={quote(fragment)}"


def as_fragment(url: str) -> str:
    address, found, route = url.partition(PARAMETER + "=")
    return f"{address[:-1]}#{unquote(route)}" if found and address[-1] in "?&" else url
