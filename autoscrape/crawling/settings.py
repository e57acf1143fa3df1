"""How the generic spiders crawl, unless the user's settings say otherwise."""

from __future__ import annotations

from importlib.metadata import version
from typing import Any

from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.redirect import MetaRefreshMiddleware
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.extensions.feedexport import FeedExporter
from scrapy.extensions.spiderstate import SpiderState
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object
from scrapy.utils.python import global_object_name

from autoscrape import exporters
from autoscrape.addon import Addon
from autoscrape.crawling.deadline import InTime
from autoscrape.crawling.links.indexes import MAX_INDEX_SIZE
from autoscrape.crawling.links.load_more import Fragments
from autoscrape.crawling.network.open_files import most_connections
from autoscrape.crawling.network.private import GuardedHandler, PrivateLiterals, PrivateNames
from autoscrape.crawling.network.robots import Robots
from autoscrape.crawling.network.site_requests import (
    UNTHROTTLED,
    Refreshes,
    SiteCookies,
    SiteRequests,
)
from autoscrape.crawling.nights.unchanged import Conditional
from autoscrape.crawling.results.feeds import Feeds, WholeFileStorage
from autoscrape.crawling.results.recorder import Recording
from autoscrape.crawling.scheduling.order import Holding, Replaying
from autoscrape.crawling.scheduling.scheduler import SiteScheduler
from autoscrape.errors import AutoscrapeError
from autoscrape.extraction.voting.model_file import load_model
from autoscrape.extraction.wanted import read_wanted
from autoscrape.plugin.internals import keep_suffix_list_offline, skip_unused_remote_control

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
    settings.set("CONCURRENT_REQUESTS", most_connections(128), "addon")
    for name, value in _DEFAULTS.items():
        if not isinstance(value, dict):
            settings.set(name, value, "addon")
        elif not settings.getpriority(name):
            settings[name].update(value, "addon")
    _amend(settings, "DOWNLOAD_HANDLERS", dict.fromkeys(("file", "data", "ftp", "s3")))
    if settings.getbool("TWISTED_REACTOR_ENABLED", True):
        _amend(settings, "DOWNLOAD_HANDLERS", dict.fromkeys(("http", "https"), GuardedHandler))
    _amend(settings, "DOWNLOAD_SLOTS", {UNTHROTTLED: {"delay": 0, "concurrency": 32}})
    _amend(
        settings,
        _MIDDLEWARES,
        {PrivateLiterals: 30, SiteRequests: 40, SiteCookies: 710, PrivateNames: 910},
    )
    _substitute(settings, _MIDDLEWARES, RobotsTxtMiddleware, Robots)
    _substitute(settings, _MIDDLEWARES, MetaRefreshMiddleware, Refreshes)
    keep_suffix_list_offline()
    skip_unused_remote_control(settings)


def configure(settings: BaseSettings) -> None:
    """Call it once the crawler exists: until then, a runner may merge the project's over ours."""
    be_polite(settings)
    Addon().update_settings(settings)
    exporters._install(settings)
    _amend(settings, _MIDDLEWARES, {Replaying: 1, Fragments: 545, Conditional: 895})
    _amend(settings, _MIDDLEWARES, {InTime: 985, Holding: 990})
    uncached = "HTTPCACHE_IGNORE_HTTP_CODES"
    settings.set(uncached, [*settings.getlist(uncached), 304], settings.getpriority(uncached) or 0)
    _amend(settings, "FEED_STORAGES", dict.fromkeys(("", "file"), WholeFileStorage))
    _substitute(settings, "EXTENSIONS", FeedExporter, Feeds)
    # One would unpickle a file of the job folder, and the other record the items a second time.
    for needless in (SpiderState, Recording):
        settings.set_in_component_priority_dict("EXTENSIONS", needless, None)
    if fields := settings.getlist("AUTOSCRAPE_FIELDS"):
        fields += ["page_read_at"] * settings.getbool("AUTOSCRAPE_QUICK")
        columns = read_wanted(fields, load_model(settings.get("AUTOSCRAPE_MODEL")))
        settings.set("FEED_EXPORT_FIELDS", columns, "addon")
    # The spiders choose their own items, and their order and resuming rest on this scheduler.
    settings.set("AUTOSCRAPE_EMIT", False, "cmdline")
    settings.set("SCHEDULER", SiteScheduler, "spider")
    if load_object(settings["SCHEDULER"]) is not SiteScheduler:
        raise AutoscrapeError("this spider needs its own scheduler: leave SCHEDULER unset")


def check_components(crawler: Crawler) -> None:
    """Without one of these, a crawl would go wrong in silence."""
    needed = [PrivateLiterals, PrivateNames, SiteRequests, SiteCookies, Fragments, Conditional]
    needed += [Holding, Replaying, InTime]
    missing = [kind for kind in needed if not crawler.get_downloader_middleware(kind)]
    if crawler.settings.getdict("FEEDS") and not crawler.get_extension(Feeds):
        missing.append(Feeds)
    if missing:
        names = ", ".join(map(global_object_name, missing))
        raise AutoscrapeError(f"this spider needs {names}, which the settings leave out")


def _amend(settings: BaseSettings, name: str, entries: dict[Any, Any]) -> None:
    """Add the entries that the user has not set."""
    chosen = settings.getdict(name)
    if name in (_MIDDLEWARES, "EXTENSIONS"):  # A component may be named by its class or its path.
        entries = {kind: entries[kind] for kind in entries.keys() - map(load_object, chosen)}
    settings.set(name, entries | chosen, settings.getpriority(name) or 0)


def _substitute(settings: BaseSettings, name: str, theirs: type, ours: type) -> None:
    """Put ours in the place of Scrapy's component, wherever the user has moved that."""
    entries = [*settings.getdict(f"{name}_BASE").items(), *settings.getdict(name).items()]
    names = (theirs, global_object_name(theirs))
    _amend(settings, name, {ours: [order for kind, order in entries if kind in names][-1]})
    chosen = {kind: order for kind, order in settings.getdict(name).items() if kind not in names}
    settings.set(name, chosen | {names[1]: None}, settings.getpriority(name) or 0)
