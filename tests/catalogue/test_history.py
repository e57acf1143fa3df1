"""What changed overnight, and what only seems to."""

import csv
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from zlib import crc32

import openpyxl
import pytest

from tests.crawling.sites import redirect
from tests.nights import changes, night, offer, run_changes
from tests.pages import page, shop
from tests.running import AUTOSCRAPE, QUICK, run

pytestmark = pytest.mark.slow


def test_the_second_night_reports_each_kind_of_change_and_nothing_else(site, tmp_path):
    served = site(shop(10))
    night(tmp_path, served.url)
    assert changes(tmp_path) == []
    served.pages = shop(11) | {
        "/p/0": offer(0, "$9.50", name="=Renamed &lt;b&gt; Opener"),
        "/p/1": offer(1, "$11.00", button="<button disabled>Sold out</button>"),
        "/p/2": None,
        "/p/3": redirect("/desk"),
        "/p/4": page("<h1>Product not found</h1>", title="Page not found"),
        "/p/5": offer(5, ""),
        "/p/6": offer(6, "€15.00"),
        "/p/7": redirect("/p/seven"),
        "/p/seven": offer(7, "$17.00"),
    }
    night(tmp_path, served.url)
    assert changes(tmp_path) == [
        ("gone", "p/2", "12.00", None),
        ("gone", "p/3", "13.00", None),
        ("gone", "p/4", "14.00", None),
        ("new", "p/10", None, "20.00"),
        ("price", "p/0", "10.00", "9.50"),
        ("stock", "p/1", "InStock", "OutOfStock"),
    ]
    assert "9.50" in run_changes(tmp_path).stdout
    for form in ("csv", "xlsx", "html"):
        assert run_changes(tmp_path, "-O", f"out.{form}").returncode == 0
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert "'=Renamed <b> Opener" in [row["name"] for row in csv.DictReader(file)]
    assert 9.5 in [cell.value for cell in openpyxl.load_workbook(tmp_path / "out.xlsx").active["G"]]
    html = (tmp_path / "out.html").read_text()
    assert "<svg" in html
    assert "<b> Opener" not in html

    night(tmp_path, served.url)
    assert changes(tmp_path) == []
    assert len(changes(tmp_path, "--since", "5 March 2020")) == 6
    assert "may mean" in run_changes(tmp_path, "--since", "03/05/2020").stderr


def test_a_product_under_another_categorys_path_keeps_its_history(site, tmp_path):
    served = site({"/desk/tray": offer(1, "$11.00"), "/sale/tray": offer(1, "$9.00")})
    for path in ("desk/tray", "sale/tray"):
        night(tmp_path, served.url + path, "-a", "strategy=urls")
    assert changes(tmp_path) == [("price", "sale/tray", "11.00", "9.00")]


def test_a_blocked_or_capped_crawl_makes_nothing_gone(site, tmp_path):
    served = site(shop())
    night(tmp_path, served.url)
    served.pages |= {f"/p/{n}": (403, {}, "") for n in range(3, 8)}
    process, _ = night(tmp_path, served.url, "--strict", "-s", "AUTOSCRAPE_MAX_OUTAGE=1")
    assert (process.returncode, changes(tmp_path)) == (3, [])
    served.pages = shop()
    night(tmp_path, served.url, "-a", "max_items=2")
    assert changes(tmp_path) == []


def test_a_jump_of_most_prices_waits_for_a_later_run(site, tmp_path):
    served = site(shop())
    night(tmp_path, served.url)
    served.pages |= {f"/p/{n}": offer(n, f"${20 + n}.00") for n in range(8)}
    process, _ = night(tmp_path, served.url)
    assert "jumped at once" in process.stderr
    assert changes(tmp_path) == []
    process, _ = night(tmp_path, served.url, "--strict")
    assert (process.returncode, len(changes(tmp_path))) == (0, 8)


def test_an_unchanged_page_is_exported_from_the_history(site, tmp_path):
    pages, sent = shop(), []

    def reply(path):
        if not path.startswith("/p/"):
            return pages.get(path)
        tag = f'"{crc32(pages[path].encode())}"'
        if served.headers[path].get("If-None-Match") == tag:
            return 304, {"ETag": tag}, ""
        sent.append(path)
        return 200, {"ETag": tag}, pages[path]

    def rows(*arguments):
        sent.clear()
        process, items = night(tmp_path, served.url, "--strict", *arguments)
        assert process.returncode == 0, process.stderr
        return {item["url"]: item | {"scraped_at": None} for item in items}

    served = site(reply)
    first = rows()
    pages["/p/0"] = offer(0, "$9.00")
    second = rows()
    assert sent == ["/p/0"]
    assert second.pop(served.url + "p/0")["price"] == "9.00"
    assert len(second) == 7
    assert second.items() <= first.items()
    rows("--fields", "url,name,price")
    assert len(sent) == 8


def test_shards_write_to_one_history_at_once(site, tmp_path):
    urls = [site(shop()).url for _ in range(4)]
    command = [*AUTOSCRAPE, "crawl", *QUICK, *urls, "--history", "prices.sqlite", "--workers", 1]
    with ThreadPoolExecutor() as pool:
        for n in (1, 2):
            pool.submit(run, [*command, "-a", f"shard={n}/2", "-O", f"{n}.jsonl"], tmp_path)
    db = sqlite3.connect(tmp_path / "prices.sqlite")
    assert db.execute("SELECT count(*) FROM products").fetchone() == (32,)


@pytest.mark.parametrize("is_a_database", [True, False])
def test_another_file_is_refused_and_left_untouched(site, tmp_path, is_a_database):
    served, path = site(shop()), tmp_path / "prices.sqlite"
    if is_a_database:
        sqlite3.connect(path).execute("CREATE TABLE notes (text)").connection.close()
    else:
        path.write_text("name,price\n" * 40)
    before = path.read_bytes()
    process, _ = night(tmp_path, served.url)
    assert (process.returncode, served.asked, path.read_bytes()) == (1, [], before)
    assert "prices.sqlite" in process.stderr
    assert "Traceback" not in process.stderr
