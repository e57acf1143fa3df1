"""A crawl's progress on a terminal, in place of Scrapy's log."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from time import time

from rich.console import Console
from rich.live import Live
from rich.logging import RichHandler
from rich.spinner import Spinner
from scrapy import signals
from scrapy.crawler import Crawler

from autoscrape.crawling.results.feeds import EXPORTED


def _duration(seconds: float) -> timedelta:
    return timedelta(seconds=max(round(seconds), 0))


@contextmanager
def live_progress(crawler: Crawler, console: Console, noun: str, is_live: bool) -> Iterator[None]:
    if not is_live:
        yield
        return
    handler = RichHandler(logging.WARNING, console, show_time=False, show_path=False)
    handler.addFilter(lambda record: not hasattr(record, "is_repeated"))
    for name in (noun, "autoscrape"):  # the spider's warnings, and the plugin's
        logging.getLogger(name).addHandler(handler)
    spinner, began, is_open = Spinner("dots"), time(), False

    def note_open() -> None:
        nonlocal is_open
        is_open = True

    crawler.signals.connect(note_open, signals.spider_opened)

    def current() -> Spinner:
        stats = crawler.stats.get_stats() if is_open and crawler.stats else {}
        items, pages = (stats.get(name, 0) for name in (EXPORTED, "response_received_count"))
        text = f"{items:,} {noun} from {pages:,} pages, {_duration(time() - began)}"
        run = getattr(crawler.spider, "run", None) if is_open else None
        if limit := run and run.limit:
            text += f"; at most {_duration(limit.began + limit.seconds - time())} left"
        spinner.update(text=text)
        return spinner

    with Live(console=console, transient=True, get_renderable=current, redirect_stdout=False):
        yield
