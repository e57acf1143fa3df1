import csv
import io
import json
from decimal import Decimal

import pytest
from lxml import etree

from autoscrape import Article, Product
from autoscrape.exporters import CsvItemExporter, JsonLinesItemExporter, XmlItemExporter


def export(exporter_class, *items):
    file = io.BytesIO()
    exporter = exporter_class(file)
    exporter.start_exporting()
    for item in items:
        exporter.export_item(item)
    exporter.finish_exporting()
    return file.getvalue()


def rows(*items):
    return list(csv.DictReader(io.StringIO(export(CsvItemExporter, *items).decode("utf-8-sig"))))


def test_csv_opens_in_excel_with_fixed_columns():
    items = Product(name="急須"), Product(name="茶筒", price=Decimal("1E+3"))
    assert export(CsvItemExporter, *items).startswith(b"\xef\xbb\xbfurl,name,price,")
    assert [(row["name"], row["price"]) for row in rows(*items)] == [("急須", ""), ("茶筒", "1000")]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "＝1"])
def test_no_cell_becomes_a_formula(text):
    (row,) = rows(Article(headline=text, authors=[text, "Ada"]))
    assert (row["headline"], json.loads(row["authors"])) == (f"'{text}", [text, "Ada"])


def test_a_users_negative_number_stays_a_number():
    assert rows({"change": "-5.20"}) == [{"change": "-5.20"}]


def test_xml_stays_well_formed():
    item = etree.fromstring(export(XmlItemExporter, {"name": "a\x0b<b>", "my key": None}))[0]
    assert [(child.tag, child.text) for child in item] == [("name", "a<b>"), ("my_key", None)]


def test_json_is_readable():
    assert "急須".encode() in export(JsonLinesItemExporter, Product(name="急須"))


def test_json_lines_gets_no_blank_line_after_an_inch_mark(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"name": "55\\" TV"}\n')
    with (tmp_path / "a.jsonl").open("ab") as file:
        JsonLinesItemExporter(file).export_item({"name": "Tray"})
    assert all((tmp_path / "a.jsonl").read_text().splitlines())


@pytest.mark.parametrize("heading", ["SKU", "input_SKU"])
def test_appending_finds_a_column_of_the_users_beside_ours(tmp_path, heading):
    (tmp_path / "a.csv").write_text(f"{heading},sku\n")
    with (tmp_path / "a.csv").open("ab") as file:
        exporter = CsvItemExporter(file)
        exporter.export_item({"sku": "theirs", "SKU": "mine"})
        exporter.finish_exporting()
    assert (tmp_path / "a.csv").read_text().splitlines()[1] == "mine,theirs"
