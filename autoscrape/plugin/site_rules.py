"""`sites.toml`: what a user says about single sites."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from autoscrape.extraction.fields.overrides import Selector, overrides
from autoscrape.extraction.voting.extractor import Override
from autoscrape.urls.site import Site


@dataclass(frozen=True)
class SiteRules:
    headers: dict[str, str] = field(default_factory=dict)
    cookies: dict[str, str] = field(default_factory=dict)
    currency: str | None = None
    allow: tuple[re.Pattern[str], ...] = ()
    deny: tuple[re.Pattern[str], ...] = ()
    strategy: str | None = None
    max_pages: int | None = None
    max_items: int | None = None
    delay: float | None = None
    browser: str | None = None
    fields: dict[str, Selector] = field(default_factory=dict)
    written: str = ""  # the table as it was read

    def permits(self, url: str) -> bool:
        is_allowed = not self.allow or any(pattern.search(url) for pattern in self.allow)
        return is_allowed and not any(pattern.search(url) for pattern in self.deny)

    @property
    def has_cookies(self) -> bool:
        return bool(self.cookies) or "cookie" in map(str.lower, self.headers)

    @property
    def overrides(self) -> dict[str, Override]:
        return overrides(self.fields, self.currency)


NO_RULES = SiteRules()


class RulesBySite:
    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.tables: dict[Site, SiteRules] = {}
        if path:
            from autoscrape.plugin.sites_file import read_sites_file  # It is slow to import.

            tables = read_sites_file(Path(path))
            self.tables = {site: SiteRules(**values) for site, values in tables.items()}

    def of(self, url: str | None) -> SiteRules:
        """Return the rules of the nearest folder, host or domain that the URL lies in."""
        sites = Site.at(url or "").lineage() if self.tables else []
        return next((self.tables[site] for site in sites if site in self.tables), NO_RULES)

    def delay_of(self, host: Site) -> float:
        """The stores of a mall share its server, so the longest of their delays holds."""
        stores = (rules for site, rules in self.tables.items() if site.host == host)
        return max(rules.delay or 0 for rules in (self.of(f"//{host}"), *stores))

    def unmatched(self, listed: Collection[Site]) -> list[Site]:
        """Return the sites whose tables are neither for a listed host nor for a part of one."""
        covered = {above for host in listed for above in host.lineage()}
        return [
            site
            for site in self.tables
            if site not in covered and not any(above in listed for above in site.lineage())
        ]
