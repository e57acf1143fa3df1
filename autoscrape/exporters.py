"""Feed exporters in which a page's text stays text."""

from __future__ import annotations

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from scrapy import exporters
from scrapy.settings import BaseSettings

from autoscrape._scrapy_internals import RewritingXmlExporter

__all__ = ["CsvItemExporter", "JsonItemExporter", "JsonLinesItemExporter", "XmlItemExporter"]

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NOT_IN_XML_NAME = re.compile(r"[^\w.-]|^(?=[\d.-])")


class CsvItemExporter(exporters.CsvItemExporter):
    """Opens in Excel with any script intact, and no cell becomes a formula."""

    def __init__(self, file: Any, **options: Any) -> None:
        options["encoding"] = options.get("encoding") or "utf-8-sig"
        if getattr(file, "mode", "") == "ab" and file.seekable() and file.tell():
            options.setdefault("include_headers_line", False)
        super().__init__(file, **options)

    def serialize_field(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        value = super().serialize_field(field, name, value)
        if isinstance(value, Decimal):
            return f"{value:f}"
        if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
            return "'" + value
        return value

    def export_item(self, item: Any) -> None:
        super().export_item(item)
        self.stream.flush()


class XmlItemExporter(RewritingXmlExporter):
    """Stays well-formed, and writes an unknown value as an empty element."""

    def _rewrite(self, name: str, value: Any) -> tuple[str, Any]:
        if value is None or isinstance(value, str):
            value = _NOT_IN_XML.sub("", value or "")
        return _NOT_IN_XML_NAME.sub("_", str(name)), value


class JsonItemExporter(exporters.JsonItemExporter):
    """Writes UTF-8 rather than escapes."""

    def __init__(self, file: Any, **options: Any) -> None:
        super().__init__(file, **options | {"encoding": options.get("encoding") or "utf-8"})


class JsonLinesItemExporter(exporters.JsonLinesItemExporter):
    """Writes UTF-8, and each item at once, so that a killed worker loses none."""

    def __init__(self, file: Any, **options: Any) -> None:
        super().__init__(file, **options | {"encoding": options.get("encoding") or "utf-8"})

    def export_item(self, item: Any) -> None:
        super().export_item(item)
        self.file.flush()


_BY_FORMAT = {
    "csv": CsvItemExporter,
    "xml": XmlItemExporter,
    "json": JsonItemExporter,
    **dict.fromkeys(("jsonlines", "jsonl", "jl"), JsonLinesItemExporter),
}


def _install(settings: BaseSettings, *formats: str) -> None:
    """Use ours for these formats, or for all, unless the user chose an exporter."""
    ours = {name: _BY_FORMAT[name] for name in formats or _BY_FORMAT}
    chosen = settings.getdict("FEED_EXPORTERS")
    settings.set("FEED_EXPORTERS", ours | chosen, settings.getpriority("FEED_EXPORTERS") or 0)
