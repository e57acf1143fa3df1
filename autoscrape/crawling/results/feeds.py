"""Feeds that lose nothing: a failure halts the crawl, and only a whole file replaces another."""

from __future__ import annotations

import codecs
import hashlib
import logging
import os
import shutil
import tempfile
from contextlib import nullcontext
from pathlib import Path
from typing import IO, Any

from filelock import BaseFileLock, FileLock, Timeout
from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions.feedexport import FeedExporter, FileFeedStorage
from w3lib.url import file_uri_to_path

from autoscrape.crawling.records.job import Job
from autoscrape.errors import AutoscrapeError
from autoscrape.plugin.halt import halt, halted
from autoscrape.plugin.internals import only_overwritten_feeds

logger = logging.getLogger("autoscrape")
EXPORTED = "autoscrape/items/exported"


def lock(path: Path, noun: str) -> BaseFileLock:
    """The lock is held for as long as the result is kept."""
    name = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:24]
    held = FileLock(Path(tempfile.gettempdir(), f"autoscrape-{name}.lock"), thread_local=False)
    try:
        held.acquire(blocking=False)
    except Timeout as error:
        raise AutoscrapeError(f"another crawl is using {noun} {path}") from error
    return held


def local_path(uri: str | os.PathLike[str]) -> Path | None:
    uri = os.fspath(uri)
    if uri.startswith("file:"):
        return Path(file_uri_to_path(uri))
    return None if "://" in uri or uri == "stdout:" else Path(uri)


class Feeds(FeedExporter):
    def __init__(self, crawler: Crawler) -> None:
        configured = crawler.settings.getdict("FEEDS")
        try:
            super().__init__(crawler)
        except NotConfigured as error:
            if not configured:
                raise
            names = ", ".join(map(str, configured))
            raise AutoscrapeError(f"no storage or format fits the feed {names}") from error
        paths = [path for uri in configured if "%(" not in str(uri) and (path := local_path(uri))]
        for path in paths:
            _check_writable(path)
        for uri, options in configured.items():
            _check_encoding(
                uri, options.get("encoding") or crawler.settings["FEED_EXPORT_ENCODING"]
            )
        self._locks = [lock(path, "the feed") for path in paths if _is_plain(path)]
        crawler.signals.connect(self._unlock, signals.engine_stopped)

    def _unlock(self) -> None:
        for held in self._locks:
            held.release()

    def item_scraped(self, item: Any, spider: Spider) -> None:
        if halted(self.crawler):
            return
        try:
            super().item_scraped(item, spider)
        except Exception as error:  # whatever it is, the item is not in the feed
            halt(self.crawler, f"cannot write the feed: {error}")
        else:
            assert self.crawler.stats
            self.crawler.stats.inc_value(EXPORTED)

    async def close_spider(self, spider: Spider, reason: str = "") -> None:
        self.is_interrupted = reason == "shutdown"
        self._unstored = [slot for slot in self.slots if slot.itemcount]
        self.crawler.signals.connect(self._note_stored, signals.feed_slot_closed)
        await super().close_spider(spider)
        stats = self.crawler.stats.get_stats() if self.crawler.stats else {}
        if self._unstored or any(name.startswith("feedexport/failed_count") for name in stats):
            halt(self.crawler, "cannot write the feed to its end; the log names the cause")

    def _note_stored(self, slot: object) -> None:
        self._unstored = [other for other in self._unstored if other is not slot]

    def catch_up(self, job: Job) -> None:
        """Write the job's items that this run has not. A kill may repeat some, but loses none."""
        assert self.crawler.spider
        has_written = False
        for stored, is_in_appended_feeds in job.new_items():
            with only_overwritten_feeds(self) if is_in_appended_feeds else nullcontext():
                self.item_scraped(stored.item(), self.crawler.spider)
            has_written = True
        if has_written and not halted(self.crawler):
            job.note_items_in_feed()


def _is_plain(path: Path) -> bool:
    return path.is_file() or not path.exists()


def _check_writable(path: Path) -> None:
    nearest = next(place for place in (path, *path.absolute().parents) if os.path.exists(place))
    if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
        raise AutoscrapeError(f"cannot write the feed {path}")


def _check_encoding(uri: object, encoding: str | None) -> None:
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError as error:
        raise AutoscrapeError(f"the feed {uri} cannot have the encoding {encoding!r}") from error


class WholeFileStorage(FileFeedStorage):
    """Writes beside a file that it is to replace."""

    def __init__(self, crawler: Crawler, uri: str, feed_options: dict[str, Any] | None) -> None:
        super().__init__(uri, feed_options=feed_options)
        self._crawler, self._target = crawler, Path(self.path).resolve()
        self._part = self._target.with_name(self._target.name + ".part")
        self._replaces = False

    @classmethod
    def from_crawler(
        cls, crawler: Crawler, uri: str, *, feed_options: dict[str, Any] | None = None
    ) -> WholeFileStorage:
        return cls(crawler, uri, feed_options)

    def open(self, spider: Spider) -> IO[bytes]:
        target = self._target
        self._replaces = self.write_mode == "wb" and target.is_file() and target.stat().st_size > 0
        return self._part.open("wb") if self._replaces else super().open(spider)

    def store(self, file: IO[bytes]) -> None:
        crawler, feeds = self._crawler, self._crawler.get_extension(Feeds)
        try:
            file.close()
            if not self._replaces:
                return
            if not (crawler.stats and crawler.stats.get_value(EXPORTED)):
                self._part.unlink()
                logger.warning("There are no new items, so %s keeps its old ones", self.path)
            elif halted(crawler) or (feeds and feeds.is_interrupted):
                logger.warning(
                    "%s keeps its old items; the new ones are in %s", self.path, self._part
                )
            else:
                shutil.copymode(self._target, self._part)
                self._part.replace(self._target)
        except OSError as error:
            halt(crawler, f"cannot write the feed {self.path}: {error}")
