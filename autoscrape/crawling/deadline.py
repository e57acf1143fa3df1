"""Ending a crawl in time. Requests stop early enough for the feed and the history to be written."""

from __future__ import annotations

import ctypes
import math
import multiprocessing
import re
import time
from typing import Any, NamedTuple

from scrapy import Request
from scrapy.settings import BaseSettings

from autoscrape.errors import AutoscrapeError
from autoscrape.plugin.component import Component
from autoscrape.plugin.internals import wait_in_slot

_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_PART = re.compile(
    r"\s*(\d+(?:[.,]\d+)?)\s*(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)"
)
_SHARE_TO_END, _MOST_TO_END = 0.2, 30  # This much is kept for ending, in seconds at most.
_AN_ITEM = 0.002  # So many seconds more are kept for each item.
_LATE = 0.05  # A download is cut so long after the deadline, which makes that its cause.


class TimeLimit(NamedTuple):
    began: float  # All moments here are on the wall clock, which every process shares.
    seconds: float

    @classmethod
    def read(cls, settings: BaseSettings, began: float) -> TimeLimit | None:
        if (given := settings.get("AUTOSCRAPE_TIME_LIMIT")) is None:
            return None
        text = str(given).strip().lower()
        seconds = sum(float(n.replace(",", ".")) * _UNITS[u[0]] for n, u in _PART.findall(text))
        if _PART.sub("", text) or not seconds:
            raise AutoscrapeError(f"a time limit looks like 6h, 1h30m or 45s, unlike {given!r}")
        return cls(began, seconds)

    def last_request_at(self, items: int) -> float:
        to_end = min(_SHARE_TO_END * self.seconds, _MOST_TO_END) + _AN_ITEM * items
        return self.began + self.seconds - to_end


class Deadline:
    """When requests stop. It lies in shared memory, so the main process can move a worker's."""

    def __init__(self, moment: float = math.inf) -> None:
        self.is_set = moment < math.inf
        shared = multiprocessing.get_context("spawn").RawValue
        self._moment = shared("d", moment) if self.is_set else ctypes.c_double(moment)

    @property
    def moment(self) -> float:
        return float(self._moment.value)

    def move_to(self, moment: float) -> None:
        self._moment.value = moment

    def seconds_left(self) -> float:
        return max(self.moment - time.time(), 0)

    def is_up(self) -> bool:
        return not self.seconds_left()


class OutOfTimeError(Exception):
    def __init__(self) -> None:
        super().__init__("the time limit is reached")


class InTime(Component):
    """Downloader middleware: no download outlasts the deadline."""

    def process_request(self, request: Request) -> None:
        spider: Any = self._crawler.spider
        if spider.deadline.is_set:
            left = spider.deadline.seconds_left() - wait_in_slot(self._crawler, request)
            if left <= 0:
                raise OutOfTimeError
            meta = request.meta
            meta["download_timeout"] = min(meta.get("download_timeout") or math.inf, left + _LATE)
