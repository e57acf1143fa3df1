"""Reading and checking `sites.toml`."""

from __future__ import annotations

import difflib
import re
import sys
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from autoscrape.errors import AutoscrapeError
from autoscrape.extraction.fields.overrides import SELECTABLE, Selector
from autoscrape.extraction.text import currencies
from autoscrape.tables.reading import read_text
from autoscrape.urls.site import Site

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_MAX_SIZE = 1_000_000

_Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9_!#$%&'*+.^`|~-]+$")]
_Line = Annotated[str, Field(pattern=r"^[^\x00-\x1f\x7f]*$")]
_Lowered = BeforeValidator(lambda value: str(value).strip().lower())
_Listed = BeforeValidator(lambda value: value if isinstance(value, list) else [value])


class _Table(BaseModel, coerce_numbers_to_str=True):
    headers: dict[_Name, _Line] = {}
    cookies: dict[_Name, _Line] = {}
    currency: str | None = None
    allow: Annotated[tuple[re.Pattern[str], ...], _Listed] = ()
    deny: Annotated[tuple[re.Pattern[str], ...], _Listed] = ()
    strategy: Annotated[Literal["site", "category", "urls", "cards"] | None, _Lowered] = None
    max_pages: int | None = Field(None, ge=0)
    max_items: int | None = Field(None, ge=0)
    delay: float | None = Field(None, ge=0, le=3600)
    browser: Annotated[Literal["always", "never", "auto"] | None, _Lowered] = None
    fields: dict[str, Annotated[_Line, AfterValidator(Selector)]] = {}

    @model_validator(mode="before")
    @classmethod
    def _own_keys(cls, table: Any) -> Any:
        return _with_known_keys(table, cls.model_fields)

    @field_validator("fields", mode="before")
    @classmethod
    def _selected_fields(cls, table: Any) -> Any:
        return _with_known_keys(table, SELECTABLE) if isinstance(table, dict) else table

    @field_validator("currency")
    @classmethod
    def _currency_code(cls, text: str) -> str:
        if (code := text.strip().upper()) not in currencies.codes():
            raise ValueError(f"{text!r} is not a code such as USD")
        return code


def read_sites_file(path: Path) -> dict[Site, dict[str, Any]]:
    """Return each site's checked values, and under `written` its table as it was read."""
    sites: dict[Site, dict[str, Any]] = {}
    try:
        document = tomllib.loads(read_text(path, "the sites file", _MAX_SIZE))
        for name, table in _tables(document.pop("sites", {}) | document, ""):
            site = Site.at(name if "://" in name else f"https://{name.strip()}")
            if site in sites:
                raise ValueError(f"{name} has two tables")
            sites[site] = dict(_Table.model_validate(table), written=repr(table))
    except ValidationError as error:
        first = error.errors()[0]  # Its input is not shown, since it may be a cookie.
        place, message = (
            ".".join(map(str, first["loc"])),
            first["msg"].removeprefix("Value error, "),
        )
        raise AutoscrapeError(": ".join(filter(None, (str(path), name, place, message)))) from None
    except (ValueError, TypeError) as error:
        raise AutoscrapeError(f"{path}: {error}") from error
    return sites


def _tables(document: dict[str, Any], prefix: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """TOML reads an unquoted `[shop.example]` as one table within another."""
    for name, table in document.items():
        if not isinstance(table, dict):
            raise ValueError(f'{name} must stand under a site, such as ["shop.example"]')
        holds_tables = all(
            isinstance(value, dict) and key.lower() not in _Table.model_fields
            for key, value in table.items()
        )
        if table and holds_tables and not re.search(r"[.:]|^localhost$", name):
            yield from _tables(table, f"{prefix}{name}.")
        else:
            yield prefix + name, table


def _with_known_keys(table: dict[str, Any], known: Collection[str]) -> dict[str, Any]:
    typed = {key.strip().lower().replace("-", "_"): value for key, value in table.items()}
    for key in sorted(typed.keys() - known):
        close = difflib.get_close_matches(key, known, 1)
        advice = f"did you mean {close[0]}?" if close else f"use {', '.join(known)}"
        if key in SELECTABLE:
            advice = f"a selector goes under fields, as fields.{key}"
        raise ValueError(f"unknown key {key!r}; {advice}")
    return typed
