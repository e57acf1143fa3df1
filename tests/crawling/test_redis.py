"""One crawl on several machines, which are processes here."""

import json
import subprocess
import zlib
from contextlib import closing

import pytest
import redis
from scrapy.settings import Settings

from autoscrape.crawling.workers.shared_batches import SharedBatches
from autoscrape.urls.site import Site
from tests.crawling.sites import Gate
from tests.nights import changes, night, offer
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

    def key(self, ending):
        (key,) = self.client.keys(f"*:{ending}")
        return key


@pytest.fixture
def server(tmp_path):
    started = Server(tmp_path)
    yield started
    started.client.close()
    started.process.kill()
    started.process.wait()
    started.process.stdout.close()


@pytest.fixture
def machine(server, background):
    def start(name, sites, *options):
        command = [*AUTOSCRAPE, "crawl", *(served.url for served in sites), *QUICK]
        command += ["--redis", server.url, "--workers", 1, "-s", "AUTOSCRAPE_REDIS_LEASE=4"]
        command += options
        return background([*command, "-O", f"{name}.jsonl", "--report", f"{name}.json"])

    return start


def gated(site, count):
    return [site(Gate(shop(), "/p/5")) for _ in range(count)]


def reached(sites):
    return sum(served.pages.is_reached for served in sites)


def open_all(sites):
    for served in sites:
        served.pages.open()


def test_each_machine_ends_with_everything_and_no_page_is_fetched_twice(site, tmp_path, machine):
    sites = gated(site, 2)
    machines = [machine(name, sites, "-s", "AUTOSCRAPE_REDIS_LEASE=60") for name in "ab"]
    wait_until(lambda: reached(sites) == 2)
    open_all(sites)
    assert [process.wait(150) for process in machines] == [0, 0]
    feeds = [sorted(map(json.dumps, read_feed(tmp_path / f"{name}.jsonl"))) for name in "ab"]
    assert (len(feeds[0]), feeds[0]) == (16, feeds[1])
    assert (tmp_path / "a.json").read_text() == (tmp_path / "b.json").read_text()
    assert all(len(served.asked) == len(set(served.asked)) for served in sites)


def test_a_dead_machines_sites_go_to_another(site, tmp_path, machine):
    sites = gated(site, 2)
    victim, survivor = machine("a", sites), machine("b", sites)
    wait_until(lambda: reached(sites) == 2)
    victim.kill()
    open_all(sites)
    assert survivor.wait(150) == 0
    urls = [item["url"] for item in read_feed(tmp_path / "b.jsonl")]
    assert len(urls) == len(set(urls)) == 16


def test_a_late_machine_reads_the_crawl_and_a_second_night_is_a_new_one(site, tmp_path, server):
    served, late = site(shop()), tmp_path / "late"
    late.mkdir()
    (tmp_path / "sites.toml").write_text(f'["{served.host}"]\ncookies = {{ id = "hunter2" }}')
    arguments = served.url, "--redis", server.url, "--sites", tmp_path / "sites.toml"
    for price in ("$11.00", "$8.00"):
        served.pages["/p/1"] = offer(1, price)
        for folder in (tmp_path, late):
            assert len(night(folder, *arguments)[1]) == 8
    assert changes(tmp_path) == changes(late) == [("price", "p/1", "11.00", "8.00")]
    assert served.asked.count("/p/1") == 2

    for key in server.client.keys("*"):
        assert server.client.ttl(key) > 0
    for key in server.client.keys("*:records"):
        record = zlib.decompress(server.client.hget(key, f"site {served.host}"))
        assert b"Linen Notebook" in record
        assert b"hunter2" not in record


def test_an_unreachable_redis(tmp_path):
    process, _ = crawl(tmp_path, "localhost:1", "--redis", f"redis://127.0.0.1:{free_port()}")
    assert process.returncode == 1
    assert "cannot reach Redis" in process.stderr


def restart(server):
    server.stop()
    server.start()


def name_code(server):
    messages = server.key("batches.msgs")
    for name, text in server.client.hgetall(messages).items():
        message = json.loads(text) | {"actor_name": "os.mkdir", "args": ["ran"]}
        server.client.hset(messages, name, json.dumps(message))


@pytest.mark.parametrize(
    ("disturb", "message"),
    [
        (restart, None),
        (Server.stop, "Redis has failed"),
        (lambda server: server.client.flushall(), "Redis has lost"),
        (lambda server: server.client.delete(server.key("records")), "Redis has lost"),
        (lambda server: server.client.delete(server.key("batches")), "Redis has lost"),
        (name_code, "Redis holds damaged data"),
    ],
    ids=["restarted", "away", "emptied", "records evicted", "queue evicted", "code named"],
)
def test_a_fault_in_redis_passes_or_gives_status_1(
    site, tmp_path, server, machine, disturb, message
):
    sites = gated(site, 2)
    process = machine("a", sites, "-s", f"AUTOSCRAPE_REDIS_MAX_OUTAGE={2 if message else 90}")
    wait_until(lambda: reached(sites))
    disturb(server)
    open_all(sites)
    status, log = process.wait(150), (tmp_path / "log").read_text()
    assert "Traceback" not in log
    assert not (tmp_path / "ran").exists()
    if message:
        assert (status, f"autoscrape: {message}" in log) == (1, True)
    else:
        assert (status, len(read_feed(tmp_path / "a.jsonl"))) == (0, 16)


def test_a_time_limit_is_shared_with_the_batches_that_wait(server):
    settings = Settings({"REDIS_URL": server.url})
    batches = [(Site(f"shop{n}.example"),) for n in range(4)]
    first, second = (SharedBatches(batches, None, "night", settings) for _ in range(2))
    with closing(first), closing(second):
        first.take()
        assert first.rounds() == 4
        second.take()
        assert first.rounds() == 2
