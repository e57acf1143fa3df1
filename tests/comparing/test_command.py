"""`compare`, `history` and `changes`, on feeds and histories."""

import csv
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import openpyxl
import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Message

from autoscrape.catalogue import history as history_module
from autoscrape.catalogue.comparison import record_run
from autoscrape.catalogue.history import History
from autoscrape.catalogue.sightings import Sighting, SiteRun
from autoscrape.cli import main
from autoscrape.urls.site import Site
from tests.running import free_port, needs, read_feed

TODAY = "2026-05-20T03:00:00+00:00"
KETTLE = "Norvik K-200 kettle"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.csv").write_text(f"Ref,name,price\nK1,{KETTLE},20.00\nK2,Bread bin,9.00\n")


def offer(shop, price, name=KETTLE, **fields):
    url = f"https://{shop}.example/{name.split()[-1]}"
    usual = {"currency": "USD", "availability": "InStock", "scraped_at": TODAY}
    return {"url": url, "site": f"{shop}.example", "name": name, "price": price} | usual | fields


def feed(*offers):
    Path("feed.jsonl").write_text("\n".join(map(json.dumps, offers)))
    return "feed.jsonl"


def compare(*arguments):
    assert main(["compare", *arguments, "--catalogue", "mine.csv", "-O", "out.jsonl"]) == 0
    return read_feed(Path("out.jsonl"))


@pytest.fixture
def night(monkeypatch):
    """Record one shop's prices by name, on a day of May."""

    def record(day, prices, trouble=""):
        at = f"2026-05-{day:02}T03:00:00+00:00"
        monkeypatch.setattr(history_module, "now", lambda: at)
        seen = [Sighting.of(offer("a", p, name, scraped_at=at)) for name, p in prices.items()]
        with closing(History("h.sqlite", writes=True)) as history:
            number = history.begin_run({})
            run = SiteRun(Site("a.example"), "site", str(number), at, seen, trouble=trouble)
            with history.writing() as db:
                record_run(db, number, run)

    return record


def test_only_comparable_offers_get_a_rank():
    source = feed(
        offer("a", "21.50"),
        offer("b", "18.00"),
        offer("b", "30.00", scraped_at="2026-05-19T03:00:00+00:00"),
        offer("c", "10.00", availability="OutOfStock"),
        offer("d", "11.00", condition="Used"),
        offer("e", "12.00", tax_included=False),
        offer("f", "13.00", scraped_at="2026-05-01T03:00:00+00:00"),
        offer("g", "14.00", currency="EUR"),
    )
    rows = compare(source)
    assert {(row["site"] or "-")[0]: (row["gap"], row["rank"], row["caveat"]) for row in rows} == {
        "b": ("-2.00", 1, None),
        "a": ("1.50", 2, None),
        "c": ("-10.00", None, "sold out"),
        "d": ("-9.00", None, "used"),
        "e": ("-8.00", None, "net price"),
        "f": ("-7.00", None, "stale"),
        "g": (None, None, "in EUR"),
        "-": (None, None, None),
    }
    assert (rows[-1]["Ref"], rows[-1]["input_price"], rows[-1]["match"]) == ("K2", "9.00", "none")
    Path("rates.csv").write_text("EUR,1.10")
    cheapest = compare(source, "--rates", "rates.csv")[0]
    assert (cheapest["site"], cheapest["price"], cheapest["gap"]) == ("g.example", "14.00", "-4.60")


@pytest.mark.parametrize("is_history", [False, True])
def test_decisions_hold_from_then_on(night, is_history):
    prices = {f"{KETTLE} twin pack": "15.00", f"{KETTLE} replacement filter": "9.00"}
    night(20, prices)
    source = "h.sqlite" if is_history else feed(*(offer("a", p, n) for n, p in prices.items()))
    command = ["compare", source, "--catalogue", "mine.csv", "-O", "c.xlsx"]
    main(command)
    book = openpyxl.load_workbook("c.xlsx")
    for row in book["To decide"].iter_rows(min_row=2):
        row[0].value = "Ja" if "twin" in row[2].value else "no"
    book.save("c.xlsx")
    for _ in range(2):
        assert main([*command, "--decisions", "c.xlsx"]) == 0
    rows = compare(source, *(() if is_history else ("--decisions", "c.xlsx")))
    assert [(row["match"], row["matched_by"]) for row in rows] == [
        ("sure", "decision"),
        ("none", None),
    ]
    first = [cell.value for cell in openpyxl.load_workbook("c.xlsx").worksheets[0][2]]
    assert first[:7] == [KETTLE, 20, 15, "a.example", -5, -25, "2 of 2"]


def test_no_input_is_overwritten(capsys):
    assert (
        main(["compare", feed(offer("a", "1")), "--catalogue", "mine.csv", "-O", "mine.csv"]) == 1
    )
    assert "would overwrite the catalogue" in capsys.readouterr().err


