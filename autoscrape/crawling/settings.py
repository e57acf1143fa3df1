"""How the generic spiders crawl, unless the user's settings say otherwise."""

from __future__ import annotations

from importlib.metadata import version
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from autoscrape import exporters
from autoscrape._scrapy_internals import keep_suffix_list_offline
from autoscrape.addon import Addon
from autoscrape.crawling.choosing.indexes import MAX_INDEX_SIZE
from autoscrape.crawling.choosing.load_more import Fragments
from autoscrape.crawling.feeds import Feeds, WholeFileStorage
from autoscrape.crawling.network.private import GuardedHandler, PrivateLiterals
from autoscrape.crawling.network.robots import Robots
from autoscrape.crawling.network.site_requests import (
    UNTHROTTLED,
    Refreshes,
    SiteCookies,
    SiteRequests,
)
from autoscrape.crawling.queueing.scheduler import SiteScheduler
from autoscrape.extraction.voting.model_file import load_model
from autoscrape.extraction.wanted import read_wanted

_AMENDED = (
    "DEFAULT_REQUEST_HEADERS",
    "DOWNLOAD_HANDLERS",
    "DOWNLOAD_SLOTS",
    "DOWNLOADER_MIDDLEWARES",
    "SPIDER_MIDDLEWARES",
    "ITEM_PIPELINES",
    "EXTENSIONS",
    "FEED_EXPORTERS",
    "FEED_STORAGES",
)
_DEFAULTS = {
    "AUTOSCRAPE_STYLESHEETS": True,
    "AUTOSCRAPE_MAX_PAUSE": 120,
    "AUTOSCRAPE_MAX_OUTAGE": 60,
    "ROBOTSTXT_OBEY": True,
    "AUTOTHROTTLE_ENABLED": True,
    "AUTOTHROTTLE_START_DELAY": 1.0,
    "AUTOTHROTTLE_MAX_DELAY": 30.0,
    "DOWNLOAD_DELAY": 0.25,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 2,
    "CONCURRENT_REQUESTS": 128,
    "CONCURRENT_ITEMS": 8,  # Scrapy starts this many tasks for every page, whatever it yields
    "DOWNLOAD_TIMEOUT": 30,
    "DOWNLOAD_MAXSIZE": MAX_INDEX_SIZE,
    "METAREFRESH_MAXDELAY": 11,  # a slower refresh only renews a page that someone has read
    "RETRY_TIMES": 3,
    "REACTOR_THREADPOOL_MAXSIZE": 20,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    # With no Accept-Language, a shop answers in its own language and currency.
    "DEFAULT_REQUEST_HEADERS": {"Accept-Language": None},
}
_MIDDLEWARES = "DOWNLOADER_MIDDLEWARES"


def be_polite(settings: BaseSettings) -> None:
    settings.set("USER_AGENT", f"autoscrape/{version('scrapy-autoscrape')} (Scrapy)", "addon")
    for name, value in _DEFAULTS.items():
        if not isinstance(value, dict):
            settings.set(name, value, "addon")
        elif not settings.getpriority(name):
            settings[name].update(value, "addon")
    _amend(settings, "DOWNLOAD_HANDLERS", dict.fromkeys(("file", "data", "ftp", "s3")))
    if settings.getbool("TWISTED_REACTOR_ENABLED", True):
        _amend(settings, "DOWNLOAD_HANDLERS", dict.fromkeys(("http", "https"), GuardedHandler))
    _amend(settings, "DOWNLOAD_SLOTS", {UNTHROTTLED: {"delay": 0, "concurrency": 32}})
    _amend(settings, _MIDDLEWARES, {PrivateLiterals: 30, SiteRequests: 40, SiteCookies: 710})
    for ours, theirs in (
        (Robots, "robotstxt.RobotsTxtMiddleware"),
        (Refreshes, "redirect.MetaRefreshMiddleware"),
    ):
        _substitute(settings, _MIDDLEWARES, f"scrapy.downloadermiddlewares.{theirs}", ours)
    keep_suffix_list_offline()


def configure(settings: BaseSettings) -> None:
    be_polite(settings)
    Addon().update_settings(settings)
    exporters._install(settings)
    _amend(
        settings, _MIDDLEWARES, {Fragments: 545, "autoscrape.crawling.revisits.Conditional": 560}
    )
    _amend(settings, "FEED_STORAGES", dict.fromkeys(("", "file"), WholeFileStorage))
    _substitute(settings, "EXTENSIONS", "scrapy.extensions.feedexport.FeedExporter", Feeds)
    # It would unpickle a file of the job folder, for a state that these spiders do not have.
    _amend(settings, "EXTENSIONS", {"scrapy.extensions.spiderstate.SpiderState": None})
    settings["EXTENSIONS"]["autoscrape.monitoring.recorder.Recording"] = (
        None  # they do it themselves
    )
    if fields := settings.getlist("AUTOSCRAPE_FIELDS"):
        columns = read_wanted(fields, load_model(settings.get("AUTOSCRAPE_MODEL")))
        settings.set("FEED_EXPORT_FIELDS", columns, "addon")
    # The spiders choose their own items, and their order and resuming rest on this scheduler.
    settings.set("AUTOSCRAPE_EMIT", False, "cmdline")
    settings.set("SCHEDULER", SiteScheduler, "spider")
    # A runner merges its settings over a crawler's again, which would undo these at priority 0.
    for name in _AMENDED:
        priority = max(settings.getpriority(name) or 0, SETTINGS_PRIORITIES["addon"])
        settings.set(name, settings.getdict(name), priority)


def _amend(settings: BaseSettings, name: str, entries: dict[Any, Any]) -> None:
    """Add the entries that the user has not set."""
    settings.set(name, entries | settings.getdict(name), settings.getpriority(name) or 0)


def _substitute(settings: BaseSettings, name: str, theirs: str, ours: type) -> None:
    """Ours takes the place of Scrapy's component, unless the user has placed or disabled that."""
    if theirs not in settings.getdict(name):
        _amend(settings, name, {theirs: None, ours: settings[f"{name}_BASE"][theirs]})
