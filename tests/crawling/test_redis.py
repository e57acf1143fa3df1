import os
import pickle
import subprocess
import threading

import pytest
import redis

from tests.pages import shop
from tests.running import AUTOSCRAPE, QUICK, crawl, free_port, needs, read_feed, wait_until

pytestmark = needs("redis-server")


@pytest.fixture
def redis_url(tmp_path):
    port = free_port()
    command = ["redis-server", "--port", str(port), "--bind", "127.0.0.1", "--save", ""]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as server:
        assert any(b"Ready to accept" in line for line in server.stdout)
        yield f"redis://127.0.0.1:{port}"
        server.kill()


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
