"""What in a product's URL names the product, and what only the way to it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from autoscrape.crawling.links.tokens import looks_random
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.url_meaning import (
    is_identifying,
    is_language,
    is_rearranging,
    page_number,
)
from autoscrape.extraction.text.url_parameters import is_referral, without_parameters
from autoscrape.urls.page_key import PageKey

_DIGIT = re.compile(r"\d")
_MAX_PARAMETERS, _MAX_ADDED = 6, 2


def card_keys(cards: list[str]) -> list[PageKey]:
    """Where the rest tells a page's cards apart, other parameters only say what was clicked."""
    bare, whole = list(map(PageKey.of_ids, cards)), list(map(PageKey.of, cards))
    return bare if len(set(bare)) == len(set(whole)) > 1 else whole


def link_ids(cards: list[str]) -> dict[str, list[str]]:
    """Return for each link what tells its card from the page's others: its key, and any one id."""
    cards = list(dict.fromkeys(cards))
    queries = [urls.query_of(f"//{PageKey.of_ids(url)}") for url in cards]
    uses = Counter(pair for query in queries for pair in query.items())
    shared = {name for (name, _), count in uses.items() if count > 1}
    ids_by_link = {}
    for url, key, query in zip(cards, card_keys(cards), queries, strict=True):
        ids = (f"{n}={v}" for n, v in query.items() if n not in shared and _DIGIT.search(v))
        ids_by_link[url] = [key, *(f"{key.address}?{pair}" for pair in ids)]
    return ids_by_link


def steady(url: str, key: PageKey) -> str:
    """Drop the parameters that `key` lacks and that may differ on the next crawl."""
    needed = urls.query_of(key.url)

    def is_passing(name: str, value: str) -> bool:
        is_arranging = is_rearranging(name) and not is_language(name)
        is_noise = is_referral(name) or looks_random(value) or page_number(f"?{name}={value}")
        return name not in needed and not is_identifying(name) and bool(is_arranging or is_noise)

    return without_parameters(url, is_passing)


def place_of(key: PageKey, listing: str | None = None) -> str:
    """Return what holds under any category: a path's numbers and end, and its own parameters."""
    *folders, last = key.address.split("/")[1:] or [""]
    handed_on = {*PageKey.of(listing).query.split("&")} if listing else set()
    pairs = [
        pair
        for pair in key.query.split("&")
        if pair not in handed_on and not is_language(pair.partition("=")[0])
    ]
    steps = listing and urls.split(listing).path.split("/")
    numbered = [step for step in folders if _DIGIT.search(step) and step not in (steps or ())]
    return " ".join([*numbered, last, *filter(None, pairs)])


def repeats(url: str, product: str) -> bool:
    """Tell whether the URL holds what names the product in another: its ids, or its path's end."""
    steps, query = urls.split(product).path.strip("/").split("/"), urls.query_of(product)
    names = {value for name, value in query.items() if _DIGIT.search(value)} or {
        *steps[-1:],
        *query.values(),
    }
    return names <= {*urls.split(url).path.split("/"), *urls.query_of(url).values()}


def shorter_forms(url: str) -> Iterator[PageKey]:
    """Yield the keys that this URL extends by a few parameters, or by a step or two."""
    names = list(urls.query_of(url))[:_MAX_PARAMETERS]
    for count in range(_MAX_ADDED + 1):
        for dropped in map(set, combinations(names, count)):
            yield PageKey.of(without_parameters(url, lambda name, _: name in dropped))  # noqa: B023
    path = PageKey.of(url).address
    for _ in range(_MAX_ADDED):
        path, _, step = path.rpartition("/")
        if path.count("/") and not _DIGIT.search(step):
            yield PageKey(path + "?")
