"""Exit status 0 means that every item is in the feed."""

import csv
import gzip
import json
import os
import resource
import signal
import subprocess
import sys
import threading

import pytest

from tests.crawling.sites import Gate, paths, product_paths
from tests.pages import product, shop
from tests.running import AUTOSCRAPE, QUICK, crawl, free_port, read_feed, run, wait_until

pytestmark = pytest.mark.slow


def command(url, *arguments):
    return [*AUTOSCRAPE, "crawl", url, *QUICK, *arguments]


def rows(text, **options):
    return list(csv.DictReader(text.splitlines(keepends=True), **options))


@pytest.mark.parametrize(
    ("arguments", "message", "is_known_before"),
    [
        (["-O", "/dev/full:csv"], "No space left", False),
        (["-O", "/dev/full:json"], "cannot write the feed", False),
        (["-O", "a.csv", "-s", "FEED_EXPORT_ENCODING=ascii"], "'ascii' codec", False),
        (["-O", "a.csv", "-s", "FEED_EXPORT_ENCODING=utf-9"], "utf-9", True),
        (["-O", "gopher://localhost/a.csv"], "no storage or format", True),
        (["-O", "/dev/null/a.csv"], "cannot write the feed", True),
        (["-O", "a.csv", "--report", "a.csv"], "--report would overwrite", True),
    ],
)
def test_a_feed_that_cannot_be_written(site, tmp_path, arguments, message, is_known_before):
    served = site({"/": product("<p>5,00 €</p>", name="Kühlschrank")})
    process = run(command(served.url, *arguments, "-s", "LOG_ENABLED=0"), tmp_path)
    assert (process.returncode, not served.asked) == (1, is_known_before)
    assert message in process.stderr


def test_a_colon_in_the_name(site, tmp_path):
    assert run(command(site(shop(2)).url, "-O", "run-12:30.jsonl"), tmp_path).returncode == 0
    assert len(read_feed(tmp_path / "run-12:30.jsonl")) == 2


def test_a_crawl_that_got_nothing_keeps_last_nights_feed(site, tmp_path):
    served = site(shop(2))
    before = crawl(tmp_path, served.url)[1]
    served.pages = {}
    process, after = crawl(tmp_path, served.url)
    assert (process.returncode, after) == (1, before)
    assert [path.name for path in tmp_path.iterdir()] == ["feed.jsonl"]


def test_a_running_crawl_holds_its_feed_and_a_killed_one_leaves_it_whole(site, tmp_path):
    pages, released = shop(), threading.Event()
    served = site(lambda path: (path == "/p/6" and released.wait(60) and None) or pages.get(path))
    (tmp_path / "feed.jsonl").write_text('{"old": 1}\n')
    with subprocess.Popen(
        command(served.url, "-O", "feed.jsonl"), cwd=tmp_path, stderr=subprocess.DEVNULL
    ) as first:
        wait_until(lambda: "/p/6" in served.asked)
        elsewhere = os.environ | {"TMPDIR": str(tmp_path)}
        second = run(command(served.url, "-O", "feed.jsonl"), tmp_path, elsewhere)
        first.kill()
    released.set()
    assert "another crawl is using the feed" in second.stderr
    assert read_feed(tmp_path / "feed.jsonl") == [{"old": 1}]


@pytest.mark.parametrize("last", ["1;Old;2\r\n", "1;Ol", '1;"Ol'])
def test_appending_keeps_the_columns_and_glues_nothing(site, tmp_path, last):
    (tmp_path / "a.csv").write_text(f"Price;name;mine\r\n{last}", "utf-8-sig", newline="")
    assert run(command(site(shop(2)).url, "-o", "a.csv"), tmp_path).returncode == 0
    read = rows((tmp_path / "a.csv").read_text("utf-8-sig"), delimiter=";")
    assert sorted(row["Price"] for row in read) == ["1", "10.00", "11.00"]


def test_appending_to_a_gzip_repeats_no_header(site, tmp_path):
    feed = {"format": "csv", "postprocessing": ["scrapy.extensions.postprocessing.GzipPlugin"]}
    (tmp_path / "a.jsonl").write_text('{"cut": ')
    for _ in range(2):
        run(
            command(
                site(shop(2)).url, "-o", "a.jsonl", "-s", f"FEEDS={json.dumps({'a.gz': feed})}"
            ),
            tmp_path,
        )
    text = gzip.decompress((tmp_path / "a.gz").read_bytes()).decode("utf-8-sig")
    assert sorted(row["price"] for row in rows(text)) == ["10.00", "10.00", "11.00", "11.00"]
    assert "\ufeff" not in text
    assert len([*map(json.loads, (tmp_path / "a.jsonl").read_text().splitlines()[1:])]) == 4


