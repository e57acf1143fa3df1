import csv
import gzip
import json
import pickle

import pytest

import autoscrape
from autoscrape.extraction.fields.product.price import PRICE
from autoscrape.extraction.fields.registry import field_labelled
from autoscrape.extraction.voting.model_file import load_model
from autoscrape.training.corpus import read_corpus
from tests.pages import json_ld, product
from tests.released.sites import ODD_URL, odd_page, through
from tests.running import AUTOSCRAPE, QUICK, crawl, read_feed, run


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    rows = [["File", "URL", "Price", "Points", "Remarks"]]
    for n in range(11):
        (folder / f"{n}.html").write_text(odd_page(n), "utf-8")
        rows.append(
            [
                f"{n}.html",
                ODD_URL.format(n),
                f"{40 + n},50" if n < 10 else "999",
                5 + 3 * n,
                "checked",
            ]
        )
    with (folder / "labels.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([["My labels"], [], *rows])
    process = run([*AUTOSCRAPE, "train", "labels.csv", "-o", "model.json"], folder)
    assert process.returncode == 0, process.stderr
    return folder / "model.json", process.stdout


def test_ten_pages_mend_one_shop_and_spoil_no_other(taught):
    def price(url, model):
        return autoscrape.extract(odd_page(20), url, model=model).items[0].price

    assert price(ODD_URL.format(20), None) == 90
    assert price(ODD_URL.format(20), taught[0]) == 60.5
    assert price("https://other.example/p/20", taught[0]) == 90


def test_training_names_lost_labels_and_prints_held_out_figures(taught):
    assert "Not found on 10.html: price '999'" in taught[1]
    (line,) = (line for line in taught[1].splitlines() if line.startswith("price"))
    _, before, after, _ = line.split()
    assert float(before) < 0.1 < 0.9 < float(after)


def test_a_new_field_reaches_items_and_feeds(taught, site, tmp_path):
    item = autoscrape.extract(odd_page(30), ODD_URL.format(30), model=taught[0]).items[0]
    assert isinstance(item, autoscrape.Product)
    assert not hasattr(item, "remarks")
    assert pickle.loads(pickle.dumps(item)).points == "95"
    url = "http://odd.example/p/1"
    proxy = site({url: odd_page(30)})
    command = [*AUTOSCRAPE, "crawl", url, *QUICK, "--model", taught[0], "-O", "feed.jsonl"]
    run(command, tmp_path, through(proxy.url))
    assert read_feed(tmp_path / "feed.jsonl")[0]["points"] == "95"


def test_labelled_urls_are_fetched(site, tmp_path):
    url = site({f"/p/{n}": odd_page(n) for n in range(2)}).url
    (tmp_path / "labels.csv").write_text(f"url,price\n{url}p/0,40.50\n{url}p/1,41.50")
    assert (
        "from 2 pages" in run([*AUTOSCRAPE, "train", "labels.csv", "-o", "m.json"], tmp_path).stdout
    )


def marked_page(n, claimed=None):
    name = f"Tray number {n}"
    return product(
        f"<p>${20 + n}.00</p>", name=name, head=json_ld(claimed or f"{20 + n}.00", name=name)
    )


@pytest.mark.parametrize("gzipped_cache", [0, 1])
def test_from_markup_in_an_http_cache(site, tmp_path, gzipped_cache):
    pages = {
        f"/p/{n}": (200, {"Content-Encoding": "gzip"}, gzip.compress(marked_page(n).encode()))
        for n in range(3)
    }
    url = site(pages | {"/p/3": marked_page(3, claimed="5.00")}).url
    cache = [
        "-s",
        "HTTPCACHE_ENABLED=1",
        "-s",
        f"HTTPCACHE_DIR={tmp_path / 'saved'}",
        "-s",
        f"HTTPCACHE_GZIP={gzipped_cache}",
    ]
    crawl(tmp_path, *(f"{url}p/{n}" for n in range(4)), "-a", "strategy=urls", *cache)
    (tmp_path / "saved" / "plain.html").write_text(marked_page(9), "utf-8")
    process = run(
        [*AUTOSCRAPE, "train", "--from-markup", "--from-scratch", "saved", "-o", "m.json"], tmp_path
    )
    assert "4 of 6 pages have markup that agrees" in process.stdout, process.stderr
    assert (
        autoscrape.extract(product("<p>$7.00</p>"), None, "product", tmp_path / "m.json")
        .items[0]
        .price
        == 7
    )


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "pages").mkdir()
    rows = []
    for n in range(40):
        (tmp_path / "pages" / f"{n}.html").write_text(marked_page(n), "utf-8")
        fields = {"name": [f"Tray number {n}"], "price": [f"{20 + n}.00"]}
        rows.append(
            {"id": n, "url": f"https://shop{n}.example/p/1", "type": "product", "fields": fields}
        )
    (tmp_path / "labels.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tmp_path


def test_training_is_repeatable(corpus):
    for name in ("a.json", "b.json"):
        run([*AUTOSCRAPE, "train", ".", "--from-scratch", "--folds", "0", "-o", name], corpus)
    assert (corpus / "a.json").read_bytes() == (corpus / "b.json").read_bytes()
    assert load_model(corpus / "a.json").elections["price"].weights != PRICE.priors


def test_evaluate_writes_an_answer_for_each_page(corpus):
    process = run(
        [*AUTOSCRAPE, "evaluate", ".", "--folds", "2", "--bare", "--predictions", "p.jsonl"], corpus
    )
    answers = [json.loads(line) for line in (corpus / "p.jsonl").read_text().splitlines()]
    assert {a["id"]: a["items"][0]["price"] for a in answers} == {
        str(n): f"{20 + n}.00" for n in range(40)
    }
    assert ["price", "1.000", "40"] in map(str.split, process.stdout.splitlines())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,price\nTray,5", "needs a header with a 'file' or 'url' column"),
        ("file,price\nnone.html,5", "line 2: the file .* does not exist"),
        ("file,price\na.html,cheap", "line 2: price 'cheap' is not an amount"),
        ("file,price\na.html,5,90", "line 2: a cell has no heading"),
        ("file,price\na.html,#DIV/0!", "is a spreadsheet error"),
        ("file,gtin\na.html,4.00638E+12", "lost its digits"),
        ("file,date_published\na.html,03/04/2024", "is ambiguous"),
    ],
)
def test_bad_labels_name_the_cause(tmp_path, text, message):
    (tmp_path / "a.html").touch()
    (tmp_path / "labels.csv").write_text(text)
    with pytest.raises(autoscrape.AutoscrapeError, match=message):
        read_corpus(tmp_path / "labels.csv", fetch=None)


@pytest.mark.parametrize(("label", "expected"), [("4.9", True), ("4,90", True), ("490", False)])
def test_numbers_are_compared_as_numbers(label, expected):
    assert field_labelled("shipping_fee").agrees("4,90", label) == expected
