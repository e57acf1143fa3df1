"""One crawl on several cores."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.monitoring.nights import changes, night, offer
from tests.pages import shop
from tests.running import AUTOSCRAPE, QUICK, crawl, read_feed, wait_until

pytestmark = pytest.mark.slow

PRODUCTS = 24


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


def begin(folder, sites, *arguments):
    command = [*AUTOSCRAPE, "crawl", *QUICK, *(served.url for served in sites), *arguments]
    command += ["--workers", "2", "-s", "DOWNLOAD_DELAY=0.1", "-O", "feed.jsonl"]
    process = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
    wait_until(lambda: any(len(served.asked) > 12 for served in sites))
    return process


@pytest.mark.parametrize(("stop", "workers"), [(signal.SIGINT, 1), (signal.SIGKILL, 3)])
def test_a_stopped_job_goes_on_with_another_number_of_workers(site, tmp_path, stop, workers):
    sites = [site(shop(PRODUCTS)) for _ in range(3)]
    process = begin(tmp_path, sites, "--job", "job")
    process.send_signal(stop)
    assert process.wait(60) == (130 if stop == signal.SIGINT else -stop)
    process, items = crawl(tmp_path, *(s.url for s in sites), "--job", "job", "--workers", workers)
    assert process.returncode == 0, process.stderr
    assert sorted(item["url"] for item in items) == expected(sites)
    assert all(len(served.asked) < len(set(served.asked)) + 10 for served in sites)


@pytest.mark.skipif(sys.platform != "linux", reason="finds the workers in /proc")
def test_a_killed_worker_loses_nothing(site, tmp_path):
    sites = [site(shop(PRODUCTS)) for _ in range(2)]
    process = begin(tmp_path, sites)
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    for child in children:
        if b"spawn_main" in Path(f"/proc/{child}/cmdline").read_bytes():
            os.kill(int(child), signal.SIGKILL)
    assert process.wait(90) == 0
    assert sorted(item["url"] for item in read_feed(tmp_path / "feed.jsonl")) == expected(sites)
    assert all(served.asked.count("/robots.txt") <= 2 for served in sites)
    assert any(served.asked.count("/robots.txt") == 2 for served in sites)
