"""No page may steer a crawl to a private address, unless the user listed that host."""

from __future__ import annotations

import ipaddress
import socket
from collections.abc import Iterable
from contextlib import suppress
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest

from autoscrape.extraction.text import urls
from autoscrape.plugin.component import Component
from autoscrape.plugin.internals import WatchedHandler

_LISTED: WeakKeyDictionary[Crawler, set[str]] = WeakKeyDictionary()
_TRANSLATED = ipaddress.ip_network("64:ff9b::/96")  # IPv4 addresses behind a NAT64 gateway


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

    def _before_connecting(self, crawler: Crawler, host: str, address: str) -> None:
        _check(crawler, host, address)


class PrivateLiterals(Component):
    """Downloader middleware: what a URL itself shows also holds behind a proxy."""

    def process_request(self, request: Request) -> None:
        host = urls.split(request.url).hostname or ""
        _check(self._crawler, host, host)
