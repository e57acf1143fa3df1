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
        self.by_host: dict[Site, SiteRules] = {}
        if path:
            from autoscrape.plugin.sites_file import read_sites_file  # It is slow to import.

            tables = read_sites_file(Path(path))
            self.by_host = {host: SiteRules(**values) for host, values in tables.items()}

    def of(self, url: str | None) -> SiteRules:
        """Return the rules of the URL's host, or of the nearest domain above it."""
        hosts = Site.of(url or "").lineage() if self.by_host else []
        return next((self.by_host[host] for host in hosts if host in self.by_host), NO_RULES)

    def unmatched(self, listed: Collection[Site]) -> list[Site]:
        """Return the hosts whose tables are neither for a listed site nor for a part of one."""
        covered = {host for site in listed for host in site.lineage()}
        return [
            host
            for host in self.by_host
            if host not in covered and not any(site in listed for site in host.lineage())
        ]
