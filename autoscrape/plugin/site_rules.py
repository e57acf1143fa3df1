"""`sites.toml`: what a user says about single sites."""

from __future__ import annotations

import difflib
import os
import re
import sys
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autoscrape.errors import AutoscrapeError
from autoscrape.extraction.fields.overrides import SELECTABLE, Selector, overrides
from autoscrape.extraction.text import currencies
from autoscrape.extraction.voting.extractor import Override
from autoscrape.tables.reading import read_text
from autoscrape.urls.site import Site

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_MAX_SIZE = 1_000_000
_MAX_DELAY = 3600  # seconds
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.A)


@dataclass(frozen=True)
class SiteRules:
    headers: dict[str, str] = field(default_factory=dict)
    cookies: dict[str, str] = field(default_factory=dict)
    currency: str | None = None
    allow: tuple[re.Pattern[str], ...] = ()
    deny: tuple[re.Pattern[str], ...] = ()
    strategy: str | None = None
    max_pages: int | None = None
    max_items: int | None = None
    delay: float | None = None
    browser: str | None = None
    fields: dict[str, Selector] = field(default_factory=dict)
    written: str = ""  # the table as it was read

    def permits(self, url: str) -> bool:
        is_allowed = not self.allow or any(pattern.search(url) for pattern in self.allow)
        return is_allowed and not any(pattern.search(url) for pattern in self.deny)

    @property
    def overrides(self) -> dict[str, Override]:
        return overrides(self.fields, self.currency)


NO_RULES = SiteRules()


class RulesBySite:
    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.by_host = _read(Path(path)) if path else {}

    def of(self, url: str | None) -> SiteRules:
        """Return the rules of the URL's host, or of the nearest domain above it."""
        hosts = Site.of(url or "").lineage() if self.by_host else []
        return next((self.by_host[host] for host in hosts if host in self.by_host), NO_RULES)


def _read(path: Path) -> dict[str, SiteRules]:
    try:
        document = tomllib.loads(read_text(path, "the sites file", _MAX_SIZE))
        sites: dict[str, SiteRules] = {}
        for name, table in _tables(document.pop("sites", {}) | document, ""):
            host = Site.of(name if "://" in name else f"https://{name.strip()}")
            if host in sites:
                raise ValueError(f"{name} has two tables")
            sites[host] = SiteRules(**_checked(table, _CHECKS, name), written=repr(table))
    except (ValueError, TypeError) as error:
        raise AutoscrapeError(f"{path}: {error}") from error
    return sites


def _tables(document: dict[str, Any], prefix: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """TOML reads an unquoted `[shop.example]` as one table within another."""
    for name, table in document.items():
        if not isinstance(table, dict):
            raise ValueError(f'{name} must stand under a site, such as ["shop.example"]')
        is_a_label = (
            table
            and "." not in name
            and all(
                isinstance(value, dict) and key.lower() not in _CHECKS
                for key, value in table.items()
            )
        )
        if is_a_label and not re.search(r":|^localhost$", name):
            yield from _tables(table, f"{prefix}{name}.")
        else:
            yield prefix + name, table


def _checked(
    table: dict[str, Any], checks: dict[str, Callable[[Any], Any]], place: str
) -> dict[str, Any]:
    values = {}
    for written, value in table.items():
        key = written.strip().lower().replace("-", "_")
        if key not in checks:
            close = difflib.get_close_matches(key, checks, 1)
            advice = f"did you mean {close[0]}?" if close else f"use {', '.join(checks)}"
            if key in SELECTABLE:
                advice = f"a selector goes under fields, as fields.{key}"
            raise ValueError(f"{place}: unknown key {written!r}; {advice}")
        try:
            values[key] = checks[key](value)
        except (ValueError, re.error) as error:
            raise ValueError(f"{place}: {key}: {error}") from error
    return values


def _table(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError('must be a table, such as { name = "value" }')
    return value


def _text(value: Any) -> str:
    if isinstance(value, bool | dict | list) or not str(value).isprintable():
        raise ValueError("must be one line of text")
    return str(value)


def _texts_by_name(value: Any) -> dict[str, str]:
    if bad := [name for name in _table(value) if not _HEADER_NAME.fullmatch(name)]:
        raise ValueError(f"{bad[0]!r} cannot be a name")
    return {name: _text(text) for name, text in value.items()}


def _patterns(value: Any) -> tuple[re.Pattern[str], ...]:
    patterns = []
    for text in map(_text, value if isinstance(value, list) else [value]):
        try:
            patterns.append(re.compile(text))
        except re.error as error:
            raise ValueError(f"{text!r} is not a regular expression ({error})") from error
    return tuple(patterns)


def _one_of(choices: Collection[str]) -> Callable[[Any], str]:
    def check(value: Any) -> str:
        if (choice := str(value).strip().lower()) not in choices:
            raise ValueError(f"must be one of {', '.join(choices)}, not {value!r}")
        return choice

    return check


def _currency(value: Any) -> str:
    if (code := str(value).strip().upper()) not in currencies.codes():
        raise ValueError(f"{value!r} is not a code such as USD")
    return code


def _count(value: Any) -> int:
    if not str(value).isdecimal():
        raise ValueError(f"must be a whole number, or 0 for no limit, not {value!r}")
    return int(value)


def _seconds(value: Any) -> float:
    if not re.fullmatch(r"\d+(?:\.\d+)?", str(value)) or float(value) > _MAX_DELAY:
        raise ValueError(f"must be from 0 to {_MAX_DELAY} seconds, not {value!r}")
    return float(value)


def _selectors(value: Any) -> dict[str, Selector]:
    checks: dict[str, Any] = dict.fromkeys(SELECTABLE, lambda text: Selector(_text(text)))
    return _checked(_table(value), checks, "selectors")


_CHECKS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("headers", "cookies"), _texts_by_name),
    "currency": _currency,
    **dict.fromkeys(("allow", "deny"), _patterns),
    "strategy": _one_of(("site", "category", "urls", "cards")),
    **dict.fromkeys(("max_pages", "max_items"), _count),
    "delay": _seconds,
    "browser": _one_of(("always", "never", "auto")),
    "fields": _selectors,
}
