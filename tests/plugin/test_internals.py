"""Each fails when a Scrapy release changes what the plugin leans on."""

import gzip
import json
import sys
from decimal import Decimal

import pytest
from scrapy.downloadermiddlewares import cookies
from scrapy.settings import Settings
from tldextract import TLDExtract

from autoscrape.plugin import internals
from tests.running import run

PROBE = """
import json, scrapy
from autoscrape.plugin import internals

facts = {}

class Handler(internals.WatchedHandler):
    def __init__(self, crawler):
        super().__init__(crawler, max_idle=10)

    def _before_connecting(self, crawler, host, address):
        facts[host] = address

class Probe(scrapy.Spider):
    name = "probe"
    custom_settings = {"DOWNLOAD_HANDLERS": {"http": Handler}, "DOWNLOAD_MAXSIZE": 100,
                       "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}

    async def start(self):
        for path in ("small", "large"):
            yield scrapy.Request(self.url + path, errback=self.failed)

    def parse(self, response):
        facts["in progress"] = response.request in internals.requests_in_progress(self.crawler)

    def failed(self, failure):
        facts["too large"] = internals.is_too_large(failure.value)

    def closed(self, reason):
        print(json.dumps(facts))
"""


def test_what_a_running_crawl_tells(site, tmp_path):
    url = site({"/small": "Hello", "/large": "Hello" * 100}).url.replace("127.0.0.1", "localhost")
    (tmp_path / "probe.py").write_text(PROBE)
    command = [sys.executable, "-m", "scrapy", "runspider", "probe.py", "-a", f"url={url}"]
    facts = json.loads(run(command, tmp_path).stdout)
    assert facts == {"localhost": "127.0.0.1", "in progress": True, "too large": True}


def test_the_cookie_middleware_gets_the_bundled_suffix_list():
    internals.keep_suffix_list_offline()
    splitters = [value for value in vars(cookies).values() if isinstance(value, TLDExtract)]
    assert [splitter.suffix_list_urls for splitter in splitters] == [()]


def test_feeds_from_flags():
    feeds = internals.feeds_from_flags(Settings(), None, ["a.csv"])
    assert feeds == {"a.csv": {"format": "csv", "overwrite": True}}


def test_decimals_are_written_as_text():
    assert internals.as_json([Decimal("4.90")]) == '["4.90"]'


def test_decompression_stops_at_its_limit():
    packed = gzip.compress(b"a" * 100_000)
    assert internals.decompress(packed, b"gzip", 100_000) == b"a" * 100_000
    with pytest.raises(ValueError, match="exceed"):
        internals.decompress(packed, b"gzip", 1000)
