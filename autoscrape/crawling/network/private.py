"""No page may steer a crawl to a private address, unless the user listed that host."""

from __future__ import annotations

import asyncio
import ipaddress
import socket
from collections.abc import Iterable, MutableMapping
from contextlib import suppress
from weakref import WeakKeyDictionary

from cachetools import TTLCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.utils.asyncio import is_asyncio_available
from scrapy.utils.defer import maybe_deferred_to_future
from scrapy.utils.misc import load_object
from twisted.internet.threads import deferToThread

from autoscrape.crawling.network.open_files import most_connections
from autoscrape.extraction.text import urls
from autoscrape.plugin.component import Component
from autoscrape.plugin.internals import WatchedHandler

_LISTED: WeakKeyDictionary[Crawler, set[str]] = WeakKeyDictionary()
_TRANSLATED = ipaddress.ip_network("64:ff9b::/96")  # IPv4 addresses behind a NAT64 gateway
_MAX_IDLE = 300
_NAMES, _SECONDS_KEPT = 10_000, 30


class PrivateAddressError(IgnoreRequest):
    def __init__(self, host: str) -> None:
        super().__init__(
            f"{host} is a private address that is not listed; AUTOSCRAPE_ALLOW_PRIVATE=1 allows it"
        )
        self.host = host


def allow_hosts(crawler: Crawler, listed: Iterable[str]) -> None:
    hosts = (urls.split(url).hostname or "" for url in listed)
    _LISTED[crawler] = {host.removeprefix("www.") for host in hosts}


def is_private(address: str) -> bool:
    """False for a name, which only its lookup can tell."""
    if address.rstrip(".").rpartition(".")[2] == "localhost":
        return True
    with suppress(OSError, ValueError):  # it also reads 2130706433 and 0x7f.1
        address = socket.inet_ntoa(socket.inet_aton(address))
    try:
        ip = ipaddress.ip_address(address)
    except ValueError:
        return False
    if isinstance(ip, ipaddress.IPv6Address) and (ip.ipv4_mapped or ip in _TRANSLATED):
        ip = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF)
    return not ip.is_global or ip.is_multicast


def _check(crawler: Crawler, host: str, address: str) -> None:
    is_listed = host.lower().removeprefix("www.") in _LISTED.get(crawler, ())
    if not (is_listed or crawler.settings.getbool("AUTOSCRAPE_ALLOW_PRIVATE")) and is_private(
        address
    ):
        raise PrivateAddressError(host)


class GuardedHandler(WatchedHandler):
    """Download handler: judges each address as it is about to be connected to."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler, most_connections(_MAX_IDLE))

    def _before_connecting(self, crawler: Crawler, host: str, address: str) -> None:
        _check(crawler, host, address)


class PrivateLiterals(Component):
    """Downloader middleware: what a URL itself shows also holds behind a proxy."""

    def process_request(self, request: Request) -> None:
        host = urls.split(request.url).hostname or ""
        _check(self._crawler, host, host)


class PrivateNames(Component):
    """Downloader middleware: looks a name up itself, where the download handler is not ours."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, handlers = crawler, crawler.settings.getwithbase("DOWNLOAD_HANDLERS")
        self._unguarded = {
            scheme
            for scheme in ("http", "https")
            if handlers[scheme] and load_object(handlers[scheme]) is not GuardedHandler
        }
        self._addresses: MutableMapping[str, list[str]] = TTLCache(_NAMES, _SECONDS_KEPT)

    async def process_request(self, request: Request) -> None:
        parts = urls.split(request.url)
        # A proxy looks names up in its own network.
        if parts.scheme not in self._unguarded or request.meta.get("proxy"):
            return
        host = parts.hostname or ""
        if (addresses := self._addresses.get(host)) is None:
            if is_asyncio_available():
                addresses = await asyncio.to_thread(_addresses_of, host)
            else:
                addresses = await maybe_deferred_to_future(deferToThread(_addresses_of, host))
            self._addresses[host] = addresses
        for address in addresses:
            _check(self._crawler, host, address)


def _addresses_of(host: str) -> list[str]:
    """The handler will fail on an unknown name, or hand it to a service of its own."""
    try:
        return [str(info[4][0]) for info in socket.getaddrinfo(host, None)]
    except (OSError, UnicodeError):
        return []