@pytest.mark.parametrize("cap", ["max_items=3", "max_pages=4"])
@pytest.mark.parametrize("strategy", ["site", "cards"])
def test_a_raised_cap_continues_a_job_in_every_feed(site, tmp_path, cap, strategy):
    feeds = {
        "new.jsonl": {"format": "jsonl", "overwrite": True, "item_classes": ["autoscrape.Product"]}
    }
    arguments = ["--job", "job", "-o", "all.jsonl", "-s", f"FEEDS={json.dumps(feeds)}"]
    resume = command(site(shop(16)).url, *arguments, "-a", f"strategy={strategy}")
    assert "was reached" in run([*resume, "-a", cap], tmp_path).stderr
    assert len(read_feed(tmp_path / "all.jsonl")) < 16
    assert run(resume, tmp_path).returncode == 0
    for name in ("new.jsonl", "all.jsonl"):
        assert paths(read_feed(tmp_path / name)) == product_paths(16)


def test_an_unfinished_job_takes_a_longer_list_but_no_other(site, tmp_path):
    one, two = site(shop(2)).url, site(shop(2)).url
    job = ("--job", "job", "-a", "max_items=1")
    crawl(tmp_path, one, *job)
    assert len(crawl(tmp_path, one, two, *job)[1]) == 2
    assert "is for another list" in crawl(tmp_path, two, *job)[0].stderr
    other = crawl(tmp_path, one, two, *job, "-a", "strategy=cards")[0]
    assert "is for products with strategy=site" in other.stderr


def test_a_kill_leaves_nothing_under_a_new_feeds_name(site, tmp_path, background):
    gate = Gate(shop(), "/p/6")
    first = background(command(site(gate).url, "-O", "a.xlsx", "-O", "a.json", "-O", "a.csv"))
    wait_until(lambda: gate.is_reached)
    first.kill()
    gate.open()
    assert not {"a.xlsx", "a.json", "a.csv"} & {path.name for path in tmp_path.iterdir()}


@pytest.mark.parametrize("name", ["a.json", "a.csv"])
def test_a_file_that_cannot_be_replaced_is_refused_before_the_crawl(site, tmp_path, name):
    served = site(shop(2))
    (tmp_path / f"{name}.part").mkdir()
    process = run(command(served.url, "-O", "a.csv", "--report", "a.json"), tmp_path)
    assert (process.returncode, served.asked) == (1, [])
    assert "cannot write the" in process.stderr


@pytest.fixture
def ftp(tmp_path, background):
    port = free_port()
    (tmp_path / "remote").mkdir()
    options = ["-i", "127.0.0.1", "-p", port, "-w", "-d", "remote", "-u", "ada", "-P", "pw"]
    background([sys.executable, "-m", "pyftpdlib", *options])
    wait_until(lambda: "starting FTP server" in (tmp_path / "log").read_text())
    return f"ftp://ada:pw@127.0.0.1:{port}/a.jsonl"


def test_a_remote_feed_is_overwritten_only_by_a_whole_one(site, tmp_path, ftp):
    served, stored = site(shop(6)), tmp_path / "remote/a.jsonl"
    resume = command(served.url, "--job", "job", "-o", ftp)
    run([*resume, "-a", "max_items=4"], tmp_path)
    assert run(resume, tmp_path).returncode == 0
    assert paths(read_feed(stored)) == product_paths(6)
    served.pages = {}
    assert run(resume, tmp_path).returncode == 1
    assert len(read_feed(stored)) == 6

    served.asked.clear()
    process = run(command(served.url, "-O", ftp.replace(":pw", ":wrong")), tmp_path)
    assert (process.returncode, served.asked) == (1, [])
    assert "cannot write the feed on 127.0.0.1" in process.stderr


def test_a_damaged_job_folder(site, tmp_path):
    url = site(shop(2)).url
    crawl(tmp_path, url, "--job", "job")
    with (tmp_path / "job/autoscrape.sqlite").open("r+b") as file:
        file.seek(4096)
        file.write(b"\xff" * 20_000)
    process, items = crawl(tmp_path, url, "--job", "job")
    assert (process.returncode, len(items)) == (1, 2)
    assert "the job folder job" in process.stderr


def test_a_job_that_cannot_be_written_stops_and_resumes(site, tmp_path):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    served = site(shop(40))
    resume = command(served.url, "--job", "job", "-O", "feed.jsonl")
    first = subprocess.run(
        resume, cwd=tmp_path, preexec_fn=limit_files, capture_output=True, text=True
    )
    assert first.returncode == 1
    assert "cannot keep the crawl's state" in first.stderr
    assert "Traceback" not in first.stderr
    assert len(served.asked) == len(set(served.asked))
    assert run(resume, tmp_path).returncode == 0
    assert paths(read_feed(tmp_path / "feed.jsonl")) == product_paths(40)


def test_a_limit_of_scrapys_says_that_the_crawl_is_incomplete(site, tmp_path):
    process, items = crawl(tmp_path, site(shop(40)).url, "-s", "CLOSESPIDER_PAGECOUNT=6")
    assert 0 < len(items) < 40
    assert "the crawl is incomplete" in process.stderr