def test_a_day_on_which_a_product_was_not_seen_stays_empty(night):
    night(1, {"Oak tray": "5.00", "Felt mat": "7.00"})
    night(2, {"Oak tray": "5.00"})
    night(4, {"Oak tray": "5.00", "Felt mat": "7.00"})
    night(5, {"Oak tray": "4.00"})
    for since, first in (("2026-01-01", 0), ("2026-05-04", 3)):
        assert main(["history", "h.sqlite", "--since", since, "-O", "days.csv"]) == 0
        with open("days.csv", encoding="utf-8-sig") as lines:
            rows = {row[2]: row[7:] for row in csv.reader(lines)}
        assert rows == {
            "name": [f"2026-05-0{day}" for day in range(1, 6)][first:],
            "Oak tray": ["5.00", "5.00", "", "5.00", "4.00"][first:],
            "Felt mat": ["7.00", "", "", "7.00", ""][first:],
        }


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--only", "drop"], ["kettle", "mat"]),
        (["--only", "Rise,new"], ["pen", "tray"]),
        (["--only", "drop,rise", "--min-change", "10%"], ["kettle", "tray"]),
        (["--only", "drop,rise", "--min-change", "2.50"], ["tray"]),
        (["--catalogue", "mine.csv"], ["kettle"]),
    ],
)
def test_changes_are_filtered(night, options, expected):
    night(1, {KETTLE: "20.00", "Oak tray": "5.00", "Felt mat": "7.00"})
    night(2, {KETTLE: "18.00", "Oak tray": "9.00", "Felt mat": "6.90", "Ink pen": "1.00"})
    assert main(["changes", "h.sqlite", *options, "-O", "c.jsonl"]) == 0
    assert sorted(row["name"].split()[-1] for row in read_feed(Path("c.jsonl"))) == expected


def test_a_change_is_mailed_once_and_a_failed_mail_is_sent_the_next_night(night, capsys):
    mails, port, name = [], free_port(), "<b>@everyone</b> tray"

    class Inbox(Message):
        def handle_message(self, message):
            mails.append((message.get_content_type(), message.get_payload(decode=True).decode()))

    command = [
        "changes",
        "h.sqlite",
        "--notify",
        f"mailto://127.0.0.1:{port}?from=a@b.example&to=s3cret@b.example",
    ]
    night(1, {name: "5.00"})
    night(2, {name: "4.00"})
    assert main(command) == 1
    night(3, {name: "4.00"})
    server = Controller(Inbox(), hostname="127.0.0.1", port=port)
    server.start()
    try:
        assert [main(command), main(command)] == [0, 0]
    finally:
        server.stop()
    ((kind, mail),) = mails
    assert "-20.0%" in mail
    assert kind == "text/plain"
    assert "@everyone" not in mail
    with closing(sqlite3.connect("h.sqlite")) as db:
        assert "s3cret" not in str([capsys.readouterr(), *db.iterdump()])


def test_an_incomplete_crawl_is_worth_one_message_to_each_address(night, site):
    hook = site(lambda _: "ok")
    night(1, {"Oak tray": "5.00"})
    addresses = [part for path in "ab" for part in ("--notify", f"json://{hook.host}/{path}")]
    assert (main(["changes", "h.sqlite", *addresses]), hook.asked) == (0, [])
    night(2, {"Oak tray": "5.00"}, trouble="pages were lost")
    assert [main(["changes", "h.sqlite", *addresses]) for _ in range(2)] == [3, 3]
    assert hook.asked == ["/a", "/b"]


@pytest.mark.slow
@needs("chromium")
def test_a_page_sorts_and_filters_on_a_phone_and_keeps_text_as_text(night, tmp_path):
    from shutil import which

    from playwright.sync_api import sync_playwright

    hostile = "</script><img src=x onerror=alert(1)> pen"
    names = [hostile, *(f"Tray {n}" for n in range(1, 500))]
    night(1, dict.fromkeys(names, "1000"))
    night(2, {name: str(999 - n) for n, name in enumerate(names)})
    main(["changes", "h.sqlite", "-O", "c.html"])
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=which("chromium"), args=["--disable-background-networking"]
        )
        tab = browser.new_page(viewport={"width": 375, "height": 700})
        tab.goto((tmp_path / "c.html").as_uri())
        links = tab.locator("tbody a")
        assert (links.count(), links.first.inner_text()) == (200, "Tray 499")
        tab.select_option("select", label="percent ↓")
        assert (links.first.inner_text(), tab.locator("img").count()) == (hostile, 0)
        tab.fill("input", "TRAY 123")
        assert "Tray 123" in links.all_inner_texts()
        assert links.count() < 5
        assert tab.evaluate("document.documentElement.scrollWidth") <= 375
        browser.close()
