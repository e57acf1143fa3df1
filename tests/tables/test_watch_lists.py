"""Sheets as a pricing analyst keeps them."""

import openpyxl
import pytest

from autoscrape import AutoscrapeError
from autoscrape.tables.addresses import without_login
from autoscrape.tables.shop_list import read_shops

A, B = "https://a.example/p/1", "https://b.example/p/2"


def read(path, is_watch_list=True):
    found = read_shops([str(path)], is_watch_list)
    return [(entry.start and entry.start.url, entry.cells) for entry in found.entries], found


@pytest.fixture
def text(tmp_path):
    def written(content, encoding="utf-8", **options):
        (tmp_path / "list.csv").write_bytes(content.encode(encoding))
        return read(tmp_path / "list.csv", **options)

    return written


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (f"Price,Rival\n55.5,{A}", [(A, {"Price": "55.5"})]),
        (f"{A},19.99\n{B},55.50", [(A, {"column_2": "19.99"}), (B, {"column_2": "55.50"})]),
        (f"#,URL\n#1002,{A}\n#N/A,{B}", [(A, {"#": "#1002"}), (B, {"#": "#N/A"})]),
        (f'URL,Note\n{A},"see\n#42"', [(A, {"Note": "see\n#42"})]),
        (f"SKU,URL\nA1,\nA2,{A}", [(None, {"SKU": "A1"}), (A, {"SKU": "A2"})]),
        (f"SKU,Volt\nA1,soon\nA2,{A}", [(None, {"SKU": "A1"}), (A, {"SKU": "A2"})]),
        (f"Website,Product URL\na.example,{A}", [(A, {"Website": "a.example"})]),
        (f"URL,Image URL\n{A},{B}.jpg", [(A, {"Image URL": f"{B}.jpg"})]),
        (f"SKU;a.example;b.example\nA1;{A};{B}", [(A, {"SKU": "A1"}), (B, {"SKU": "A1"})]),
        (f"SKU,Volt,Home\nA1,-,{B}\nA2,{A},", [(B, {"SKU": "A1"}), (A, {"SKU": "A2"})]),
        (f'SKU,Links\nA1,"{A}\n{B}"', [(A, {"SKU": "A1"}), (B, {"SKU": "A1"})]),
        (f"Rivals, May\nAs of 1, 5\nPrice;Link\n9,50;{A}", [(A, {"Price": "9,50"})]),
        (f"sep=|\nCode|Link\nAB.CD|{A}\nCode|Link", [(A, {"Code": "AB.CD"})]),
        (f'SKU,Link\nA1,"=HYPERLINK(""{A}"",""link"")"', [(A, {"SKU": "A1"})]),
    ],
)
def test_each_address_gets_its_row(text, content, expected):
    assert text(content)[0] == expected


def test_what_is_left_out_is_named(text):
    _, found = text(f"Name,Website,Fans\n# Old,{B},\nA,a.example,{B}", is_watch_list=False)
    assert [start.url for start in found.starts] == ["https://a.example/"]
    assert [
        "line 2 was taken for a comment" in found.problems[0],
        "'Fans'" in found.problems[1],
    ] == [True] * 2


@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [
        (f"Größe,URL\n1,{A}", "cp1252", "CSV UTF-8"),
        (f"商品,URL\n1,{A}", "cp932", "CSV UTF-8"),
        (f'Name,URL\n"55 TV,{A}\nTray,{B}', "utf-8", "line 2: a quote"),
    ],
)
def test_what_cannot_be_read_is_refused(text, content, encoding, message):
    with pytest.raises(AutoscrapeError, match=message):
        text(content, encoding)


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("https://ann:p#s/s@w@a.example/p", "https://a.example/p"),
        ("ann:pass@a.example/p", "a.example/p"),
        ("https://a.example:8080/@ann", None),
        ("https://a.example/?to=ann@b.example", None),
        ("ann@a.example", None),
    ],
)
def test_a_login_is_dropped_and_nothing_else(typed, kept):
    assert without_login(typed) == (kept or typed)


def test_links_formulas_numbers_and_sheets(tmp_path):
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("More"), book.create_sheet("Old")):
        sheet.append(["Code", "Price", "Rival"])
        sheet.append([1, 19.5, "link"])
        sheet["A2"].number_format = "000"
        sheet["C2"].hyperlink = A
    book["More"].append([2, 7, '=HYPERLINK("https://b.example/p/"&B3,"link")'])
    book["Old"].sheet_state = "hidden"
    book.save(tmp_path / "list.xlsx")
    rows, found = read(tmp_path / "list.xlsx")
    first = A, {"Code": "001", "Price": 19.5}
    assert rows == [first, first, ("https://b.example/p/7", {"Code": 2, "Price": 7})]
    assert [entry.sheet for entry in found.entries] == ["Sheet", "More", "More"]
    assert found.problems == [f"{tmp_path / 'list.xlsx'}, sheet Old is hidden, and was left out"]


def test_a_far_row_is_read_and_a_repeated_long_text_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1048576"] = A
    book.save(tmp_path / "list.xlsx")
    assert read(tmp_path / "list.xlsx")[0] == [(A, {})]
    for line in range(1, 400):
        book.active.cell(line, 1, "x" * 32_000)
    book.save(tmp_path / "list.xlsx")
    with pytest.raises(AutoscrapeError, match="limit of 10 MB"):
        read(tmp_path / "list.xlsx")
