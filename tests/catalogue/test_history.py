"""What changed overnight, and what only seems to."""

import csv
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import openpyxl
import pytest

from autoscrape.demo import NEWS, pages_of
from tests.crawling.sites import Gate, redirect, without_cards
from tests.nights import changes, night, offer, run_changes
from tests.pages import page, shop
from tests.running import AUTOSCRAPE, QUICK, crawl, read_feed, run, wait_until


def test_the_second_night_reports_each_kind_of_change_and_nothing_else(site, tmp_path):
    served = site(shop(10))
    night(tmp_path, served.url)
    assert changes(tmp_path) == []
    served.pages = without_cards(shop(11), 2, 3, 4) | {
        "/p/0": offer(0, "$9.50", name="=Renamed &lt;b&gt; Opener"),
        "/p/1": offer(1, "$11.00", button="<button disabled>Sold out</button>"),
        "/p/2": None,
        "/p/3": redirect("/desk", 301),
        "/p/4": page("<h1>Product not found</h1>", title="Page not found"),
        "/p/5": offer(5, ""),
        "/p/6": offer(6, "€15.00"),
        "/p/7": redirect("/p/seven", 301),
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


@pytest.mark.slow
def test_a_product_under_another_categorys_path_keeps_its_history(site, tmp_path):
    served = site({"/desk/tray": offer(1, "$11.00"), "/sale/tray": offer(1, "$9.00")})
    for path in ("desk/tray", "sale/tray"):
        night(tmp_path, served.url + path, "-a", "strategy=urls")
    assert changes(tmp_path) == [("price", "sale/tray", "11.00", "9.00")]


@pytest.mark.slow
def test_a_blocked_or_capped_crawl_makes_nothing_gone(site, tmp_path):
    served = site(shop())
    night(tmp_path, served.url)
    served.pages |= {f"/p/{n}": (403, {}, "") for n in range(3, 8)}
    process, _ = night(tmp_path, served.url, "--strict", "-s", "AUTOSCRAPE_MAX_OUTAGE=1")
    assert (process.returncode, changes(tmp_path, status=3)) == (3, [])
    assert f"{served.host} is incomplete" in run_changes(tmp_path).stdout
    served.pages = shop()
    night(tmp_path, served.url, "-a", "max_items=2")
    assert changes(tmp_path) == []


def test_a_sale_is_reported_at_once_with_a_doubt_and_a_warning(site, tmp_path):
    served = site(shop())
    night(tmp_path, served.url)
    for path, html in served.pages.items():
        served.pages[path] = re.sub(r"\$(\d+)\.00", lambda old: f"${int(old[1]) / 2:.2f}", html)
    process, _ = night(tmp_path, served.url)
    assert process.returncode == 0
    assert "changed at once" in process.stderr
    assert len(changes(tmp_path)) == 8
    rows = read_feed(tmp_path / "changes.jsonl")
    assert {(row["percent"], row["doubt"]) for row in rows} == {(-50, "most prices moved at once")}


@pytest.mark.slow
def test_a_stopped_crawl_is_written_once_when_it_has_been_resumed(site, tmp_path, background):
    served = site(shop(12))
    night(tmp_path, served.url)
    served.pages = gate = Gate(shop(12) | {"/p/0": offer(0, "$9.00")}, "/p/9")
    arguments = [served.url, "--job", "job", "--history", "prices.sqlite"]
    first = background([*AUTOSCRAPE, "crawl", *QUICK, *arguments, "-O", "feed.jsonl"])
    wait_until(lambda: gate.is_reached)
    first.terminate()
    wait_until(lambda: "SIGTERM" in (tmp_path / "log").read_text())
    gate.open()
    first.wait()
    assert "has not finished" in run_changes(tmp_path).stdout
    assert len(crawl(tmp_path, *arguments)[1]) == 12
    assert changes(tmp_path) == [("price", "p/0", "10.00", "9.00")]


@pytest.mark.slow
def test_a_reader_holds_up_no_crawl(site, tmp_path):
    served = site(shop())
    night(tmp_path, served.url)
    with closing(sqlite3.connect(tmp_path / "prices.sqlite")) as reader:
        rows = reader.execute("SELECT * FROM products")
        rows.fetchone()
        assert night(tmp_path, served.url)[0].returncode == 0


def test_known_products_go_first_under_a_tight_cap(site, tmp_path):
    served = site(shop(8, per_page=2))
    night(tmp_path, served.url)
    assert len(night(tmp_path, served.url, "-a", "max_pages=9")[1]) == 8


@pytest.mark.slow
def test_only_new_articles_are_fetched_and_exported(site, tmp_path):
    served, articles = site(pages_of(NEWS[0])), ("--spider", "articles")
    first = night(tmp_path, served.url, *articles, "-a", "max_items=2")[1]
    second = night(tmp_path, served.url, *articles)[1]
    assert (len(first), len(second), len({item["url"] for item in first + second})) == (2, 4, 6)
    served.asked.clear()
    process, third = night(tmp_path, served.url, *articles, "--strict")
    assert (process.returncode, third) == (0, [])
    assert not [path for path in served.asked if path.startswith("/view/")]


@pytest.mark.slow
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
