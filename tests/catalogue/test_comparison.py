"""The history's rules, without a crawl."""

from datetime import datetime, timedelta, timezone

import pytest

from autoscrape.catalogue import comparison, doubts, history, sightings
from autoscrape.catalogue.changes import changes
from autoscrape.catalogue.period import period
from autoscrape.urls.page_key import PageKey
from autoscrape.urls.site import Site

HOME = "https://us.shop.example/"


def offer(path, price="10.00", **fields):
    return {"url": HOME + path, "name": f"Tray {path}", "price": price} | fields


def variant(path, size, price="10.00"):
    return offer(path, price, role="variant", variant=size, parent_url=HOME + path)


def key(path):
    return PageKey.of(HOME + path)


class Nights:
    """Writes a run a day, and returns the default report's kinds and paths."""

    def __init__(self, path):
        self.history = history.History(path, writes=True)
        self.clock = datetime(2026, 1, 1, tzinfo=timezone.utc)

    def now(self):
        return self.clock.isoformat(timespec="seconds")

    def __call__(self, *offers, hours=24, site="us.shop.example", origin="site", **facts):
        self.clock += timedelta(hours=hours)
        facts = {"token": self.now(), "began_at": self.now()} | facts
        for name in facts.keys() & {"gone", "unread", "offered"}:
            facts[name] = {*map(key, facts[name])}
        facts["moved"] = {key(old): key(new) for old, new in facts.get("moved", {}).items()}
        seen = map(sightings.Sighting.of, offers)
        run = sightings.SiteRun(Site(site), origin, sightings=seen, **facts)
        number = self.history.begin_run({run.site: origin})
        with self.history.writing() as db:
            self.verdict = comparison.record_run(db, number, run)
        self.period = period(self.history)
        found = [c for c in changes(self.history, self.period) if c.site == site]
        self.doubts = {change.doubt for change in found}
        return sorted((c.change, c.url.removeprefix(HOME)) for c in found)


@pytest.fixture
def night(tmp_path, monkeypatch):
    nights = Nights(tmp_path / "prices.sqlite")
    for module in (comparison, history, sightings):
        monkeypatch.setattr(module, "now", nights.now)
    return nights


def shop(count, price="10.00"):
    return [offer(str(n), price) for n in range(count)]


def test_nothing_is_gone_until_every_list_was_read(night):
    night(offer("a"), offer("b"))
    assert night(offer("a"), gone=["b"], has_explored=False) == []
    assert night(offer("a"), gone=["b"]) == [("gone", "b")]
    assert night.doubts == {None}
    assert night(offer("a"), offer("b")) == [("new", "b")]


@pytest.mark.parametrize("facts", [{}, {"unread": ["b"]}, {"gone": ["b"], "offered": ["b"]}])
def test_a_product_that_was_only_not_met_or_is_still_offered_is_not_gone(night, facts):
    night(offer("a"), offer("b"))
    assert night(offer("a"), **facts) == []


def test_a_page_that_shows_no_product_for_a_week_is_gone_with_a_doubt(night):
    night(offer("a"), offer("b"))
    reports = [night(offer("a"), unread=["b"]) for _ in range(8)]
    assert reports == [[]] * 7 + [[("gone", "b")]]
    assert night.doubts == {doubts.UNREADABLE}


def test_much_that_vanishes_at_once_waits_for_a_later_run(night):
    night(*shop(6))
    vanished = {"gone": ["3", "4", "5"], "token": "one", "began_at": "2026-01-03T00:00:00+00:00"}
    for hours in (24, 1):  # The second time, a job brings the same record again.
        assert night(*shop(3), hours=hours, **vanished) == []
        assert (night.verdict.vanished, len(night.period.incomplete)) == (3, 1)
    assert len(night(*shop(3), gone=["3", "4", "5"])) == 3
    assert None not in night.doubts
    assert night(*shop(3), offer("3", "9.00")) == [("new", "3"), ("price", "3")]
    assert doubts.CAME_BACK in night.doubts


def test_what_comes_back_before_it_is_confirmed_is_no_news(night):
    night(*shop(6))
    night(gone=[*"012345"])
    assert night(*shop(6)) == []


def test_new_needs_an_earlier_run_that_would_have_found_it(night):
    night(offer("a"), origin="watch")
    assert night(offer("a"), offer("b"), has_explored=False) == []
    assert night(offer("a"), offer("b"), offer("c"), unread=["d"]) == []
    assert night(*map(offer, "abcde"), unread=["f"]) == [("new", "e")]
    assert night(*map(offer, "abcdef")) == [("new", "f")]


def test_a_new_product_that_a_watch_list_met_first_is_still_told_once(night):
    night(offer("a"))
    assert night(offer("b"), offer("unlinked"), origin="watch") == []
    for expected in ([("new", "b")], []):
        assert night(*map(offer, ["a", "b", "unlinked"]), offered=["a", "b"]) == expected


def test_variants_are_new_only_beside_others_and_go_with_their_product(night):
    night(offer("a"), offer("b"))
    assert night(offer("a"), offer("b"), variant("a", "S"), variant("a", "M")) == []
    assert night(offer("a"), offer("b"), *(variant("a", size) for size in "SML")) == [("new", "a")]
    assert night(offer("b"), gone=["a"]) == [("gone", "a")] * 4


