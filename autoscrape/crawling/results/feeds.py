"""Feeds that lose nothing: a failure halts the crawl, and only a whole file replaces another."""

from __future__ import annotations

import codecs
import ftplib
import logging
import os
from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote, urlsplit

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions.feedexport import FeedExporter, FileFeedStorage
from w3lib.url import file_uri_to_path

from autoscrape.crawling.records.job import Job
from autoscrape.crawling.results.locks import locked
from autoscrape.errors import AutoscrapeError
from autoscrape.plugin.halt import halt, halted
from autoscrape.plugin.internals import drop_remote_feeds, only_overwritten_feeds
from autoscrape.tables.whole_files import check_writable, is_plain, part_of, put_in_place

logger = logging.getLogger("autoscrape")
EXPORTED = "autoscrape/items/exported"
UNAPPENDABLE = ("json", "xml", "xlsx")
_FTP_TIMEOUT = 30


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
        self.is_interrupted = self.may_be_empty = False
        self._locks = ExitStack()
        for uri, options in configured.items():
            _check_encoding(
                uri, options.get("encoding") or crawler.settings["FEED_EXPORT_ENCODING"]
            )
            if str(uri).startswith("ftp://"):
                _check_ftp(uri)
            elif "%(" not in str(uri) and (path := local_path(uri)):
                check_writable(path, "the feed", replaces=bool(options.get("overwrite")))
                if is_plain(path):
                    self._locks.enter_context(locked(path, f"the feed {path}"))
            elif path := local_path(str(uri).partition("%(")[0] + "x"):
                check_writable(path, "a feed beside")

    @property
    def is_cut(self) -> bool:
        return self.is_interrupted or bool(halted(self.crawler))

    @property
    def is_wrongly_empty(self) -> bool:
        stats = self.crawler.stats
        return not (self.may_be_empty or (stats and stats.get_value(EXPORTED)))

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

    async def close_spider(self, spider: Spider) -> None:
        """The run calls `finish` in its place, since the history must wait for the feeds."""

    async def finish(self, spider: Spider) -> None:
        if self.is_cut or self.is_wrongly_empty:
            for host in drop_remote_feeds(self):
                logger.warning("The crawl gave no whole feed, so the one on %s stays", host)
        self._unstored = [slot for slot in self.slots if slot.itemcount]
        self.crawler.signals.connect(self._note_stored, signals.feed_slot_closed)
        with self._locks:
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


def _check_ftp(uri: str) -> None:
    parts = urlsplit(uri)
    try:
        with ftplib.FTP(timeout=_FTP_TIMEOUT) as server:
            server.connect(parts.hostname or "", parts.port or ftplib.FTP_PORT)
            server.login(parts.username or "", unquote(parts.password or ""))
    except ftplib.all_errors as error:
        raise AutoscrapeError(f"cannot write the feed on {parts.hostname}: {error}") from error


def _check_encoding(uri: object, encoding: str | None) -> None:
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError as error:
        raise AutoscrapeError(f"the feed {uri} cannot have the encoding {encoding!r}") from error


class WholeFileStorage(FileFeedStorage):
    """Writes beside the feed's name, unless it appends to the file."""

    def __init__(self, crawler: Crawler, uri: str, feed_options: dict[str, Any] | None) -> None:
        super().__init__(uri, feed_options=feed_options)
        self._crawler, self._target = crawler, Path(self.path)
        self._is_unappendable = (feed_options or {}).get("format") in UNAPPENDABLE
        self._is_beside = False

    @classmethod
    def from_crawler(
        cls, crawler: Crawler, uri: str, *, feed_options: dict[str, Any] | None = None
    ) -> WholeFileStorage:
        return cls(crawler, uri, feed_options)

    def open(self, spider: Spider) -> IO[bytes]:
        is_whole = self.write_mode == "wb" or (self._is_unappendable and not self._has_items())
        self._is_beside = is_whole and is_plain(self._target)
        if not self._is_beside:
            return super().open(spider)
        part_of(self._target).parent.mkdir(parents=True, exist_ok=True)
        return part_of(self._target).open("wb")

    def _has_items(self) -> bool:
        return self._target.is_file() and self._target.stat().st_size > 0

    def store(self, file: IO[bytes]) -> None:
        feeds, part = self._crawler.get_extension(Feeds), part_of(self._target)
        assert feeds
        try:
            file.close()
            if not self._is_beside:
                return
            if feeds.is_wrongly_empty and (feeds.is_cut or self._has_items()):
                part.unlink()
                logger.warning("There are no new items, so %s stays as it was", self.path)
            elif feeds.is_cut:
                logger.warning("%s stays as it was; the new items are in %s", self.path, part)
            else:
                put_in_place(self._target)
        except OSError as error:
            halt(self._crawler, f"cannot write the feed {self.path}: {error}")
