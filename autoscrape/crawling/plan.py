"""A generic spider's arguments, checked."""

from __future__ import annotations

import hashlib
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

from autoscrape.comparing.goods import OwnProduct
from autoscrape.crawling.strategies import CARDS, SEARCH, SITE, STRATEGIES, WATCH, Strategy
from autoscrape.errors import AutoscrapeError
from autoscrape.plugin.site_rules import RulesBySite, SiteRules
from autoscrape.tables.addresses import Start
from autoscrape.tables.shop_list import Entry, read_shops
from autoscrape.urls.page_key import PageKey
from autoscrape.urls.site import Site

ARGUMENTS = ("urls", "strategy", "max_pages", "max_items", "shard", "search")


@dataclass(frozen=True)
class Plan:
    listed: dict[Site, list[Start]]  # This is the whole list by host, whatever the shard.
    sites: list[Site]  # These are this shard's hosts. Their stores are found during the crawl.
    bad_lines: list[str]
    strategy: Strategy
    max_pages: int  # Zero means no limit.
    max_items: int
    entries: list[Entry]  # Only a watch list has them.
    wanted: list[OwnProduct]  # Only a search has them.

    @classmethod
    def read(
        cls,
        strategies: Sequence[Strategy],
        urls: str | Sequence[str] = (),
        strategy: str = "site",
        max_pages: str | int = 0,
        max_items: str | int = 0,
        shard: str = "1/1",
        search: str | None = None,
    ) -> Plan:
        chosen = STRATEGIES.get(strategy.strip().lower())
        if search is not None:
            if chosen != SITE or {CARDS, SEARCH}.isdisjoint(strategies):
                raise AutoscrapeError("a search is for products, and takes no strategy")
            chosen = SEARCH
        elif chosen is None or chosen not in strategies:
            names = ", ".join(known.name for known in strategies)
            raise AutoscrapeError(f"strategy must be one of {names}, not {strategy!r}")
        split = re.fullmatch(r"\s*(\d+)\s*/\s*(\d+)\s*", shard)
        if not split or not 1 <= int(split[1]) <= int(split[2]):
            raise AutoscrapeError(f"shard must look like 2/4, counting from 1, not {shard!r}")
        sources = [urls] if isinstance(urls, str) else map(str, urls)
        starts, bad_lines, entries = read_shops(sources, is_watch_list=chosen == WATCH)
        if not starts:
            raise AutoscrapeError(
                "\n".join([*bad_lines, "no site to crawl: give URLs or a list of them as urls"])
            )
        listed = defaultdict(list)
        for start in starts:
            listed[Site.of(start.url)].append(start)

        def is_in_shard(site: str) -> bool:
            return crc32(site.encode()) % int(split[2]) == int(split[1]) - 1

        watched = [entry for entry in entries if chosen == WATCH and is_in_shard(entry.site)]
        caps = _cap("max_pages", max_pages), _cap("max_items", max_items)
        sites, wanted = [*filter(is_in_shard, listed)], []
        if search is not None:
            from autoscrape.comparing.wanted import read_wanted  # It is slow to import.

            catalogue = read_wanted(search)
            wanted, bad_lines = catalogue.products, [*bad_lines, *catalogue.warnings]
        return cls(dict(listed), sites, bad_lines, chosen, *caps, watched, wanted)

    @property
    def purpose(self) -> str:
        """Name its strategy, and what it searches for."""
        names = [(product.description, product.gtin) for product in self.wanted]
        return f"{self.strategy.name} {digest(names)}" if names else self.strategy.name

    def start_keys(self, sites: Sequence[Site]) -> list[PageKey]:
        return sorted(PageKey.of(start.url) for site in sites for start in self.starts(site))

    def starts(self, site: Site, stores: Sequence[Site] = ()) -> list[Start]:
        """Return the site's listed URLs, but for those that lie in one of these stores under it."""
        within = [store for store in stores if site in store.lineage()[1:]]
        return [
            start
            for start in self.listed[site.host]
            if site.holds(start.url) and not any(store.holds(start.url) for store in within)
        ]

    @cached_property
    def listed_pages(self) -> set[PageKey]:
        return set(self.start_keys([*self.listed]))

    def of(self, site: Site, rules_by_site: RulesBySite) -> SitePlan:
        """A site's own rules win over the arguments."""
        rules, strategy = rules_by_site.of(f"//{site}"), self.strategy
        pages = self.max_pages if rules.max_pages is None else rules.max_pages
        items = self.max_items if rules.max_items is None else rules.max_items
        if rules.strategy and strategy not in (WATCH, SEARCH):
            strategy = STRATEGIES[rules.strategy]
        return SitePlan(site, strategy, pages or math.inf, items or math.inf, rules, self)


class SitePlan(NamedTuple):
    site: Site
    strategy: Strategy
    max_pages: float
    max_items: float
    rules: SiteRules
    whole: Plan

    @property
    def origin(self) -> str:
        """Name what the crawl covers of the site, so that the history compares like with like."""
        if self.strategy.covers_site:
            return self.strategy.name
        name = self.whole.purpose if self.strategy == SEARCH else self.strategy.name
        return f"{name} {digest([*map(str, self.whole.start_keys([self.site]))])}"

    def leaves_to_another(self, url: str) -> bool:
        """Tell whether the crawl of another listed site reaches the URL.

        Only the list decides it, so the answer is the same in every worker.
        """
        other = Site.of(url)
        if other == self.site.host or other not in self.whole.listed or self.strategy == WATCH:
            return False
        return self.strategy.covers_site or PageKey.of(url) in self.whole.listed_pages


def digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def _cap(name: str, value: str | int) -> int:
    if not str(value).strip().isdecimal():
        raise AutoscrapeError(f"{name} must be a whole number, or 0 for no limit, not {value!r}")
    return int(value)
