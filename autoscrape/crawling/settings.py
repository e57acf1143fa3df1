"""How the generic spiders crawl, unless the user's settings say otherwise."""

from __future__ import annotations

from importlib.metadata import version

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from autoscrape import exporters
from autoscrape.addon import Addon
from autoscrape.crawling import browser, indexes
from autoscrape.crawling.scheduler import SiteScheduler, SlotBySite

_AMENDED = (
    "DEFAULT_REQUEST_HEADERS",
    "DOWNLOAD_HANDLERS",
    "DOWNLOADER_MIDDLEWARES",
    "SPIDER_MIDDLEWARES",
    "ITEM_PIPELINES",
    "FEED_EXPORTERS",
)
_DEFAULTS = {
    "AUTOSCRAPE_STYLESHEETS": True,
    "ROBOTSTXT_OBEY": True,
    "ROBOTSTXT_USER_AGENT": "autoscrape",
    "AUTOTHROTTLE_ENABLED": True,
    "AUTOTHROTTLE_START_DELAY": 1.0,
    "AUTOTHROTTLE_MAX_DELAY": 30.0,
    "DOWNLOAD_DELAY": 0.25,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 2,
    "CONCURRENT_REQUESTS": 128,
    "DOWNLOAD_TIMEOUT": 30,
    "DOWNLOAD_MAXSIZE": indexes.MAX_INDEX_SIZE,
    "REACTOR_THREADPOOL_MAXSIZE": 20,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    # With no Accept-Language, a shop answers in its own language and currency.
    "DEFAULT_REQUEST_HEADERS": {"Accept-Language": None},
    "DOWNLOAD_HANDLERS": dict.fromkeys(("file", "data", "ftp", "s3")),
}


def be_polite(settings: BaseSettings) -> None:
    settings.set("USER_AGENT", f"autoscrape/{version('scrapy-autoscrape')} (Scrapy)", "addon")
    for name, value in _DEFAULTS.items():
        if not isinstance(value, dict):
            settings.set(name, value, "addon")
        elif not settings.getpriority(name):
            settings[name].update(value, "addon")


def configure(settings: BaseSettings) -> None:
    be_polite(settings)
    Addon().update_settings(settings)
    exporters._install(settings)
    settings.setdefault_in_component_priority_dict("DOWNLOADER_MIDDLEWARES", SlotBySite, 40)
    # The spiders choose their own items, and their order and resuming rest on this scheduler.
    settings.set("AUTOSCRAPE_EMIT", False, "cmdline")
    settings.set("SCHEDULER", SiteScheduler, "spider")
    browser.configure(settings)
    # A runner merges its settings over a crawler's again, which would undo these at priority 0.
    for name in _AMENDED:
        settings.set(
            name,
            dict(settings[name]),
            max(settings.getpriority(name) or 0, SETTINGS_PRIORITIES["addon"]),
        )
