"""The unit of a crawl."""

from __future__ import annotations

from contextlib import suppress
from urllib.parse import unquote

from autoscrape.extraction.text import urls
from autoscrape.extraction.text.domains import domain_of

_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


class Site(str):
    """A host without `www`, and with its port unless that is the default.

    A store of a mall also has a folder. Scope, caps, the history and the report all go by it.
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

    @classmethod
    def at(cls, url: str) -> Site:
        """Return the URL's host with its whole path as the folder."""
        return cls(cls.of(url) + unquote(urls.split(url).path).rstrip("/"))

    @property
    def host(self) -> Site:
        return Site(self.partition("/")[0])

    @property
    def folder(self) -> str:
        return self.removeprefix(self.host)

    @property
    def domain(self) -> str | None:
        return domain_of(f"//{self}")

    @property
    def range_of_stores(self) -> tuple[str, str]:
        """Return the two texts between which all folders of this host are sorted."""
        return f"{self}/", f"{self}0"

    def holds(self, url: str) -> bool:
        """Tell whether the URL is on this site or under it. A sibling may be another shop."""
        host, own = Site.of(url), self.host
        is_on_host = host == own or (host.endswith(f".{own}") and host.domain == self.domain)
        return is_on_host and (
            own == self or f"{Site.at(url).folder}/".startswith(f"{self.folder}/")
        )

    def names(self, url: str) -> bool:
        """A mall may keep a store's products on a sibling host, in a folder of the store's name."""
        if Site.of(url) == self.host or domain_of(url) != self.domain:
            return self.holds(url)
        return not self.folder or self.rpartition("/")[2] in Site.at(url).folder.split("/")

    def lineage(self) -> list[Site]:
        """Return this site and each folder and host above it, the nearest first."""
        steps, labels = self.split("/"), self.host.split(".")
        folders = ["/".join(steps[:n]) for n in range(len(steps), 1, -1)]
        return [*map(Site, folders), *(Site(".".join(labels[n:])) for n in range(len(labels)))]
