"""Feed exporters in which a page's text stays text."""

from __future__ import annotations

import csv
import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import fields
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from itemadapter import ItemAdapter, is_item
from scrapy import exporters
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from autoscrape.errors import AutoscrapeError
from autoscrape.items import Article, Product
from autoscrape.plugin.analysis import AnalysisRegistry
from autoscrape.plugin.internals import as_json
from autoscrape.tables.appending import EarlierText, earlier_text

if TYPE_CHECKING:
    from typing_extensions import Self

__all__ = [
    "CsvItemExporter",
    "JsonItemExporter",
    "JsonLinesItemExporter",
    "XlsxItemExporter",
    "XmlItemExporter",
]

logger = logging.getLogger("autoscrape")

_OURS = {field.name for kind in (Product, Article) for field in fields(kind)}
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NOT_IN_XML_NAME = re.compile(r"[^\w.-]|^(?=[\d.-])")


class _Tabular(exporters.BaseItemExporter):
    """The first item fixes a table's columns. If it is ours, the settings know them better."""

    _our_columns: Sequence[str] = ()
    _holds_both_kinds = False

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: Any, **options: Any) -> Self:
        exporter, registry = cls(file, **options), AnalysisRegistry.of(crawler)  # type: ignore[call-arg]
        exporter._our_columns = registry.wanted or ()
        exporter._holds_both_kinds = "article" in registry.roles and len(set(registry.roles)) > 1
        return exporter

    def _choose_columns(self, item: Any) -> None:
        if not self.fields_to_export and isinstance(item, Product | Article):
            both = dict.fromkeys([*vars(Product()), *vars(Article()), *vars(item)])
            self.fields_to_export = list(
                self._our_columns or (both if self._holds_both_kinds else vars(item))
            )


class XlsxItemExporter(_Tabular):
    """Prices are numbers, and text stays text. Memory does not grow with the rows."""

    def __init__(self, file: Any, **options: Any) -> None:
        from autoscrape.tables.workbook import Workbook  # slow to import

        super().__init__(dont_fail=True, **options)
        if getattr(file, "mode", "") == "ab" and file.tell():
            raise AutoscrapeError("a workbook cannot be appended to: use -O, or a .csv feed")
        self._workbook = Workbook(file)

    def export_item(self, item: Any) -> None:
        self._choose_columns(item)
        values = ItemAdapter(item)
        columns = self.fields_to_export = self.fields_to_export or list(values.field_names())
        headings = columns.values() if isinstance(columns, Mapping) else columns
        self._workbook.add(list(headings), [_as_cell(values.get(name)) for name in columns])

    def finish_exporting(self) -> None:
        self._workbook.save(list(self.fields_to_export or ()))


class CsvItemExporter(_Tabular, exporters.CsvItemExporter):
    """Opens in Excel with any script intact, and no cell becomes a formula."""

    def __init__(self, file: Any, **options: Any) -> None:
        options["encoding"] = options.get("encoding") or "utf-8-sig"
        earlier = earlier_text(file, options["encoding"])
        if earlier:
            options = _continuing_csv(earlier, options)
        super().__init__(file, **options)
        self._is_checked = not earlier
        if earlier:
            self.stream.write('"' * earlier.has_open_quote + "\r\n" * earlier.is_cut)

    def serialize_field(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        value = field["serializer"](value) if "serializer" in field else _as_cell(value)
        if isinstance(value, Decimal):
            return f"{value:f}"
        if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
            return "'" + value
        return value

    def export_item(self, item: Any) -> None:
        self._choose_columns(item)
        if not self._is_checked and self.fields_to_export:
            self._is_checked = True
            if lost := [n for n in ItemAdapter(item).keys() if n not in self.fields_to_export]:  # noqa: SIM118
                logger.warning("The feed keeps its columns, so it lacks %s", ", ".join(lost))
        super().export_item(item)
        self.stream.flush()


def _as_cell(value: Any) -> Any:
    """A cell is flat, so a list, a mapping or a nested item becomes JSON text."""
    return as_json(value) if isinstance(value, list | tuple | set) or is_item(value) else value


def _continuing_csv(earlier: EarlierText, options: dict[str, Any]) -> dict[str, Any]:
    """The options that write further rows in the file's own columns."""
    delimiter = options.get("delimiter") or max(",;\t", key=earlier.first_line.count)
    header = next(csv.reader([earlier.first_line], delimiter=delimiter))
    chosen = options.get("fields_to_export")
    by_heading = {v: k for k, v in chosen.items()} if isinstance(chosen, Mapping) else {}
    names = [heading.strip() for heading in header]
    columns = [
        by_heading.get(name) or (name.lower() if name.lower() in _OURS else name) for name in names
    ]
    return options | {
        "encoding": options["encoding"].lower().removesuffix("-sig"),
        "delimiter": delimiter,
        "fields_to_export": columns if options.get("include_headers_line", True) else chosen,
        "include_headers_line": False,
    }


class XmlItemExporter(exporters.XmlItemExporter):
    """Stays well-formed, and writes an unknown value as an empty element."""

    def export_item(self, item: Any) -> None:
        chosen = self.fields_to_export
        names = chosen or [*ItemAdapter(item).keys()]
        headings = names if isinstance(names, Mapping) else {name: name for name in names}
        self.fields_to_export = {
            name: _NOT_IN_XML_NAME.sub("_", str(heading)) for name, heading in headings.items()
        }
        try:
            super().export_item(item)
        finally:
            self.fields_to_export = chosen

    def serialize_field(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        value = _as_cell(super().serialize_field(field, name, value))
        if value is None or isinstance(value, str):
            return _NOT_IN_XML.sub("", value or "")
        return value


class JsonItemExporter(exporters.JsonItemExporter):
    """Writes UTF-8 rather than escapes."""

    def __init__(self, file: Any, **options: Any) -> None:
        super().__init__(file, **options | {"encoding": options.get("encoding") or "utf-8"})


class JsonLinesItemExporter(exporters.JsonLinesItemExporter):
    """Writes UTF-8, and each item at once, so that a killed worker loses none."""

    def __init__(self, file: Any, **options: Any) -> None:
        encoding = options.get("encoding") or "utf-8"
        super().__init__(file, **options | {"encoding": encoding})
        if (earlier := earlier_text(file, encoding)) and earlier.is_cut:
            file.write(b"\n")

    def export_item(self, item: Any) -> None:
        super().export_item(item)
        self.file.flush()


_BY_FORMAT: dict[str, Any] = {
    "csv": CsvItemExporter,
    "xlsx": XlsxItemExporter,
    "xml": XmlItemExporter,
    "json": JsonItemExporter,
    **dict.fromkeys(("jsonlines", "jsonl", "jl"), JsonLinesItemExporter),
}


def _install(settings: BaseSettings, *formats: str) -> None:
    """Use ours for these formats, or for all, unless the user chose an exporter."""
    ours = {name: _BY_FORMAT[name] for name in formats or _BY_FORMAT}
    chosen = settings.getdict("FEED_EXPORTERS")
    settings.set("FEED_EXPORTERS", ours | chosen, settings.getpriority("FEED_EXPORTERS") or 0)
