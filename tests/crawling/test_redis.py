import os
import pickle
import subprocess
import threading
import time
from contextlib import contextmanager

import pytest
import redis

from tests.crawling.sites import shop_with_a_switch
from tests.pages import shop
from tests.running import AUTOSCRAPE, QUICK, crawl, free_port, needs, read_feed, wait_until

pytestmark = [pytest.mark.slow, needs("redis-server")]


class Server:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.client = redis.from_url(self.url)
        self.start()

    def start(self):
        command = ["redis-server", "--port", str(self.port), "--bind", "127.0.0.1"]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE)
        assert any(b"Ready to accept" in line for line in self.process.stdout)

    def stop(self):
        """It saves its data first."""
        self.process.terminate()
        self.process.communicate()


@pytest.fixture
def server(tmp_path):
    started = Server(tmp_path)
    yield started
    started.client.close()
    started.process.kill()
    started.process.wait()


@pytest.fixture
def redis_url(server):
    return server.url


class Hostage:
    """A shop that holds one product's request until it is told to let go."""

    def __init__(self, count):
        self.pages, self.held, self.released = shop(count), threading.Event(), threading.Event()

    def __call__(self, path):
        if path == "/p/5" and not self.held.is_set():
            self.held.set()
            self.released.wait(90)
        return self.pages.get(path)


def worker(folder, url, redis_url, feed):
    command = [*AUTOSCRAPE, "crawl", url, *QUICK, "--redis", redis_url, "-o", feed]
    command += [
        "-s",
        "AUTOSCRAPE_REDIS_LEASE=2",
        "-s",
        "DOWNLOAD_DELAY=0.1",
        "-s",
        f"LOG_FILE={feed}.log",
    ]
    return subprocess.Popen(command, cwd=folder)


def test_a_killed_worker_loses_nothing(site, tmp_path, redis_url):
    hostage = Hostage(40)
    url = site(hostage).url
    with worker(tmp_path, url, redis_url, "one.jsonl") as one:
        assert hostage.held.wait(90)
        with worker(tmp_path, url, redis_url, "two.jsonl") as two:
            log = tmp_path / "two.jsonl.log"
            wait_until(lambda: log.exists() and "Spider opened" in log.read_text())
            one.kill()
            hostage.released.set()
    first, second = (
        {i["url"] for i in read_feed(tmp_path / f)} for f in ("one.jsonl", "two.jsonl")
    )
    assert two.returncode == 0
    assert first
    assert url + "p/5" in second
    assert first | second == {f"{url}p/{n}" for n in range(40)}
    assert len(first & second) <= 2


def test_a_switch_waits_for_another_workers_pages(site, tmp_path, redis_url):
    pages, released = shop_with_a_switch(), threading.Event()
    pages["/"] = pages["/"].replace("</main>", '<a href="?shelf=inks">Inks</a></main>')

    def reply(path):
        if path == "/desk":
            released.wait(90)
        return pages.get(path)

    served = site(reply)
    with worker(tmp_path, served.url, redis_url, "one.jsonl") as one:
        wait_until(lambda: "/desk" in served.asked)
        with worker(tmp_path, served.url, redis_url, "two.jsonl") as two:
            log = tmp_path / "two.jsonl.log"
            wait_until(lambda: log.exists() and "Spider opened" in log.read_text())
            time.sleep(2)  # in which the second worker looks for work
            released.set()
    assert (one.returncode, two.returncode) == (0, 0)
    assert [path for path in served.asked if path.startswith("/?")] == ["/?shelf=inks"]


def test_nothing_from_redis_is_unpickled(site, tmp_path, redis_url):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "unpickled"),)

    hostage = Hostage(8)
    url = site(hostage).url
    with worker(tmp_path, url, redis_url, "one.jsonl") as one:
        assert hostage.held.wait(90)
        one.kill()
    hostage.released.set()
    with redis.from_url(redis_url) as store:
        (key,) = store.keys("*:requests")
        store.hset(key, mapping=dict.fromkeys(store.hkeys(key), pickle.dumps(Payload())))
    process, _ = crawl(tmp_path, url, "--redis", redis_url)
    assert "not a request" in process.stderr
    assert not (tmp_path / "unpickled").exists()


def test_an_unreachable_redis(tmp_path):
    process, _ = crawl(tmp_path, "localhost:1", "--redis", f"redis://127.0.0.1:{free_port()}")
    assert process.returncode == 1
    assert "cannot reach Redis" in process.stderr


def disturbed(site, folder, server, disturb, *options):
    """A crawl during which `disturb` acts on Redis."""
    hostage = Hostage(16)
    command = [*AUTOSCRAPE, "crawl", site(hostage).url, *QUICK, "--redis", server.url, *options]
    command += ["-O", "feed.jsonl", "-s", "AUTOSCRAPE_REDIS_LEASE=2"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        assert hostage.held.wait(90)
        with disturb(server):
            hostage.released.set()
            time.sleep(1.5)
        log = process.communicate(timeout=90)[1]
    assert "Traceback" not in log
    return process.returncode, log, {item["url"] for item in read_feed(folder / "feed.jsonl")}


@contextmanager
def restarted(server):
    server.stop()
    yield
    server.start()


@contextmanager
def full(server):
    server.client.config_set("maxmemory", 1)
    yield
    server.client.config_set("maxmemory", 0)


@contextmanager
def away(server):
    server.stop()
    yield


@contextmanager
def emptied(server):
    server.client.flushall()
    yield


@pytest.mark.parametrize("disturb", [restarted, full])
def test_a_passing_fault_loses_nothing(site, tmp_path, server, disturb):
    status, _, urls = disturbed(site, tmp_path, server, disturb)
    assert (status, len(urls)) == (0, 16)


@pytest.mark.parametrize(("disturb", "message"), [(away, "has failed"), (emptied, "has lost")])
def test_a_lasting_fault_ends_the_crawl(site, tmp_path, server, disturb, message):
    status, log, _ = disturbed(
        site, tmp_path, server, disturb, "-s", "AUTOSCRAPE_REDIS_MAX_OUTAGE=1"
    )
    assert status == 1
    assert f"autoscrape: Redis {message}" in log


def test_a_feed_that_is_overwritten_keeps_a_workers_earlier_items(site, tmp_path, redis_url):
    hostage = Hostage(16)
    arguments = [site(hostage).url, "--redis", redis_url, "-s", "AUTOSCRAPE_REDIS_LEASE=1"]
    command = [*AUTOSCRAPE, "crawl", *QUICK, *arguments, "-O", tmp_path / "feed.jsonl"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as first:
        assert hostage.held.wait(90)
        first.kill()
    hostage.released.set()
    assert len(crawl(tmp_path, *arguments)[1]) == 16
    process, items = crawl(tmp_path, *arguments, "--job", "job")
    assert len(items) == 16
    assert "JOBDIR is not used" in process.stderr
