"""Matching a long stream of offers on several cores."""

from __future__ import annotations

import multiprocessing
import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import islice
from typing import Any

from autoscrape.comparing.goods import Offer, OwnProduct
from autoscrape.comparing.matcher import Match, Matcher

_BATCH = 2000
_MOST_PROCESSES = 4  # Each holds the whole index, and more would only wait for the reading.
_Found = list[list[tuple[Any, ...]]]  # A match goes back with its product's number.

_matcher: Matcher
_numbers: dict[OwnProduct, int]


def on_all_cores(
    matcher: Matcher, products: Sequence[OwnProduct], offers: Iterator[Offer]
) -> Iterator[tuple[Offer, list[Match]]]:
    """Yield each offer with its matches, in order. Few are under way, so memory stays flat."""
    count, context = min(os.cpu_count() or 1, _MOST_PROCESSES), multiprocessing.get_context("spawn")
    under_way = deque[tuple[list[Offer], Future[_Found]]]()
    with ProcessPoolExecutor(count, context, _prepare, (matcher, products)) as pool:
        while (batch := [*islice(offers, _BATCH)]) or under_way:
            if batch:
                under_way.append((batch, pool.submit(_match, batch)))
            if not batch or len(under_way) > 2 * count:
                done, future = under_way.popleft()
                for offer, found in zip(done, future.result(), strict=True):
                    yield offer, [Match(products[number], offer, *rest) for number, *rest in found]


def _prepare(matcher: Matcher, products: Sequence[OwnProduct]) -> None:
    global _matcher, _numbers
    _matcher, _numbers = matcher, {product: number for number, product in enumerate(products)}


def _match(offers: list[Offer]) -> _Found:
    return [[(_numbers[m.product], *m[2:]) for m in _matcher.matches(offer)] for offer in offers]
