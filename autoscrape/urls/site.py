"""The unit of a crawl."""

from __future__ import annotations

from contextlib import suppress

from autoscrape.extraction.text import urls
from autoscrape.extraction.text.domains import domain_of

_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


class Site(str):
    """A host without `www`, and with its port unless that is the default.

    Scope, caps, the history and the report all go by it.
    """

    __slots__ = ()

    @classmethod
    def of(cls, url: str) -> Site:
        parts = urls.split(url)
        host = parts.netloc.rpartition("@")[2].lower()
        host = host.removesuffix(_DEFAULT_PORTS.get(parts.scheme, "")).rstrip(".")
        if not host.isascii():
            with suppress(UnicodeError):
                host = urls.split(urls.escaped(f"http://{host}")).netloc
        return cls(host.removeprefix("www."))

    @property
    def domain(self) -> str | None:
        return domain_of(f"//{self}")

    def holds(self, url: str) -> bool:
        """Tell whether the URL is on this host or under it. A sibling may be another shop."""
        host = Site.of(url)
        return host == self or (host.endswith(f".{self}") and host.domain == self.domain)

    def lineage(self) -> list[Site]:
        """Return this host and each one above it, the nearest first."""
        labels = self.split(".")
        return [Site(".".join(labels[n:])) for n in range(len(labels))]
