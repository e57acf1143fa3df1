"""One crawl on several cores."""

import json
import os
import signal
import sys

import pytest

from tests.crawling.sites import Gate, redirect
from tests.nights import changes, night, offer
from tests.pages import shop
from tests.released.sites import through
from tests.running import (
    AUTOSCRAPE,
    QUICK,
    SINGLE_FILE,
    crawl,
    processes_of,
    read_feed,
    run,
    wait_until,
)

pytestmark = pytest.mark.slow
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="finds processes in /proc")

PRODUCTS = 16


def expected(sites):
    return sorted(f"{served.url}p/{n}" for served in sites for n in range(PRODUCTS))


def test_workers_give_one_feed_one_report_and_one_history(site, tmp_path):
    sites = [site(shop()) for _ in range(3)]
    arguments = (*(served.url for served in sites), "--workers", 2, "--report", "report.json")
    process, items = night(tmp_path, *arguments, "--strict")
    assert (process.returncode, len({item["url"] for item in items}), len(items)) == (0, 24, 24)
    report = json.loads((tmp_path / "report.json").read_text())
    assert [entry["items"] for entry in report["sites"]] == [8, 8, 8]
    for served in sites:
        served.pages["/p/1"] = offer(1, "$8.00")
    night(tmp_path, *arguments)
    assert changes(tmp_path) == [("price", "p/1", "11.00", "8.00")] * 3


@pytest.mark.parametrize("workers", [1, 3])
def test_any_number_of_workers_gives_the_same_rows(site, tmp_path, workers):
    """Two country shops name one canonical page, and a third site is only another name."""
    pages = {"http://alias.example/": redirect("http://us.shop.example/")}
    for path, html in shop(4).items():
        link = f'<link rel="canonical" href="http://us.shop.example{path}"><title>'
        for host in ("us.shop.example", "ca.shop.example"):
            pages[f"http://{host}{path}"] = html.replace("<title>", link)
    sites = [f"http://{host}.example/" for host in ("alias", "us.shop", "ca.shop")]
    command = [*AUTOSCRAPE, "crawl", *QUICK, *sites, "--workers", workers, "-O", "feed.jsonl"]
    run(command, tmp_path, through(site(pages).url))
    assert sorted((item["site"], item["price"]) for item in read_feed(tmp_path / "feed.jsonl")) == [
        (f"{country}.shop.example", f"{10 + n}.00") for country in ("ca", "us") for n in range(4)
    ]


def test_two_names_of_an_unlisted_shop_give_it_once(site, tmp_path):
    target = site(shop(4)).url
    names = [site({"/": redirect(target)}).url for _ in range(2)]
    process, items = crawl(tmp_path, *names, "--workers", 2)
    assert len(items) == 4
    assert "redirects to another site of the list" in process.stderr


@pytest.fixture
def held(site, background):
    """Begins a crawl, and returns it while both of its workers wait for a product."""

    def begin(*arguments):
        gates = [Gate(shop(PRODUCTS), "/p/6") for _ in range(2)]
        sites = [site(gate) for gate in gates]
        command = [*AUTOSCRAPE, "crawl", *QUICK, *(served.url for served in sites), *arguments]
        process = background([*command, "--workers", 2, "-s", "DOWNLOAD_TIMEOUT=200", *SINGLE_FILE])
        wait_until(lambda: all(gate.is_reached for gate in gates))
        return process, sites

    return begin


@on_linux
@pytest.mark.parametrize("flag", ["-O", "-o"])
@pytest.mark.parametrize(("stop", "workers"), [(signal.SIGINT, 3), (signal.SIGKILL, 1)])
def test_a_stopped_job_goes_on_with_any_number_of_workers(held, tmp_path, flag, stop, workers):
    arguments = ["--job", "job", flag, "feed.jsonl"]
    process, sites = held(*arguments)
    process.send_signal(stop)
    if stop == signal.SIGINT:
        wait_until(lambda: "Closing spider" in (tmp_path / "log").read_text())
    for served in sites:
        served.pages.open()
    assert process.wait(150) == (130 if stop == signal.SIGINT else -stop)
    wait_until(lambda: not processes_of(process))

    command = [*AUTOSCRAPE, "crawl", *QUICK, *(served.url for served in sites), *arguments]
    process = run([*command, "--workers", workers], tmp_path)
    assert process.returncode == 0, process.stderr
    urls = [item["url"] for item in read_feed(tmp_path / "feed.jsonl")]
    may_repeat = (stop, flag) == (signal.SIGKILL, "-o")
    assert sorted(set(urls) if may_repeat else urls) == expected(sites)
    assert all(served.asked.count("/p/5") == 1 for served in sites)


@on_linux
def test_a_killed_worker_loses_nothing(held, tmp_path):
    process, sites = held("-O", "feed.jsonl")
    for pid, command in processes_of(process).items():
        if b"spawn_main" in command:
            os.kill(pid, signal.SIGKILL)
    for served in sites:
        served.pages.open()
    assert process.wait(150) == 0
    assert sorted(item["url"] for item in read_feed(tmp_path / "feed.jsonl")) == expected(sites)
    assert [(s.asked.count("/p/5"), s.asked.count("/p/6")) for s in sites] == [(1, 2), (1, 2)]
    wait_until(lambda: not processes_of(process))
