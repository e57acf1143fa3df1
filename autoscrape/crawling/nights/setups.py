"""What decides how a page is read. A change in it may look like a change in the shop."""

from __future__ import annotations

import hashlib
from importlib.metadata import version
from pathlib import Path

from scrapy.settings import BaseSettings

from autoscrape.crawling.plan import digest
from autoscrape.plugin.site_rules import SiteRules


class Setups:
    def __init__(self, settings: BaseSettings) -> None:
        paths = filter(None, map(settings.get, ("AUTOSCRAPE_MODEL", "AUTOSCRAPE_WORDS")))
        files = [hashlib.sha256(Path(path).read_bytes()).hexdigest() for path in paths]
        self._shared = [version("scrapy-autoscrape"), files]

    def of(self, rules: SiteRules) -> str:
        return digest([self._shared, rules.written])
