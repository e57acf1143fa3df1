"""A worker process: an ordinary crawl of its share, whose items stay in its job folder."""

from __future__ import annotations

import logging
import multiprocessing
import os
import sys
import threading
from multiprocessing.connection import Connection
from typing import Any

from scrapy import signals
from scrapy.settings import Settings

from autoscrape._halt import halted
from autoscrape.crawling.launch import Launch
from autoscrape.crawling.spider import SiteSpider
from autoscrape.errors import AutoscrapeError


class Worker:
    def __init__(
        self, spider: type[SiteSpider], settings: dict[str, Any], arguments: dict[str, Any]
    ) -> None:
        context = multiprocessing.get_context("spawn")
        self.pages = context.RawValue("q", 0)
        self._verdict, sender = context.Pipe(duplex=False)
        self._task = (spider, settings, arguments, self.pages, sender)
        self.starts = 0
        self.start()

    def start(self) -> None:
        self.starts += 1
        self.process = multiprocessing.get_context("spawn").Process(target=_work, args=self._task)
        self.process.start()

    def failure(self) -> str | None:
        """Why it halted."""
        return self._verdict.recv() if self._verdict.poll() else None


def _work(
    spider: type[SiteSpider],
    settings: dict[str, Any],
    arguments: dict[str, Any],
    pages: Any,
    verdict: Connection,
) -> None:
    if sys.platform != "win32":
        os.setpgrp()  # Ctrl-C is for the parent, which passes it on once
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if not Settings(settings).getbool("LOG_ENABLED"):
        logging.getLogger("autoscrape").addHandler(logging.lastResort or logging.NullHandler())

    def count_page() -> None:
        pages.value += 1

    launch = Launch(spider, Settings(settings, "cmdline"))
    launch.crawler.signals.connect(count_page, signals.response_received)
    try:
        launch.run(arguments)
    except AutoscrapeError as error:
        verdict.send(str(error))
    else:
        if cause := halted(launch.crawler):
            verdict.send(cause)
        sys.exit(launch.reason != "finished")


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
