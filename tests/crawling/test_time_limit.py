"""A time limit. Here a shop makes the time run out, so that nothing depends on a clock."""

import time

import pytest
from scrapy.settings import Settings

from autoscrape.crawling.deadline import Deadline, TimeLimit
from autoscrape.crawling.problems import Cause
from autoscrape.crawling.scheduling.pace import Pace
from autoscrape.errors import AutoscrapeError
from tests.crawling.sites import Gate
from tests.nights import changes, night, offer
from tests.pages import shop
from tests.running import SINGLE_FILE, crawl, read_report

LIMITED = ("--time-limit", "1h", "-s", 'EXTENSIONS={"clock.Jumping": 0}', *SINGLE_FILE)
CLOCK = """
import os, time, types
from autoscrape.crawling import deadline
class Jumping:
    deadline.time = types.SimpleNamespace(time=lambda: time.time() + 7200 * os.path.exists("late"))
"""
ONE_SITE_AT_A_TIME = """
import os, time, types
from autoscrape.crawling import deadline
from autoscrape.crawling.scheduling import scheduler
class Jumping:
    deadline.time = types.SimpleNamespace(time=lambda: time.time() + 120 * os.path.getsize("ticks"))
    scheduler._ACTIVE_SITES = 1
"""


def limit_of(text):
    return TimeLimit.read(Settings({"AUTOSCRAPE_TIME_LIMIT": text}), 0)


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("6h", 21600), ("1h30m", 5400), (" 1,5 Hours ", 5400), ("90 min", 5400), ("45s", 45)],
)
def test_a_limit_is_read_as_people_type_it(text, seconds):
    assert limit_of(text).seconds == seconds


@pytest.mark.parametrize("text", ["6", "0h", "-1h", "06:00", "2 months", "soon"])
def test_an_unclear_limit_is_refused(text):
    with pytest.raises(AutoscrapeError, match="looks like 6h"):
        limit_of(text)


def test_more_items_get_more_time_to_be_written():
    limit = limit_of("6h")
    assert limit.last_request_at(500_000) + 600 < limit.last_request_at(0) < limit.seconds


def test_a_pause_ends_with_the_time_and_its_cause_stays():
    pace = Pace(120, 60, deadline=Deadline(time.time() + 1000))
    assert pace.cause_to_stop() is None
    pace.deadline.move_to(0)
    assert pace.cause_to_stop() == Cause.TIME_LIMIT
    pace.note_failure(Cause.BLOCKED, retry_after=100, slows=True, is_probe=False)
    assert (pace.time_left(), pace.cause_to_stop()) == (0, Cause.BLOCKED)


class Tiring:
    """The time is up once this shop has given so many products' pages."""

    def __init__(self, site, folder):
        self.pages, self._folder, self._strength = shop(12), folder, 0
        self.served = site(self.reply)
        (folder / "clock.py").write_text(CLOCK)

    def reply(self, path):
        if len(self.visited) > self._strength:
            (self._folder / "late").touch()
        return self.pages.get(path)

    @property
    def visited(self):
        return [int(path[3:]) for path in self.served.asked if path.startswith("/p/")]

    def night(self, *arguments, path="", strength=99):
        self._strength = strength
        self.served.asked.clear()
        (self._folder / "late").unlink(missing_ok=True)
        process, items = night(
            self._folder, self.served.url + path, *arguments, "--report", "report.json"
        )
        self.report = read_report(self._folder)
        self.left = {p["url"] for p in self.report["problems"] if p["cause"] == "time_limit"}
        return process.returncode, [item for item in items if item["site"] == self.served.host]


@pytest.fixture
def tiring(site, tmp_path):
    return Tiring(site, tmp_path)


@pytest.mark.slow
def test_what_is_left_is_named_and_comes_first_next_time(tiring, tmp_path):
    tiring.night()
    status, items = tiring.night(*LIMITED, strength=5)
    assert (status, len(items), changes(tmp_path)) == (0, 5, [])
    left = {*range(12)} - {*tiring.visited[:5]}
    assert tiring.left == {f"{tiring.served.url}p/{n}" for n in left}
    assert tiring.report["caps_hit"] == ["time_limit"]
    tiring.night(*LIMITED)
    assert {*tiring.visited[:7]} == left


@pytest.mark.slow
def test_a_watch_list_goes_on_with_the_rows_that_were_left(tiring):
    urls = [f"{tiring.served.url}p/{n}" for n in range(1, 6)]
    for expected in ([0, 1, 2], [3, 4, 5]):
        _, rows = tiring.night(*urls, "-a", "strategy=watch", *LIMITED, path="p/0", strength=3)
        assert (tiring.visited[:3], len(rows)) == (expected, 6)


@pytest.mark.slow
def test_watched_and_changed_products_come_first(tiring):
    tiring.night()
    tiring.night("-a", "strategy=watch", path="p/6")
    tiring.pages["/p/10"] = offer(10, "$7.00")
    tiring.pages["/desk?page=3"] = tiring.pages["/desk?page=3"].replace("$20.00", "$7.00")
    _, items = tiring.night(*LIMITED)
    assert (tiring.visited[:2], len(tiring.visited), len(items)) == ([6, 10], 12, 12)


@pytest.mark.slow
def test_a_quick_night_that_is_cut_short_exports_what_its_cards_confirmed(tiring):
    tiring.night()
    status, items = tiring.night("--quick", *LIMITED, strength=0)
    assert (status, len(items), len(tiring.left)) == (0, 11, 1)


@pytest.mark.slow
@pytest.mark.parametrize("workers", ["1", "2"])
def test_shops_that_hang_do_not_outlast_the_limit_and_are_incomplete(site, tmp_path, workers):
    gates = [Gate(shop(), "/") for _ in range(2)]
    options = "--time-limit", "8s", "--workers", workers, "-s", "DOWNLOAD_TIMEOUT=600", "--strict"
    process, _ = crawl(tmp_path, *(site(g).url for g in gates), *options, "--report", "report.json")
    for gate in gates:
        gate.open()
    report = read_report(tmp_path)
    assert (process.returncode, report["caps_hit"]) == (3, ["time_limit"])
    assert "within the time limit" in report["incomplete"]


@pytest.mark.slow
def test_sites_that_wait_for_a_place_get_their_share(site, tmp_path):
    def reply(path):
        with (tmp_path / "ticks").open("a") as ticks:
            ticks.write(".")
        return pages.get(path)

    pages = shop(40, per_page=40)
    (tmp_path / "ticks").touch()
    (tmp_path / "clock.py").write_text(ONE_SITE_AT_A_TIME)
    sites = [site(reply), site(reply)]
    _, items = crawl(tmp_path, *(served.url for served in sites), *LIMITED, "--workers", "1")
    assert len(items) < 40
    assert {item["site"] for item in items} == {served.host for served in sites}
