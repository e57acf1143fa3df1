"""No stale price passes for fresh: not from a 304, a cache or a job."""

import sqlite3
from contextlib import closing
from zlib import crc32

import pytest

from tests.nights import night, offer
from tests.pages import shop
from tests.running import crawl

pytestmark = pytest.mark.slow
COUNT = 12


class Tagged:
    """A shop whose product pages can answer 304."""

    def __init__(self, site, tag_of=lambda html: crc32(html.encode()), **headers):
        self.pages, self.tag_of, self.headers, self.sent = shop(COUNT), tag_of, headers, []
        self.says_unchanged = lambda asked, tag: asked == tag
        self.served = site(self.reply)

    def reply(self, path):
        if not path.startswith("/p/"):
            return self.pages.get(path)
        headers = {"ETag": f'"{self.tag_of(self.pages[path])}"'} | self.headers
        if self.says_unchanged(self.served.headers[path].get("If-None-Match"), headers["ETag"]):
            return 304, headers, ""
        self.sent.append(path)
        return 200, headers, self.pages[path]

    def night(self, folder, *arguments):
        self.sent.clear()
        process, items = night(folder, self.served.url, *arguments)
        assert process.returncode == 0
        return {item["url"].rpartition("/")[2]: item for item in items}

    def reprice_card(self, old, new):
        self.pages = {p: h.replace(old, new) if "desk" in p else h for p, h in self.pages.items()}


def test_an_unchanged_page_is_exported_from_the_history(site, tmp_path):
    tagged = Tagged(site)
    first = tagged.night(tmp_path)
    tagged.pages["/p/0"] = offer(0, "$9.00")
    tagged.reprice_card("$10.00", "$9.00")
    second = tagged.night(tmp_path)
    assert 3 < len(tagged.sent) <= 6  # One has changed, and a few are checked.
    assert second.pop("0")["price"] == "9.00"
    assert len(second) == COUNT - 1
    assert all(
        item | {"scraped_at": 0} == first[n] | {"scraped_at": 0} for n, item in second.items()
    )
    tagged.night(tmp_path, "--fields", "url,name,price")
    assert len(tagged.sent) == COUNT


def test_a_card_exposes_a_tag_that_never_changes_and_the_site_stays_distrusted(site, tmp_path):
    tagged = Tagged(site, lambda _: "v1")
    tagged.night(tmp_path)
    tagged.pages |= {"/p/1": offer(1, "$7.00"), "/p/2": offer(2, "$8.00")}
    tagged.reprice_card("$11.00", "$7.00")
    items = tagged.night(tmp_path)
    assert (items["1"]["price"], items["2"]["price"]) == ("7.00", "8.00")
    tagged.reprice_card("$12.00", "$8.00")
    tagged.night(tmp_path)
    assert len(tagged.sent) == COUNT


def test_the_nightly_checks_expose_a_site_that_always_answers_304(site, tmp_path):
    tagged = Tagged(site)
    tagged.says_unchanged = lambda asked, tag: bool(asked)
    tagged.night(tmp_path)
    tagged.pages |= {f"/p/{n}": offer(n, "$7.00") for n in range(COUNT)}
    assert {item["price"] for item in tagged.night(tmp_path).values()} == {"7.00"}


@pytest.mark.parametrize(
    "headers", [{"Cache-Control": "private, no-store"}, {"Vary": "*"}, {"Vary": "User-Agent"}, {}]
)
def test_pages_that_may_differ_behind_a_304_are_fetched(site, tmp_path, headers):
    tagged = Tagged(site, **headers)
    if not headers:
        tagged.pages |= {f"/p/{n}": offer(n, "") for n in range(COUNT)}
    tagged.night(tmp_path)
    tagged.night(tmp_path, "-s", "USER_AGENT=Another")
    assert len(tagged.sent) == COUNT


def test_a_cached_page_keeps_its_time(site, tmp_path):
    tagged, cache = Tagged(site), ("-s", "HTTPCACHE_ENABLED=1", "-s", f"HTTPCACHE_DIR={tmp_path}")
    tagged.night(tmp_path)
    fetched = tagged.night(tmp_path, *cache)
    assert len(tagged.sent) == COUNT  # No 304 was asked for, so none is in the cache.
    cached = tagged.night(tmp_path, *cache)
    assert not tagged.sent
    assert max(item["scraped_at"] for item in cached.values()) <= max(
        item["scraped_at"] for item in fetched.values()
    )


def prices(folder, *arguments):
    process, items = crawl(folder, *arguments, "--job", "job", "-s", "AUTOSCRAPE_MAX_OUTAGE=1")
    return process.returncode, sorted(item["price"] for item in items)


def test_a_finished_job_starts_anew(site, tmp_path):
    served = site(shop(2))
    prices(tmp_path, served.url)
    served.pages["/p/0"] = offer(0, "$15.00")
    assert prices(tmp_path, served.url) == (0, ["11.00", "15.00"])


@pytest.mark.parametrize(("is_old", "first"), [(False, "10.00"), (True, "10.50")])
@pytest.mark.parametrize("status", [500, 404])
def test_a_job_with_a_failed_site_continues_for_a_night(site, tmp_path, status, is_old, first):
    sound, failing = site(shop(2)), site(shop(2) | {"/p/1": (status, {}, "")})
    assert prices(tmp_path, sound.url, failing.url)[0] == 3
    if is_old:
        with closing(sqlite3.connect(tmp_path / "job/autoscrape.sqlite")) as db, db:
            db.execute("""REPLACE INTO notes VALUES ('first end', '"2020-01-01T00:00:00+00:00"')""")
    sound.pages["/p/0"], failing.pages = offer(0, "$10.50"), shop(2)
    assert prices(tmp_path, sound.url, failing.url) == (0, ["10.00", first, "11.00", "11.00"])
