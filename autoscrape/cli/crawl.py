"""`autoscrape crawl`"""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from rich.console import Console
from scrapy.exceptions import UsageError
from scrapy.settings import Settings

from autoscrape import exporters
from autoscrape.cli import INCOMPLETE, complain
from autoscrape.cli.progress import live_progress
from autoscrape.crawling.articles import ArticlesSpider
from autoscrape.crawling.base import GenericSpider
from autoscrape.crawling.launch import Launch
from autoscrape.crawling.plan import ARGUMENTS, Plan
from autoscrape.crawling.products import ProductsSpider
from autoscrape.crawling.results.feeds import UNAPPENDABLE, local_path
from autoscrape.crawling.results.summary import SiteSummary
from autoscrape.crawling.spider import SiteSpider
from autoscrape.errors import AutoscrapeError
from autoscrape.plugin.halt import halted
from autoscrape.plugin.internals import feeds_from_flags
from autoscrape.reports.crawl import summary_json, summary_lines, summary_page
from autoscrape.tables.whole_files import check_writable, writing_whole

_SPIDERS: dict[str, type[SiteSpider]] = {"products": ProductsSpider, "articles": ArticlesSpider}
_SITES_A_WORKER = 2  # with fewer, starting one costs more than it saves
_OF_ONE_PROCESS = ("CLOSESPIDER_", "MEMUSAGE_LIMIT")  # These settings begin so.


def run(arguments: Namespace) -> int:
    options: dict[str, Any] = dict(arguments.arguments)
    if unknown := options.keys() - set(ARGUMENTS):
        raise AutoscrapeError(f"-a takes {', '.join(ARGUMENTS)}, not {', '.join(sorted(unknown))}")
    options["urls"] = [*arguments.sources, *filter(None, [options.get("urls")])]
    if (search := getattr(arguments, "search", None)) is not None:
        options["search"] = search
    values, console = _settings(arguments), Console(stderr=True)
    is_live = console.is_terminal and "LOG_LEVEL" not in dict(arguments.settings)
    values.setdefault("LOG_ENABLED", not is_live)
    spider = _SPIDERS[arguments.spider]
    workers = _worker_count(arguments, Plan.read(spider.strategies, **options), values)
    launch = Launch(spider, Settings(values, "cmdline"))
    with live_progress(launch.crawler, console, arguments.spider, is_live):
        launch.run(options | {"_workers": workers, "_began": arguments.began})
    assert isinstance(launch.crawler.spider, GenericSpider)
    assert launch.crawler.spider.run
    summaries = launch.crawler.spider.run.summaries
    for line in summary_lines(summaries, arguments.spider):
        console.print(line, soft_wrap=True)
    if report := arguments.report:
        write = summary_json if report.suffix.lower() == ".json" else summary_page
        with writing_whole(report) as part:
            part.write_text(write(summaries, arguments.spider), encoding="utf-8")
    return _status(launch, summaries, arguments)


def _worker_count(arguments: Namespace, plan: Plan, settings: dict[str, Any]) -> int:
    """Return 0 for a crawl in this process."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    count = min(
        arguments.workers or min(cores, len(plan.sites) // _SITES_A_WORKER), len(plan.sites)
    )
    if any(name.startswith(_OF_ONE_PROCESS) for name in settings):
        if (arguments.workers or 0) > 1:
            complain("--workers is left aside: Scrapy's limits hold for one process")
        return 0
    return count if count > 1 else 0


def _status(launch: Launch, summaries: list[SiteSummary], arguments: Namespace) -> int:
    if cause := halted(launch.crawler):
        return complain(cause)
    if launch.reason == "shutdown":
        complain("interrupted" + ("; run the same command to continue" if arguments.job else ""))
        return 130
    if launch.reason != "finished":
        complain(f"the crawl is incomplete: it ended early ({launch.reason})")
    is_watched = dict(arguments.arguments).get("strategy", "").strip().lower() == "watch"
    if summaries and not is_watched and all(summary.cause for summary in summaries):
        complain(f"no site gave any {arguments.spider}")
        return INCOMPLETE if arguments.strict else 1
    if launch.reason == "memusage_exceeded":
        return 1
    if troubled := [summary for summary in summaries if summary.trouble]:
        for summary in troubled:
            complain(f"{summary.site} is incomplete: {summary.trouble}")
        return INCOMPLETE
    return INCOMPLETE if arguments.strict and any(s.warnings for s in summaries) else 0


def _settings(arguments: Namespace) -> dict[str, Any]:
    flags = {
        "AUTOSCRAPE_MODEL": arguments.model,
        "AUTOSCRAPE_WORDS": arguments.words,
        "AUTOSCRAPE_SITES": arguments.sites,
        "AUTOSCRAPE_FIELDS": arguments.fields,
        "AUTOSCRAPE_HISTORY": arguments.history,
        "AUTOSCRAPE_QUICK": getattr(arguments, "quick", None),
        "AUTOSCRAPE_TIME_LIMIT": getattr(arguments, "time_limit", None),
        "JOBDIR": arguments.job,
        "REDIS_URL": arguments.redis,
    }
    values = {"LOG_LEVEL": "WARNING"} | {name: value for name, value in flags.items() if value}
    values |= dict(arguments.settings)
    settings = Settings(values)
    exporters._install(settings)
    names = [_as_uri(name) for name in arguments.append or arguments.overwrite]
    try:
        feeds = feeds_from_flags(settings, *((names, None) if arguments.append else (None, names)))
    except UsageError as error:
        known = ".csv, .xlsx, .json, .jsonl or .xml"
        raise AutoscrapeError(
            f"a feed's name must end in {known}, unlike {', '.join(names)}"
        ) from error
    for name, feed in feeds.items():
        if path := local_path(name):
            _check_feed(path, feed["format"], arguments)
    if (
        arguments.report
        and arguments.history
        and arguments.report.resolve() == Path(arguments.history).resolve()
    ):
        raise AutoscrapeError("--report would overwrite the history: choose another name")
    if arguments.report:
        check_writable(arguments.report, "the report")
    return values | {"FEEDS": feeds}


def _as_uri(name: str) -> str:
    """Scrapy would take the start of `run-12:30.csv` for a scheme."""
    is_a_uri = "://" in name or name.startswith(("-:", "stdout:", "file:"))
    return name if is_a_uri or ":" not in name or Path(name).is_absolute() else f"./{name}"


def _check_feed(path: Path, form: str, arguments: Namespace) -> None:
    sources = [*arguments.sources, getattr(arguments, "search", None) or ""]
    lists = (Path(source).resolve() for source in sources if "://" not in source)
    if path.resolve() in lists:
        raise AutoscrapeError(f"the feed would overwrite the list {path}: choose another name")
    if arguments.report and arguments.report.resolve() == path.resolve():
        raise AutoscrapeError(f"--report would overwrite the feed {path}: choose another name")
    if arguments.history and Path(arguments.history).resolve() == path.resolve():
        raise AutoscrapeError(f"the feed would overwrite the history {path}: choose another name")
    if arguments.append and form in UNAPPENDABLE and path.is_file():
        raise AutoscrapeError(f"appending would make {path} invalid: use -O, or a .jsonl feed")
