"""Every use of a Scrapy name or behaviour that its documentation does not promise."""

from __future__ import annotations

import inspect
import math
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timezone
from functools import partial
from time import monotonic, time
from types import FrameType
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request, Spider
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import cookies
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.extensions.feedexport import BlockingFeedStorage, FeedExporter
from scrapy.extensions.httpcache import rfc1123_to_epoch
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy.utils.asyncio import call_later
from scrapy.utils.conf import feed_process_params_from_cli
from scrapy.utils.serialize import ScrapyJSONEncoder
from twisted.internet.defer import Deferred
from twisted.internet.endpoints import TCP4ClientEndpoint

from autoscrape.extraction.text.domains import split_offline


def requests_in_progress(crawler: Crawler) -> set[Request]:
    """Scrapy has no signal for "this request's items and links are all through"."""
    engine: Any = crawler.engine
    return set(engine._slot.inprogress)


def wait_in_slot(crawler: Crawler, request: Request) -> float:
    """Return the longest that Scrapy's delay may keep the request waiting."""
    engine: Any = crawler.engine
    slot = engine.downloader.slots.get(request.meta.get("download_slot"))
    return float(1.5 * slot.delay * (len(slot.queue) + 1)) if slot else 0


class Alarm:
    """Has the engine ask its scheduler again, which an idle one does only every five seconds."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._due = crawler, math.inf
        self._call: Any = None

    def set(self, seconds: float) -> None:
        """The earliest time wins."""
        if (due := monotonic() + seconds) < self._due:
            self.cancel()
            self._due, self._call = due, call_later(seconds, self._ring)

    def cancel(self) -> None:
        if self._call:
            self._call.cancel()
        self._due, self._call = math.inf, None

    def _ring(self) -> None:
        self._due, self._call = math.inf, None
        if slot := getattr(self._crawler.engine, "_slot", None):
            slot.nextcall.schedule()


class WatchedHandler(HTTP11DownloadHandler):
    """Shows a subclass each direct connection's address, and keeps few idle ones open."""

    def __init__(self, crawler: Crawler, max_idle: int) -> None:
        super().__init__(crawler)
        pool: Any = self._pool
        idle: dict[Any, None] = {}  # The longest unused comes first.
        connect, keep = pool._newConnection, pool._putConnection

        def connect_watched(key: tuple[Any, ...], endpoint: Any) -> Any:
            is_tunnel = isinstance(endpoint, TCP4ClientEndpoint)
            if key[0] != b"http-proxy" and not is_tunnel:
                plain = getattr(endpoint, "_wrappedEndpoint", endpoint)
                check = partial(self._before_connecting, crawler, key[1].decode())
                plain._reactor = _WatchedReactor(plain._reactor, check)
            return connect(key, endpoint)

        def keep_few(key: tuple[Any, ...], connection: Any) -> None:
            idle.pop(connection, None)
            idle[connection] = None
            if len(idle) > max_idle:
                del idle[oldest := next(iter(idle))]
                if oldest.state == "QUIESCENT":  # The pool skips a connection that has closed.
                    oldest.transport.loseConnection()
            keep(key, connection)

        pool._newConnection, pool._putConnection = connect_watched, keep_few

    def _before_connecting(self, crawler: Crawler, host: str, address: str) -> None:
        raise NotImplementedError


class _WatchedReactor:
    def __init__(self, reactor: Any, check: Callable[[str], None]) -> None:
        self._reactor, self._check = reactor, check

    def connectTCP(self, host: str, *arguments: Any, **options: Any) -> Any:
        self._check(host)
        return self._reactor.connectTCP(host, *arguments, **options)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._reactor, name)


def is_too_large(error: BaseException | None) -> bool:
    return "download max size" in str(error) or "DOWNLOAD_MAXSIZE" in str(error)


def skip_unused_remote_control(settings: BaseSettings) -> None:
    """Scrapy would import a whole web server, only to find that it is turned off."""
    if not settings.getbool("REMOTE_CONTROL_ENABLED"):
        settings["EXTENSIONS_BASE"].pop("scrapy.extensions.remote_control.RemoteControl", None)


def keep_suffix_list_offline() -> None:
    """The cookie middleware would download the public suffix list at the first cookie."""
    cookies._split_domain = split_offline


def feeds_from_flags(
    settings: BaseSettings, append: list[str] | None, overwrite: list[str] | None
) -> dict[str, dict[str, Any]]:
    """The `FEEDS` that `-o` and `-O` stand for. Raises `UsageError`."""
    return feed_process_params_from_cli(settings, append or [], overwrite_output=overwrite)


def time_of_caching(response: Response, request: Request) -> datetime:
    """Older releases tell only the response's date, which the cache adds where it is missing."""
    stamp = request.meta.get("cache_timestamp") or rfc1123_to_epoch(response.headers.get("Date"))
    return datetime.fromtimestamp(min(stamp or time(), time()), timezone.utc)


def is_overwritten(slot: Any) -> bool:
    """Tell whether a feed loses what it held. A remote one does, unless its storage can append."""
    if isinstance(slot.storage, BlockingFeedStorage):
        return bool(getattr(slot.storage, "overwrite", True))
    return bool(slot.feed_options.get("overwrite"))


def drop_remote_feeds(exporter: FeedExporter) -> list[str]:
    """Keep the feeds that would overwrite a remote file from being stored, and name their hosts."""
    remote = [s for s in exporter.slots if isinstance(s.storage, BlockingFeedStorage)]
    dropped = [slot for slot in remote if is_overwritten(slot)]
    exporter.slots = [slot for slot in exporter.slots if slot not in dropped]
    return [urlsplit(slot.uri).hostname or "" for slot in dropped]


@contextmanager
def only_overwritten_feeds(exporter: FeedExporter) -> Iterator[None]:
    appended = [slot for slot in exporter.slots if not is_overwritten(slot)]
    exporter.slots = [slot for slot in exporter.slots if slot not in appended]
    try:
        yield
    finally:
        exporter.slots += appended


class _AnyValueEncoder(ScrapyJSONEncoder):
    def default(self, o: Any) -> Any:
        try:
            return super().default(o)
        except TypeError:
            return str(o)


def as_json(value: Any) -> str:
    """Encode as a JSON feed would. What that cannot hold becomes its text."""
    return _AnyValueEncoder(ensure_ascii=False).encode(value)


def decompress(body: bytes, coding: bytes, max_size: int) -> bytes:
    """Undo a Content-Encoding."""
    return HttpCompressionMiddleware._decode(body, coding, max_size)


def is_run_by_scrapy_crawl() -> bool:
    return any(frame.f_globals.get("__name__") == "scrapy.commands.crawl" for frame in _frames())


def _frames() -> Iterator[FrameType]:
    return (frame for frame, _ in traceback.walk_stack(None))


def is_run_by_scrapy_parse(spider: type[Spider]) -> bool:
    """That command replaces the spider's `start`."""
    return spider.start.__module__ == "scrapy.commands.parse"


def is_for_scrapy_shell(request: Request) -> bool:
    """The shell waits for its response in place of a callback."""
    return isinstance(getattr(request.callback, "__self__", None), Deferred)


def items_shown_by_scrapy_parse(request: Request) -> Callable[[], list[Any]] | None:
    """Under that command, gives the list that it will print. It sees no middleware's output."""
    if "_depth" not in request.meta or not inspect.isfunction(request.callback):
        return None
    command = inspect.getclosurevars(request.callback).nonlocals.get("self")
    return (lambda: command.items.setdefault(request.meta["_depth"], [])) if command else None
