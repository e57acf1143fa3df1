"""Feeds for Excel."""

import csv
import io
from decimal import Decimal

import openpyxl

from autoscrape.tables import workbook
from tests.pages import product
from tests.running import AUTOSCRAPE, QUICK, needs, run


@needs("soffice")
def test_libreoffice_reads_a_crawls_workbook(site, tmp_path):
    offer = '<p class="price">$34.50</p><p>SKU: 00417</p>'
    served = site({"/p": product(offer, name="=1+2 Desk Organiser")})
    command = [*AUTOSCRAPE, "crawl", *QUICK, served.url + "p", "--fields", "name,price,sku"]
    assert run([*command, "-O", "feed.xlsx"], tmp_path).returncode == 0
    sheet = openpyxl.load_workbook(tmp_path / "feed.xlsx").active
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:C2")
    assert [cell.data_type for cell in sheet[2]] == ["s", "n", "s"]
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    run(["soffice", profile, "--headless", "--convert-to", "csv", "feed.xlsx"], tmp_path)
    rows = list(csv.reader((tmp_path / "feed.csv").read_text().splitlines()))
    assert rows == [["name", "price", "sku"], ["=1+2 Desk Organiser", "34.5", "00417"]]
    assert ".xlsx" in run([*command, "-O", "feed.xls"], tmp_path).stderr


def test_excels_limits_are_met_with_a_message(monkeypatch, caplog):
    monkeypatch.setattr(workbook, "MAX_ROWS", 3)
    book = workbook.Workbook(file := io.BytesIO())
    for number in range(3):
        book.add(["text", "price"], ["\x00" + "x" * 40_000, Decimal(number)])
    book.save([])
    first, second = (list(sheet.values) for sheet in openpyxl.load_workbook(file))
    assert (len(first), len(first[1][0]), second[0]) == (3, 32_767, ("text", "price"))
    assert "continues on another" in caplog.text
    assert "3 cells were cut" in caplog.text
