"""`autoscrape crawl`"""

from __future__ import annotations

import logging
import sys
from argparse import Namespace
from asyncio import Task
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.logging import RichHandler
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from scrapy import signals
from scrapy.crawler import AsyncCrawlerProcess, Crawler, CrawlerProcess
from scrapy.exceptions import UsageError
from scrapy.settings import Settings
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from autoscrape._scrapy_internals import feeds_from_flags
from autoscrape.cli import complain
from autoscrape.crawling.articles import ArticlesSpider
from autoscrape.crawling.feeds import local_path
from autoscrape.crawling.halt import halted
from autoscrape.crawling.plan import ARGUMENTS
from autoscrape.crawling.products import ProductsSpider
from autoscrape.crawling.spider import SiteSpider
from autoscrape.errors import AutoscrapeError
from autoscrape.reports.crawl import summary_page, summary_table

_SPIDERS = {"products": ProductsSpider, "articles": ArticlesSpider}


def run(arguments: Namespace) -> int:
    options = dict(arguments.arguments)
    if unknown := options.keys() - set(ARGUMENTS):
        raise AutoscrapeError(f"-a takes {', '.join(ARGUMENTS)}, not {', '.join(sorted(unknown))}")
    sources = [*arguments.sources, *filter(None, [options.pop("urls", "")])]
    settings, console = _settings(arguments), Console(stderr=True)
    is_live = console.is_terminal and "LOG_LEVEL" not in dict(arguments.settings)
    settings.set("LOG_ENABLED", not is_live, "command")
    is_asyncio = "asyncio" in (settings["TWISTED_REACTOR"] or "")
    process = AsyncCrawlerProcess(settings) if is_asyncio else CrawlerProcess(settings)
    crawler = process.create_crawler(_SPIDERS[arguments.spider])
    with _live_progress(crawler, console, arguments.spider, is_live):
        _run_to_its_end(process, process.crawl(crawler, urls=sources, **options))

    spider, stats = crawler.spider, crawler.stats.get_stats() if crawler.stats else {}
    assert isinstance(spider, SiteSpider)
    Console(stderr=True, width=None if console.is_terminal else 200).print(
        summary_table(spider.summaries, arguments.spider)
    )
    if arguments.report:
        arguments.report.write_text(
            summary_page(spider.summaries, arguments.spider), encoding="utf-8"
        )
    reason = stats.get("finish_reason", "shutdown")
    if cause := halted(crawler):
        return complain(cause)
    if reason == "shutdown":
        complain(
            "interrupted" + ("; run the same command to continue" if settings["JOBDIR"] else "")
        )
        return 130
    if reason != "finished":
        complain(f"the crawl is incomplete: it ended early ({reason})")
    if spider.summaries and not any(summary.items for summary in spider.summaries):
        return complain(f"no site gave any {arguments.spider}")
    return int(reason == "memusage_exceeded")


def _run_to_its_end(
    process: AsyncCrawlerProcess | CrawlerProcess, crawl: Task[None] | Deferred[None]
) -> None:
    """Raises what kept the crawl from starting."""
    failures: list[Failure] = []
    if isinstance(crawl, Deferred):
        crawl.addErrback(failures.append)
    process.start()
    for failure in failures:
        failure.raiseException()
    if isinstance(crawl, Task) and crawl.done() and not crawl.cancelled():
        crawl.result()


def _settings(arguments: Namespace) -> Settings:
    settings = Settings({"LOG_LEVEL": "INFO"})
    flags = {
        "AUTOSCRAPE_MODEL": arguments.model,
        "AUTOSCRAPE_WORDS": arguments.words,
        "AUTOSCRAPE_SITES": arguments.sites,
        "AUTOSCRAPE_FIELDS": arguments.fields,
        "JOBDIR": arguments.job,
        "REDIS_URL": arguments.redis,
    }
    settings.setdict(
        {name: value for name, value in flags.items() if value} | dict(arguments.settings),
        "cmdline",
    )
    names = [_as_uri(name) for name in arguments.append or arguments.overwrite]
    try:
        feeds = feeds_from_flags(settings, *((names, None) if arguments.append else (None, names)))
    except UsageError as error:
        raise AutoscrapeError(
            f"a feed's name must end in .csv, .json, .jsonl or .xml. {error}"
        ) from error
    for name, feed in feeds.items():
        if path := local_path(name):
            _check_feed(path, feed["format"], arguments)
    settings.set("FEEDS", feeds, "cmdline")
    return settings


def _as_uri(name: str) -> str:
    """Scrapy would take the start of `run-12:30.csv` for a scheme."""
    is_a_uri = "://" in name or name.startswith(("-:", "stdout:", "file:"))
    return name if is_a_uri or ":" not in name or Path(name).is_absolute() else f"./{name}"


def _check_feed(path: Path, form: str, arguments: Namespace) -> None:
    lists = (Path(source).resolve() for source in arguments.sources if "://" not in source)
    if path.resolve() in lists:
        raise AutoscrapeError(f"the feed would overwrite the list {path}: choose another name")
    if arguments.report and arguments.report.resolve() == path.resolve():
        raise AutoscrapeError(f"--report would overwrite the feed {path}: choose another name")
    if arguments.append and form in ("json", "xml") and path.is_file():
        raise AutoscrapeError(f"appending would make {path} invalid: use -O, or a .jsonl feed")


@contextmanager
def _live_progress(crawler: Crawler, console: Console, noun: str, is_live: bool) -> Iterator[None]:
    if not is_live:
        yield
        return
    handler = RichHandler(logging.WARNING, console, show_time=False, show_path=False)
    handler.addFilter(lambda record: not hasattr(record, "is_repeated"))
    for name in (noun, "autoscrape"):  # the spider's warnings, and the plugin's
        logging.getLogger(name).addHandler(handler)
    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()
    ) as progress:
        task = progress.add_task("Starting")

        def update() -> None:
            stats = crawler.stats.get_stats() if crawler.stats else {}
            pages = stats.get("response_received_count", 0)
            items = stats.get("item_scraped_count", 0)
            progress.update(task, description=f"{items:,} {noun} from {pages:,} pages")

        crawler.signals.connect(update, signals.response_received)
        yield
