"""What users stored with a release opens whole. `write.py` made the files."""

import csv
import gzip
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

import autoscrape
from autoscrape.catalogue.history import History
from autoscrape.extraction.voting.model_file import load_model
from tests.nights import changes
from tests.pages import product
from tests.released.sites import (
    ODD_URL,
    PRODUCTS,
    SHOP_URL,
    TWO_SHOPS,
    odd_labels,
    odd_page,
    shop_by_url,
    through,
)
from tests.running import AUTOSCRAPE, QUICK, run


@pytest.fixture(params=["ea17fae", "4d8ce2d", "ded4dfd"])
def stored(request, tmp_path):
    shutil.copytree(Path(__file__).with_name(request.param), tmp_path, dirs_exist_ok=True)
    for packed in tmp_path.rglob("*.gz"):
        packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
    return tmp_path


def only(*releases):
    return pytest.mark.parametrize("stored", releases, indirect=True)


def answers(n, model, url=ODD_URL):
    item = autoscrape.extract(odd_page(n), url.format(n), "product", model).items[0]
    return {field: str(getattr(item, field)) for field in odd_labels(n)}


def rows(feed):
    with feed.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("model", ["taught.json", "scratch.json"])
@pytest.mark.parametrize("n", [3, 21])
def test_a_model_keeps_its_taught_answers(stored, model, n):
    assert answers(n, stored / model) == odd_labels(n)


@only("ea17fae")
def test_its_fields_apply_on_every_site_and_its_mending_on_one(stored):
    elsewhere = answers(21, stored / "taught.json", "https://other.example/p/{}")
    assert elsewhere == odd_labels(21) | {"price": "91.00"}


@pytest.mark.parametrize("flag", ["-o", "-O"])
def test_a_half_finished_job_resumes_into_its_feed(stored, site, flag):
    before, proxy = rows(stored / "feed.csv"), site(shop_by_url())
    command = [*AUTOSCRAPE, "crawl", SHOP_URL, *QUICK, "--job", "job", flag, "feed.csv"]
    process = run(command, stored, through(proxy.url))
    assert process.returncode == 0, process.stderr
    after = rows(stored / "feed.csv")
    assert 0 < len(before) < PRODUCTS
    assert [{name: row[name] for name in before[0]} for row in after[: len(before)]] == before
    assert (list(after[0]) == list(before[0])) if flag == "-o" else ("mpn" in after[0])
    assert sorted((row["url"], row["price"], row["currency"]) for row in after) == sorted(
        (f"{SHOP_URL}p/{n}", f"{10 + n}.00", "USD") for n in range(PRODUCTS)
    )
    assert not {SHOP_URL, *(row["url"] for row in before)} & set(proxy.asked)


@only("ded4dfd")
@pytest.mark.parametrize("workers", [1, 2])
def test_a_job_whose_workers_were_killed_resumes(stored, site, workers):
    proxy = site(shop_by_url(*TWO_SHOPS))
    command = [*AUTOSCRAPE, "crawl", *TWO_SHOPS, *QUICK, "--job", "killed-job", "-O", "new.csv"]
    process = run([*command, "--workers", workers], stored, through(proxy.url))
    assert process.returncode == 0, process.stderr
    assert sorted((row["url"], row["price"]) for row in rows(stored / "new.csv")) == sorted(
        (f"{home}p/{n}", f"{10 + n}.00") for home in TWO_SHOPS for n in range(PRODUCTS)
    )
    assert not {f"{home}p/{n}" for home in TWO_SHOPS for n in range(6)} & set(proxy.asked)


def test_a_taught_model_gets_todays_shipped_weights(stored):
    html, url = product("<del>$9.00</del> <b>$7.00</b><p>SKU: WD-4410</p>"), "https://a.example/p/1"
    taught = autoscrape.extract(html, url, "product", stored / "taught.json").items[0]
    shipped = autoscrape.extract(html, url, "product").items[0]
    assert load_model(stored / "taught.json").elections == {}
    expected = vars(replace(shipped, confidence=taught.confidence, rating=taught.rating))
    assert vars(taught) == expected | {"points": taught.points}


def test_a_model_is_taught_further_and_keeps_what_it_knew(stored):
    for n in range(5):
        (stored / f"{n}.html").write_text(odd_page(n), "utf-8")
    rows = (f"{n}.html,{ODD_URL.format(n)},{200 + n}" for n in range(5))
    (stored / "labels.csv").write_text("\n".join(["file,url,weight", *rows]))
    run([*AUTOSCRAPE, "train", "labels.csv", "--model", "taught.json", "-o", "more.json"], stored)
    assert answers(21, stored / "more.json") == odd_labels(21)
    result = autoscrape.extract(odd_page(21), ODD_URL.format(21), model=stored / "more.json")
    assert result.items[0].weight == "221"


@only("4d8ce2d", "ded4dfd")
def test_a_history_keeps_its_changes_and_takes_another_night(stored, site):
    assert changes(stored) == [("price", "p/0", "10.00", "9.50")]
    command = [*AUTOSCRAPE, "crawl", SHOP_URL, *QUICK, "--history", "prices.sqlite", "-O", "n.csv"]
    process = run(command, stored, through(site(shop_by_url()).url))
    assert process.returncode == 0, process.stderr
    assert changes(stored) == [("price", "p/0", "9.50", "10.00")]


DOCUMENTED = {
    "runs": "id, started_at, ended_at, outcome",
    "site_runs": "site, run, products, complete",
    "products": "id, site, key, url, variant, name, sku, gtin, price, currency, availability, "
    "first_seen, last_run, gone",
    "changes": "product, site, run, at, change, old, new, currency",
}


@only("4d8ce2d", "ded4dfd")
def test_a_history_is_migrated_whole_and_only_by_a_writer(stored):
    def ask(query):
        with closing(sqlite3.connect(stored / "prices.sqlite")) as db:
            return db.execute(query).fetchall()

    queries = [f"SELECT {columns} FROM {table}" for table, columns in DOCUMENTED.items()]
    before = [*map(ask, queries)]
    History(stored / "prices.sqlite", writes=False).close()
    assert ask("PRAGMA user_version") == [(1,)]
    for _ in range(2):
        History(stored / "prices.sqlite", writes=True).close()
    assert (ask("PRAGMA user_version"), [*map(ask, queries)]) == ([(2,)], before)
    seen = "SELECT o.price FROM observations o JOIN products p ON p.id = product WHERE url LIKE "
    assert ask(f"{seen} '%/p/0' ORDER BY o.id") == [("10.00",), ("9.50",)]
    assert ask(f"{seen} '%/p/1'") == [("11.00",)]
