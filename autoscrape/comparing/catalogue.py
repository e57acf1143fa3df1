"""The user's own products, from a sheet as it is kept."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

from autoscrape.comparing import columns
from autoscrape.comparing.goods import OwnProduct
from autoscrape.errors import AutoscrapeError
from autoscrape.extraction.text import currencies
from autoscrape.extraction.text.amounts import find_amounts, parse_amount
from autoscrape.extraction.text.normalising import squash, tidy
from autoscrape.tables.reading import is_comment, read_sheets
from autoscrape.tables.sheet import Cell, Row, Sheet

_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+", re.I)
_SIGN = re.compile(r"(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])|[$€£¥₩₹₽円원元]")
_ROLES = ("name", "gtin", "brand", "mpn", "price", "currency")
_MAX_WARNINGS = 10
_NOTHING = Cell("")


@dataclass
class Catalogue:
    products: list[OwnProduct] = field(default_factory=list)
    signs: dict[OwnProduct, str] = field(default_factory=dict)  # The sheet gives these currencies.
    key_headings: list[list[str]] = field(default_factory=list)  # Each sheet's keys are of these.
    remarks: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def of_one(cls, text: str) -> Catalogue:
        if not squash(text := tidy(text)):
            raise AutoscrapeError("give a product's name, code or GTIN to look for")
        name, gtin = ("", text) if columns.is_gtin(text) else (text, "")
        product = OwnProduct(name, key_of([text]), gtin, cells={"product": text})
        return cls([product], key_headings=[["product"]])

    def settle_currencies(self, usual: list[str]) -> None:
        """`usual` has the offers' currencies, the commonest first."""
        for product in self.products:
            sign = self.signs.get(product, "")
            meant = [sign] if sign in currencies.codes() else [*currencies.signs().get(sign, usual)]
            product.currency = next((c for c in (*usual, *meant) if c in meant), None)


def key_of(values: list[Any]) -> str:
    """A workbook may give a code back as a number."""
    return " ".join(squash(str(value or "")).lstrip("0") for value in values).strip()


def read_catalogue(path: Path) -> Catalogue:
    catalogue = Catalogue()
    for sheet in read_sheets(path, "the catalogue", _is_split_well):
        if sheet.rows and not sheet.is_hidden:
            _SheetReader(sheet, catalogue).read()
    if not catalogue.products:
        raise AutoscrapeError(f"{path} has no products: it needs a column of names, GTINs or MPNs")
    if (more := len(catalogue.warnings) - _MAX_WARNINGS) > 0:
        catalogue.warnings[_MAX_WARNINGS:] = [f"{path} has {more} more such faults"]
    return catalogue


def _is_split_well(row: Row) -> bool:
    """A wrong separator cuts a name or a price, and leaves the right one in the cells."""
    return len(row) > 1 and not any(re.search(r"\t|\S;\S", cell.text) for cell in row.values())


class _SheetReader:
    def __init__(self, sheet: Sheet, catalogue: Catalogue) -> None:
        self._sheet, self._catalogue = sheet, catalogue
        top = columns.header_line(sheet)
        self._header = header = sheet.rows.get(top, {})
        self._rows = {
            line: row
            for line, row in sheet.rows.items()
            if line > top and row != header and not (is_comment(row) and len(row) == 1)
        }
        self._roles = columns.roles_of(header, [*self._rows.values()])
        self._variants = columns.variant_columns(header)
        self._headings = _headings(header, {n for row in self._rows.values() for n in row})

    def read(self) -> None:
        roles, catalogue = self._roles, self._catalogue
        if not (telling := [roles[role] for role in ("name", "gtin", "mpn") if role in roles]):
            catalogue.warnings.append(f"{self._sheet.source} has no names, GTINs or MPNs")
            return
        ids = [row.get(roles.get("id", -1), _NOTHING).text for row in self._rows.values()]
        has_ids = len({*ids} - {""}) == len([*filter(None, ids)]) > len(ids) / 2
        keyed = [roles["id"]] if has_ids else [*telling, *self._variants]
        catalogue.key_headings.append([self._headings[n] for n in keyed if n in self._headings])
        catalogue.products += self._products(catalogue.key_headings[-1])
        used = (role for role in ("name", "gtin", "brand", "mpn", "price") if role in roles)
        read = ", ".join(f'{role} from "{self._headings[roles[role]]}"' for role in used)
        catalogue.remarks.append(f"{Path(self._sheet.source).name}: {read}.")
        if "price" not in roles:
            catalogue.warnings.append(
                f"{self._sheet.source} has no column that is surely the price"
            )

    def _products(self, key_headings: list[str]) -> Iterator[OwnProduct]:
        for line, row in self._rows.items():
            cell = {role: row.get(column, _NOTHING) for role, column in self._roles.items()}
            text = {role: cell.get(role, _NOTHING).text for role in _ROLES}
            cells = {heading: row.get(n, _NOTHING).value for n, heading in self._headings.items()}
            variant = (row[n].text for n in self._variants if n in row)
            product = OwnProduct(
                tidy(" ".join([text["name"], *variant])),
                key_of([cells[heading] for heading in key_headings])
                or key_of([text["name"], text["gtin"], text["mpn"]]),
                self._gtin(line, text["gtin"]),
                text["brand"],
                text["mpn"],
                self._price(line, cell.get("price", _NOTHING)),
                cells=cells,
            )
            if "price" in self._roles:
                heading = self._headings[self._roles["price"]]
                self._catalogue.signs[product] = _sign(text["currency"], text["price"], heading)
            yield product

    def _gtin(self, line: int, text: str) -> str:
        digits = re.sub(r"[\s'-]|[.,]00?$|[.,](?=\d{3}\b)", "", text)
        if digits and not columns.is_gtin(digits):
            cause = "was rounded by a spreadsheet" if _ROUNDED.fullmatch(text) else "is no GTIN"
            self._warn(line, f"{text[:40]!r} {cause}, and is left aside")
            return ""
        return digits

    def _price(self, line: int, cell: Cell) -> Decimal | None:
        price = Decimal(cell.text) if cell.number is not None else parse_amount(cell.text)
        if cell.text and (price is None or price < 0):
            self._warn(line, f"{cell.text[:40]!r} is no price")
            return None
        return price or None

    def _warn(self, line: int, message: str) -> None:
        self._catalogue.warnings.append(f"{self._sheet.place(line)}: {message}")


def _headings(header: Mapping[int, Cell], filled: set[int]) -> dict[int, str]:
    headings: dict[int, str] = {}
    for column in sorted({*header, *filled}):
        heading = tidy(header.get(column, _NOTHING).text) or f"column {column + 1}"
        headings[column] = f"{heading} {column + 1}" if heading in headings.values() else heading
    return headings


def _sign(stated: str, price: str, heading: str) -> str:
    in_price = (amount.sign for amount in find_amounts(tidy(price[:60])))
    known = (s for s in _SIGN.findall(heading) if s in currencies.codes() or len(s) == 1)
    stated = stated.upper() if stated.upper() in currencies.codes() else stated
    return next(filter(None, (stated, *in_price, *known)), "")
