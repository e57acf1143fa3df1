"""When a site may be asked again, on a clock that the test moves."""

import time

import pytest
from scrapy.http import Response

from autoscrape.crawling.problems import Cause
from autoscrape.crawling.scheduling.failures import retry_after
from autoscrape.crawling.scheduling.pace import Pace
from autoscrape.urls.site import Site

HOST, PAGE = Site("shop.example"), "https://shop.example/desk"


class Clock:
    now = 100.0

    def __call__(self):
        return self.now


@pytest.fixture
def pace():
    pace = Pace(max_pause=120, max_outage=60, clock=Clock())
    pace.note_answer(HOST, PAGE)
    return pace


def fail(pace, retry_after=None, is_probe=False):
    slows = retry_after is not None
    return pace.note_failure(Cause.BLOCKED, retry_after=retry_after, slows=slows, is_probe=is_probe)


def test_requests_go_one_by_one_until_the_site_answers_and_while_it_fails(pace):
    assert Pace(120, 60).is_single_file()
    assert not pace.is_single_file()
    fail(pace)
    assert pace.is_single_file()


def test_the_longest_of_the_delays_holds():
    pace = Pace(120, 60, delay=2, crawl_delay={HOST: 5}.get)
    pace.note_answer(HOST, PAGE)
    assert (pace.gap(), pace.is_single_file()) == (5, True)


@pytest.mark.parametrize(("asked", "waited"), [(7, 7), (9000, 120)])
def test_a_pause_is_granted_within_the_limit(pace, asked, waited):
    fail(pace, asked)
    assert pace.time_left() == waited


def test_a_request_that_was_already_under_way_slows_the_site_no_further(pace):
    fail(pace, 7)
    gap = pace.gap()
    fail(pace, 7)
    assert pace.gap() == gap > 0


def test_the_slowing_wears_off(pace):
    fail(pace, 1)
    for _ in range(200):
        pace.note_answer(HOST, PAGE)
    assert pace.gap() == 0


def test_the_third_failure_asks_for_a_page_that_worked(pace):
    assert [fail(pace) for _ in range(4)] == [None, None, PAGE, None]


@pytest.mark.parametrize("recovers", [False, True])
def test_a_site_is_given_up_only_after_an_unbroken_outage(pace, recovers):
    for _ in range(3):
        fail(pace)
    pace.clock.now += 59
    fail(pace, is_probe=True)
    assert pace.given_up_for is None
    if recovers:
        pace.note_answer(HOST, PAGE)
    pace.clock.now += 30
    fail(pace, is_probe=True)
    assert pace.given_up_for == (None if recovers else Cause.BLOCKED)


def test_a_date_without_a_zone_is_in_utc(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 0)
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        headers = {"Retry-After": "Thu Jan  1 00:01:00 1970"}
        seconds = retry_after(Response("http://a.example", headers=headers))
    time.tzset()
    assert seconds == 60
