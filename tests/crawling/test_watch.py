"""Exactly one row for each of the user's."""

from pathlib import Path

import openpyxl

from tests.crawling.sites import redirect
from tests.nights import changes, night, offer
from tests.pages import NAME, product, script, shop
from tests.running import crawl, free_port

WATCH = ("-a", "strategy=watch", "-s", "AUTOSCRAPE_MAX_OUTAGE=1")
SIZES = product(
    '<p class="price">$30.00</p>',
    head=script(
        f"""{{"@type": "Product", "name": "{NAME}", "offers": [
        {{"name": "Small", "sku": "W-S", "price": 30, "url": "/sizes?variant=1"}},
        {{"name": "Large", "sku": "W-L", "price": 45, "url": "/sizes?variant=2"}}]}}"""
    ),
)


def test_each_row_gets_its_status_and_keeps_its_columns(site, tmp_path):
    served = site(shop() | {"/old": redirect("/p/2"), "/p/3": offer(3, ""), "/sizes": SIZES})
    served.pages["/sizes?variant=2"] = SIZES
    refusing = site(lambda path: None if path == "/robots.txt" else (403, {}, ""))
    rows = [
        (served.url + "p/1", "ok", "11.00"),
        (served.url + "p/1", "ok", "11.00"),
        (served.url + "old", "moved", "12.00"),
        (served.url + "p/3", "no_price", None),
        (served.url + "sizes?variant=2", "ok", "45"),
        (served.url + "p/99", "gone", None),
        (served.url + "desk", "not_a_product", None),
        (refusing.url + "p/1", "blocked", None),
        (f"http://127.0.0.1:{free_port()}/p/1", "unreachable", None),
    ]
    book = openpyxl.Workbook()
    book.active.append(["Our prices are on the next sheet."])
    sheet = book.create_sheet()
    for cells in (["Autumn watch"], [], [None, "Our code", "URL", "price"]):
        sheet.append(cells)
    for number, (url, *_) in enumerate(rows):
        sheet.append([None, f"00{number}", url, 5])
    book.save(tmp_path / "watch.xlsx")
    process, items = crawl(tmp_path, "watch.xlsx", *WATCH)
    assert process.returncode == 3
    items.sort(key=lambda item: item["Our code"])
    assert [(item["input_url"], item["status"], item["price"]) for item in items] == rows
    assert {item["input_price"] for item in items} == {5}
    assert "column_1" not in items[0]
    assert served.asked.count("/p/1") == 1


def test_a_watch_list_has_a_history_too(site, tmp_path):
    served = site(shop())
    (tmp_path / "watch.csv").write_text(f"code;url\nA;{served.url}p/1\nB;{served.url}p/2\n")
    night(tmp_path, "watch.csv", *WATCH)
    served.pages |= {"/p/1": offer(1, "$8.00"), "/p/2": None}
    night(tmp_path, "watch.csv", *WATCH)
    assert changes(tmp_path) == [("gone", "p/2", "12.00", None), ("price", "p/1", "11.00", "8.00")]


def test_a_column_for_each_competitor_and_nothing_that_should_stay_out(site, tmp_path):
    served, book = site(shop()), openpyxl.Workbook()
    secret = served.url.replace("//", "//ann:Sesame9@")
    book.active.append(["=1+1", "Ours\x85\x9b", "Volt", "Homeware"])
    book.active["A1"].data_type = "s"
    book.active.append(["A1", 19.5, secret + "p/1", f'=HYPERLINK("{served.url}p/2","link")'])
    book.save(tmp_path / "watch.xlsx")
    feeds = ("-O", "a.csv", "-O", "a.xlsx", "--job", "job")
    process, items = crawl(tmp_path, "watch.xlsx", *WATCH, *feeds)
    found = sorted((item["input_column"], item["Ours"], item["price"]) for item in items)
    assert found == [("Homeware", 19.5, "12.00"), ("Volt", 19.5, "11.00")]
    assert ",'=1+1," in (tmp_path / "a.csv").read_text()
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").active["D2"].value == 19.5
    stored = [tmp_path / "a.csv", *(tmp_path / "job").iterdir()]
    assert b"Sesame9" not in b"".join(map(Path.read_bytes, stored)) + process.stderr.encode()