@pytest.mark.parametrize(
    ("before", "after"),
    [({"sku": "OT-12"}, {"sku": "ot 12"}), ({"gtin": "0036000291452"}, {"gtin": "036000291452"})],
)
def test_a_product_is_followed_to_its_new_address_by_its_code(night, before, after):
    night(offer("a", name="Oak Tray", **before))
    assert night(offer("b", "9.00", name="Tray, oak", **after), gone=["a"]) == [("price", "b")]


def test_a_watched_address_without_the_sites_language_is_the_same_product(night):
    night(offer("a?language=de", name="Tray"))
    assert night(offer("a", "9.00", name="Tray"), origin="watch") == [("price", "a")]
    assert night(offer("a?language=de", "9.00", name="Tray"), hours=1) == [
        ("price", "a?language=de")
    ]
    assert len(night.history.rows("SELECT * FROM changes")) == 1


def test_a_code_that_several_products_share_follows_none(night):
    night(offer("a", sku="OT-12"), offer("b", sku="OT-12"))
    found = night(offer("a", sku="OT-12"), offer("c", "9.00", sku="OT-12"), gone=["b"])
    assert found == [("gone", "b"), ("new", "c")]


@pytest.mark.parametrize(
    ("name", "expected"),
    [("Oak Tray 20, oiled", [("price", "b")]), ("Oak Tray 30", [("gone", "a"), ("new", "b")])],
)
def test_a_redirect_leads_to_the_same_product_or_to_another(night, name, expected):
    night(offer("a", name="Oak Tray 20"))
    assert night(offer("b", "11.00", name=name), moved={"a": "b"}) == expected


@pytest.mark.parametrize(
    "successor", [offer("a", "349.00", name="Kettle"), offer("a", name="Kettle", sku="KE-200")]
)
def test_another_product_at_the_same_address_is_no_price_change(night, successor):
    night(offer("a", "9.00", sku="OT-100"))
    assert night(successor) == [("gone", "a"), ("new", "a")]
    assert night(successor) == []


@pytest.mark.parametrize(
    ("changed", "facts", "doubt"),
    [
        (offer("0", "4.00"), {}, None),
        (offer("0", "1.00"), {}, "the price fell to a tenth"),
        (offer("0", "9.00", confidence=0.4), {}, "low confidence"),
        (offer("0", "9.00", name="Kettle"), {}, "its name or code has changed too"),
        (offer("0", "9.00"), {"setup": "another"}, doubts.OTHER_SETUP),
        (offer("0", "9.00", role="listed"), {}, doubts.OTHER_SETUP),
    ],
)
def test_a_change_that_may_be_false_has_a_doubt(night, changed, facts, doubt):
    night(*shop(4))
    assert night(changed, *shop(4)[1:], **facts) == [("price", "0")]
    assert night.doubts == {doubt}


def test_a_switched_currency_is_no_change_and_hides_none(night):
    night(offer("a", currency="USD"))
    assert (night(offer("a", "9.00", currency="EUR")), night.verdict.jumped) == ([], 1)
    assert night(offer("a", currency="USD")) == []
    night(offer("a", "9.00", currency="EUR"))
    assert night(offer("a", "12.00", currency="USD")) == [("price", "a")]


def test_an_older_sighting_does_not_undo_a_newer_one(night):
    night(offer("a"))
    earlier = offer("a", scraped_at=night.now())
    assert night(offer("a", "9.00"), origin="watch") == [("price", "a")]
    assert night(earlier, hours=1) == [("price", "a")]


def test_observations_grow_with_changes_and_not_with_runs(night):
    for confidence in (0.95, 0.97, 0.96):
        night(offer("a", confidence=confidence, brand="Oakly", mpn="T-1"))
    night(offer("a", "8", regular_price="10", confidence=0.96))
    observed = night.history.rows("SELECT price, regular_price, confidence FROM observations")
    assert [*map(tuple, observed)] == [("10.00", None, 0.95), ("8", "10", 0.96)]
    assert tuple(night.history.row("SELECT brand, mpn FROM products")) == ("Oakly", "T-1")


def test_a_complete_record_is_written_once(night):
    for _ in range(2):
        night(offer("a"), token="one")
    assert len(night.history.rows("SELECT * FROM site_runs")) == 1


def test_a_rerun_keeps_the_changes_of_its_incomplete_night(night):
    night(offer("a"), offer("b"))
    night(offer("a", "9.00"), is_complete=False, trouble="pages were lost")
    assert night.period.incomplete == {"us.shop.example": "pages were lost"}
    rerun = offer("a", "9.00"), offer("b", "8.00")
    assert night(*rerun, hours=2) == [("price", "a"), ("price", "b")]
    assert night.period.incomplete == {}
    assert night(*rerun, hours=2) == []


def test_a_product_stays_one_when_its_site_gets_another_name(night):
    night(offer("a"), site="shop.example")
    assert night(offer("a", "9.00")) == [("price", "a")]


def test_two_shops_that_name_one_canonical_page_keep_their_own_prices(night):
    for _ in range(2):
        assert night(offer("a")) == []
        canadian = offer("a", "14.00", page_url="https://ca.shop.example/a")
        assert night(canadian, site="ca.shop.example") == []
