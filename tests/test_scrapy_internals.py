"""Each fails when a Scrapy release changes what the plugin leans on."""

import gzip
import io
import json
import sys
from decimal import Decimal

import pytest
from scrapy.settings import Settings

from autoscrape import _scrapy_internals as internals
from tests.running import read_feed, run

PROBE = """
import json, scrapy
from autoscrape import _scrapy_internals as internals

class Probe(scrapy.Spider):
    name = "probe"
    custom_settings = {"ROBOTSTXT_OBEY": True, "TELNETCONSOLE_ENABLED": False,
                       "REMOTE_CONTROL_ENABLED": False}
    facts = {}

    async def start(self):
        self.crawler.signals.connect(self.received, scrapy.signals.response_received)
        for path in ("open", "closed"):
            yield scrapy.Request(self.url + path, errback=self.failed)

    def received(self, request):
        self.facts[request.url.split("/")[-1]] = internals.is_for_robots_txt(request)

    def parse(self, response):
        self.facts["in progress"] = response.request in internals.requests_in_progress(self.crawler)
        self.facts["overwrites"] = internals.overwrites_all_feeds(self.crawler)
        internals.export_past_pipelines(self.crawler, {"replayed": 1})

    def failed(self, failure):
        self.facts["refused"] = internals.is_refused_by_robots_txt(failure.value)

    def closed(self, reason):
        print(json.dumps(self.facts))
"""


@pytest.mark.parametrize("flag", ["-o", "-O"])
def test_what_a_running_crawl_tells(site, tmp_path, flag):
    url = site({"/robots.txt": "User-agent: *\nDisallow: /closed", "/open": "Hello"}).url
    (tmp_path / "probe.py").write_text(PROBE)
    command = [sys.executable, "-m", "scrapy", "runspider", "probe.py", "-a", f"url={url}"]
    assert json.loads(run([*command, flag, "feed.jsonl"], tmp_path).stdout) == {
        "robots.txt": True,
        "open": False,
        "in progress": True,
        "overwrites": flag == "-O",
        "refused": True,
    }
    assert read_feed(tmp_path / "feed.jsonl") == [{"replayed": 1}]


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


def test_nested_xml_elements_are_rewritten():
    class Shouting(internals.RewritingXmlExporter):
        def _rewrite(self, name, value):
            return name.upper(), value

    file = io.BytesIO()
    exporter = Shouting(file)
    exporter.export_item({"size": {"depth": "4"}})
    assert b"<SIZE><DEPTH>4</DEPTH></SIZE>" in file.getvalue()
