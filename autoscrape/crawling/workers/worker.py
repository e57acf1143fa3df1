"""A worker process: an ordinary crawl of some sites, which writes only their records."""

from __future__ import annotations

import logging
import multiprocessing
import os
import sys
import threading
import time
from multiprocessing.connection import Connection
from typing import Any

from scrapy import Spider
from scrapy.settings import Settings

from autoscrape.crawling.deadline import Deadline
from autoscrape.crawling.launch import Launch
from autoscrape.errors import AutoscrapeError
from autoscrape.plugin.halt import halted

_CONTEXT = multiprocessing.get_context("spawn")


class Worker:
    def __init__(
        self,
        spider: type[Spider],
        settings: Settings,
        arguments: dict[str, Any],
        deadline: Deadline,
    ) -> None:
        self.deadline, self.began = deadline, time.time()
        self._failures, sender = _CONTEXT.Pipe(duplex=False)
        self._task = (spider, settings, arguments | {"_deadline": deadline}, sender)
        self.starts = 0
        self.start()

    def start(self) -> None:
        self.starts += 1
        self.process = _CONTEXT.Process(target=_work, args=self._task)
        self.process.start()

    def failure(self) -> str | None:
        """Return why it gave up, if it did. Another worker would fare no better."""
        return self._failures.recv() if self._failures.poll() else None


def _work(
    spider: type[Spider], settings: Settings, arguments: dict[str, Any], failures: Connection
) -> None:
    if sys.platform != "win32":
        os.setpgrp()  # Ctrl-C is for the parent, which passes it on once.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if not settings.getbool("LOG_ENABLED"):
        logging.getLogger("autoscrape").addHandler(logging.lastResort or logging.NullHandler())
    launch = Launch(spider, settings)
    try:
        launch.run(arguments)
    except AutoscrapeError as error:
        failures.send(str(error))
        return
    if cause := halted(launch.crawler):
        failures.send(cause)
    elif launch.reason not in ("finished", "shutdown"):
        failures.send(f"a worker ended early ({launch.reason})")
    sys.exit(launch.reason != "finished")


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
