"""What a taught model holds, where it applies, and how it outlives a release."""

import csv
import json
import shutil

import pytest

import autoscrape
from autoscrape.extraction.voting.model_file import SHIPPED
from tests.pages import product
from tests.released.sites import odd_labels, odd_page
from tests.running import AUTOSCRAPE, run

pytestmark = pytest.mark.slow


def teach(folder, name, pages, *flags):
    """`pages` holds a URL, a page and its labels each."""
    rows = []
    for n, (url, html, labels) in enumerate(pages):
        (folder / f"{n}.html").write_text(html, "utf-8")
        rows.append({"file": f"{n}.html", "url": url, **labels})
    with (folder / "labels.csv").open("w", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    process = run([*AUTOSCRAPE, "train", "labels.csv", "--folds", "0", "-o", name, *flags], folder)
    assert process.returncode == 0, process.stderr
    for page in folder.glob("*.html"):
        page.unlink()
    return folder / name


def odd_pages(site, *fields):
    labels = ({field: odd_labels(n)[field] for field in fields} for n in range(8))
    return [(f"https://{site}/p/{n}", odd_page(n), given) for n, given in enumerate(labels)]


def item_on(site, model, html=None):
    return autoscrape.extract(html or odd_page(20), f"https://{site}/p/20", "product", model).items[
        0
    ]


@pytest.fixture(scope="module")
def one_shop(tmp_path_factory):
    pages = odd_pages("odd.example", "price", "points")
    return teach(tmp_path_factory.mktemp("taught"), "one.json", pages)


def test_the_file_holds_only_what_was_taught(one_shop):
    document = json.loads(one_shop.read_bytes())
    assert document["elections"] == {}
    assert {tuple(overlay["sites"]) for overlay in document["overlays"]} == {("odd.example",)}
    assert one_shop.stat().st_size < SHIPPED.stat().st_size / 10


def test_a_model_is_shared_without_its_pages_and_can_be_taught_further(one_shop, tmp_path):
    assert "pages" not in json.loads(one_shop.read_bytes())
    shared = shutil.copy(one_shop, tmp_path / "shared.json")
    assert (
        "shared.json.pages is missing"
        in run([*AUTOSCRAPE, "train", shared, "-o", "a.json"], tmp_path).stderr
    )
    both = teach(tmp_path, "both.json", odd_pages("second.example", "price"), "--model", shared)
    assert item_on("odd.example", both).price == item_on("second.example", both).price == 60.5


def test_a_field_taught_on_one_site_stays_there(one_shop):
    assert item_on("www.odd.example", one_shop).points == "65"
    elsewhere = item_on("other.example", one_shop)
    assert vars(elsewhere) == vars(item_on("other.example", None)) | {"points": None}


def test_teaching_a_second_site_keeps_the_first_and_frees_the_field(one_shop, tmp_path):
    both = teach(tmp_path, "both.json", odd_pages("second.example", "points"), "--model", one_shop)
    assert item_on("odd.example", both).price == 60.5
    assert item_on("second.example", both).price == 90
    assert item_on("third.example", both).points == "65"


def test_a_model_of_another_release_says_so_and_is_fitted_again(one_shop, tmp_path, caplog):
    document = json.loads(one_shop.read_bytes()) | {"release": "earlier"}
    for overlay in document["overlays"]:  # as if every signal had been renamed since
        overlay["weights"] = {f"old {name}": table for name, table in overlay["weights"].items()}
    (tmp_path / "old.json").write_text(json.dumps(document))
    shutil.copy(f"{one_shop}.pages", tmp_path / "old.json.pages")
    assert item_on("odd.example", tmp_path / "old.json").price == 90
    assert "autoscrape train" in caplog.text
    caplog.clear()
    run([*AUTOSCRAPE, "train", "old.json", "--folds", "0", "-o", "new.json"], tmp_path)
    item = item_on("odd.example", tmp_path / "new.json")
    assert (item.price, item.points, caplog.text) == (60.5, "65", "")


NOTICES = {
    "Leaves the kiln in spring": "Pre-order",
    "All spoken for": "Sold out",
    "On the shelf": "yes",
}


def with_notice(notice, n=20):
    return product(f'<p class="price">${10 + n}.00</p><p>{notice}</p>', name=f"Clay jug {n}")


def test_availability_is_taught_in_a_shops_own_words(tmp_path):
    pages = [
        (f"https://kiln.example/p/{n}", with_notice(notice, n), {"availability": label})
        for n, (notice, label) in enumerate([*NOTICES.items()] * 3)
    ]
    model = teach(tmp_path, "kiln.json", pages)
    answers = [item_on("kiln.example", model, with_notice(n)).availability for n in NOTICES]
    assert answers == ["PreOrder", "OutOfStock", "InStock"]
    assert item_on("other.example", model, with_notice("All spoken for")).availability == "InStock"


def test_pages_in_stock_do_not_teach_that_a_shop_never_sells_out(tmp_path):
    pages = [
        (f"https://kiln.example/p/{n}", with_notice("Glazed", n), {"availability": "InStock"})
        for n in range(10)
    ]
    model = teach(tmp_path, "kiln.json", pages)
    assert item_on("kiln.example", model, with_notice("Sold out")).availability == "OutOfStock"
