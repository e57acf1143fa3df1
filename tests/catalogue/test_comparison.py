"""The history's rules, without a crawl."""

import pytest

from autoscrape.catalogue.changes import changes
from autoscrape.catalogue.comparison import record_run
from autoscrape.catalogue.history import History
from autoscrape.catalogue.sightings import Sighting, SiteRun
from autoscrape.urls.page_key import PageKey
from autoscrape.urls.site import Site

HOME = "https://us.shop.example/"


def offer(path, price="10.00", **fields):
    return {"url": HOME + path, "name": f"Tray {path}", "price": price} | fields


@pytest.fixture
def night(tmp_path):
    history = History(tmp_path / "prices.sqlite", creates=True)

    def record(*offers, gone=(), is_complete=True, site="us.shop.example"):
        missing = {PageKey.of(HOME + path) for path in gone}
        seen = SiteRun(Site(site), "site", is_complete, map(Sighting.of, offers), missing)
        run = history.begin_run()
        with history.writing() as db:
            record_run(db, run, seen)
        found = changes(history, None)
        return sorted((c.change, c.url.removeprefix(HOME)) for c in found if c.site == site)

    return record


def test_nothing_is_gone_until_a_run_is_complete(night):
    night(offer("a"), offer("b"))
    assert night(offer("a"), gone=["b"], is_complete=False) == []
    assert night(offer("a"), gone=["b"]) == [("gone", "b")]


def test_a_product_that_was_only_not_met_is_not_gone(night):
    night(offer("a"), offer("b"))
    assert night(offer("a")) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [({"sku": "OT-12"}, {"sku": "ot 12"}), ({"gtin": "0036000291452"}, {"gtin": "036000291452"})],
)
def test_a_product_is_followed_to_its_new_address_by_its_code(night, before, after):
    night(offer("a", name="Oak Tray", **before))
    assert night(offer("b", "9.00", name="Oak Tray", **after), gone=["a"]) == [("price", "b")]


def test_a_code_that_several_products_share_follows_none(night):
    night(offer("a", sku="OT-12"), offer("b", sku="OT-12"))
    found = night(offer("a", sku="OT-12"), offer("c", "9.00", sku="OT-12"), gone=["b"])
    assert found == [("gone", "b"), ("new", "c")]


def test_a_product_stays_one_when_its_site_gets_another_name(night):
    night(offer("a"), site="shop.example")
    assert night(offer("a", "9.00")) == [("price", "a")]


def test_two_shops_that_name_one_canonical_page_keep_their_own_prices(night):
    for _ in range(2):
        assert night(offer("a")) == []
        canadian = offer("a", "14.00", page_url="https://ca.shop.example/a")
        assert night(canadian, site="ca.shop.example") == []
