"""Feed exporters in which a page's text stays text, and your own values stay as they are."""

from __future__ import annotations

import csv
import logging
import re
from collections.abc import Iterable, Mapping, Sequence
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
from autoscrape.plugin.provenance import Provenance, is_formula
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
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NOT_IN_XML_NAME = re.compile(r"[^\w.-]|^(?=[\d.-])")


class _Guest(exporters.BaseItemExporter):
    """Outside a crawl it cannot tell whose a value is, and takes each for a page's."""

    _provenance: Provenance | None = None
    _our_columns: Sequence[str] = ()
    _holds_both_kinds = False
    _is_our_item = True

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: Any, **options: Any) -> Self:
        exporter, registry = cls(file, **options), AnalysisRegistry.of(crawler)  # type: ignore[call-arg]
        exporter._provenance = registry.provenance
        exporter._our_columns = registry.wanted or ()
        exporter._holds_both_kinds = "article" in registry.roles and len(set(registry.roles)) > 1
        return exporter

    def _begin_item(self, item: Any) -> None:
        is_emitted = isinstance(item, Product | Article) and bool(item.scraped_at)
        self._is_our_item = is_emitted or not self._provenance or self._provenance.is_all_ours

    def _is_ours(self, name: str, value: Any) -> bool:
        return self._is_our_item or bool(self._provenance and self._provenance.is_ours(name, value))

    def _choose_columns(self, item: Any) -> None:
        """The first item fixes a table's columns. If it is ours, the settings know them better."""
        if not self.fields_to_export and isinstance(item, Product | Article):
            both = dict.fromkeys([*vars(Product()), *vars(Article()), *vars(item)])
            self.fields_to_export = list(
                self._our_columns or (both if self._holds_both_kinds else vars(item))
            )


class XlsxItemExporter(_Guest):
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
        cells = [values.get(name) for name in columns]
        if self._provenance:
            cells = [*map(self._provenance.original, columns, cells)]
        self._workbook.add(list(headings), [*map(_as_cell, cells)])

    def finish_exporting(self) -> None:
        self._workbook.save(list(self.fields_to_export or ()))


class CsvItemExporter(_Guest, exporters.CsvItemExporter):
    """A feed of our items opens in Excel with any script intact. No page's text is a formula."""

    def __init__(self, file: Any, **options: Any) -> None:
        self._may_mark_encoding = not options.get("encoding")
        encoding = options.get("encoding") or "utf-8"
        self._earlier = earlier = earlier_text(file, encoding)
        if earlier:
            options["encoding"] = encoding.lower().removesuffix("-sig")
            options.setdefault("delimiter", max(",;\t", key=earlier.first_line.count))
        super().__init__(file, **options)
        self._has_begun = False
        if earlier and (earlier.is_cut or earlier.has_open_quote):
            self.stream.write('"' * earlier.has_open_quote + "\r\n")

    def serialize_field(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        if not self._is_ours(name, value):
            return super().serialize_field(field, name, value)
        value = field["serializer"](value) if "serializer" in field else _as_cell(value)
        return f"{value:f}" if isinstance(value, Decimal) else _as_text(value)

    def export_item(self, item: Any) -> None:
        self._begin_item(item)
        if not self._has_begun:
            self._has_begun = True
            self._begin_feed(item)
        super().export_item(item)
        self.stream.flush()

    def _begin_feed(self, item: Any) -> None:
        self._choose_columns(item)
        if self._is_our_item and self.fields_to_export:
            headings = _headings(self.fields_to_export).items()
            self.fields_to_export = {name: _as_text(heading) for name, heading in headings}
        if self._earlier and self.include_headers_line:
            self._keep_columns(self._earlier, ItemAdapter(item))
        elif self._is_our_item and self._may_mark_encoding and not self._earlier:
            self.stream.write("\ufeff")

    def _keep_columns(self, earlier: EarlierText, item: ItemAdapter) -> None:
        """Further rows go into the file's own columns."""
        header = next(csv.reader([earlier.first_line], self.csv_writer.dialect))
        # A feed that 0.2 began has a watch list's `SKU` under `input_SKU`.
        by_heading = {f"input_{name}": name for name in item if name not in _OURS}
        by_heading |= {name: name for name in (*_OURS, *item)}
        by_heading |= {v: k for k, v in _headings(self.fields_to_export or ()).items()}
        names = (heading.strip() for heading in header)
        columns = [by_heading.get(name) or by_heading.get(name.lower(), name) for name in names]
        self.fields_to_export, self.include_headers_line = columns, False
        if lost := [name for name in item if name not in columns]:
            logger.warning("The feed keeps its columns, so it lacks %s", ", ".join(lost))


def _headings(columns: Mapping[str, str] | Iterable[str]) -> Mapping[str, str]:
    return columns if isinstance(columns, Mapping) else {name: name for name in columns}


def _as_text(value: Any) -> Any:
    return f"'{value}" if is_formula(value) else value


def _as_cell(value: Any) -> Any:
    """A cell is flat, so a list, a mapping or a nested item becomes JSON text."""
    return as_json(value) if isinstance(value, list | tuple | set) or is_item(value) else value


class XmlItemExporter(_Guest, exporters.XmlItemExporter):
    """Stays well-formed, and writes a value that we do not know as an empty element."""

    def export_item(self, item: Any) -> None:
        chosen = self.fields_to_export
        self._begin_item(item)
        headings = _headings(chosen or ItemAdapter(item).keys())
        self.fields_to_export = {
            name: _NOT_IN_XML_NAME.sub("_", str(heading)) for name, heading in headings.items()
        }
        try:
            super().export_item(item)
        finally:
            self.fields_to_export = chosen

    def serialize_field(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        is_ours = self._is_ours(name, value)
        value = super().serialize_field(field, name, value)
        if is_ours:
            value = "" if value is None else _as_cell(value)
        return _NOT_IN_XML.sub("", value) if isinstance(value, str) else value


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
