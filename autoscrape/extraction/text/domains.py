"""The registered domain of a URL."""

from __future__ import annotations

from functools import lru_cache

from tldextract import TLDExtract

from autoscrape.extraction.text import urls

# The bundled suffix list: nothing is downloaded, and shops on one hosting domain stay apart.
split_offline = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


@lru_cache(maxsize=64)
def domain_of(url: str | None) -> str | None:
    """The registered domain, or the host and port where there is none."""
    parts = urls.split(url)
    host = parts.hostname or ""
    name, suffix = split_host(host)
    return (
        f"{name}.{suffix}" if name and suffix else parts.netloc.rpartition("@")[2].lower() or None
    )


def is_public_name(host: str) -> bool:
    """Whether it ends in a public suffix, as no IP address and no intranet's name does."""
    return bool(split_offline(host).suffix)


@lru_cache(maxsize=1024)
def split_host(host: str) -> tuple[str, str]:
    """The registered name and its public suffix: `shop` and `co.uk`."""
    parts = split_offline(host)
    if not parts.suffix and "." in host and host[-1].isalpha():  # a suffix that the list lacks
        name, suffix = host.split(".")[-2:]
        return name, suffix
    return parts.domain, parts.suffix
