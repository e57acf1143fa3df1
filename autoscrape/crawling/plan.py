"""A generic spider's arguments, checked."""

from __future__ import annotations

import hashlib
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from zlib import crc32

from autoscrape._sites import SiteRules, Sites
from autoscrape.crawling.shop_list import Entry, Start, read_shops
from autoscrape.errors import AutoscrapeError
from autoscrape.extraction.text.url_identity import host_of

ARGUMENTS = ("urls", "strategy", "max_pages", "max_items", "shard")


class SitePlan(NamedTuple):
    strategy: str
    max_pages: float
    max_items: float
    rules: SiteRules


@dataclass(frozen=True)
class Plan:
    starts: list[Start]
    problems: list[str]
    strategy: str
    max_pages: int  # 0 for no limit
    max_items: int
    entries: list[Entry]
    rules: Sites = field(default_factory=Sites)

    @classmethod
    def read(
        cls,
        strategies: Sequence[str],
        urls: str | Sequence[str] = (),
        strategy: str = "site",
        max_pages: str | int = 0,
        max_items: str | int = 0,
        shard: str = "1/1",
    ) -> Plan:
        if (strategy := strategy.strip().lower()) not in strategies:
            raise AutoscrapeError(
                f"strategy must be one of {', '.join(strategies)}, not {strategy!r}"
            )
        split = re.fullmatch(r"\s*(\d+)\s*/\s*(\d+)\s*", shard)
        if not split or not 1 <= int(split[1]) <= int(split[2]):
            raise AutoscrapeError(f"shard must look like 2/4, counting from 1, not {shard!r}")
        starts, problems, entries = read_shops([urls] if isinstance(urls, str) else urls)
        if not starts:
            raise AutoscrapeError(
                "\n".join([*problems, "no site to crawl: give URLs or a list of them as urls"])
            )

        def is_ours(start: Start | None) -> bool:
            host = host_of(start.url) if start else ""
            return crc32(host.encode()) % int(split[2]) == int(split[1]) - 1

        caps = _cap("max_pages", max_pages), _cap("max_items", max_items)
        watched = [entry for entry in entries if strategy == "watch" and is_ours(entry.start)]
        return cls([*filter(is_ours, starts)], problems, strategy, *caps, watched)

    def of(self, site: str) -> SitePlan:
        """A site's own rules win over the arguments."""
        rules = self.rules.of(f"//{site}")
        pages = self.max_pages if rules.max_pages is None else rules.max_pages
        items = self.max_items if rules.max_items is None else rules.max_items
        strategy = self.strategy if self.strategy == "watch" else rules.strategy or self.strategy
        return SitePlan(strategy, pages or math.inf, items or math.inf, rules)

    @property
    def sites(self) -> list[str]:
        return list(dict.fromkeys(host_of(start.url) for start in self.starts))

    @property
    def digest(self) -> str:
        """Workers with the same sites and strategy share a crawl."""
        return hashlib.sha256(repr((sorted(self.starts), self.strategy)).encode()).hexdigest()[:12]


def _cap(name: str, value: str | int) -> int:
    if not str(value).strip().isdecimal():
        raise AutoscrapeError(f"{name} must be a whole number, or 0 for no limit, not {value!r}")
    return int(value)
