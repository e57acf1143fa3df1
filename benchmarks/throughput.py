"""Loopback crawls: pages a second, and memory over 20,000 pages.

python -m benchmarks.throughput CORPUS
"""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from itemadapter import ItemAdapter

import autoscrape
from autoscrape.cli import INCOMPLETE
from autoscrape.demo import serve
from benchmarks.shops import Shop
from benchmarks.speed import pages

PLAIN_SPIDER = """
import pathlib, scrapy
class Plain(scrapy.Spider):
    name = "plain"
    start_urls = pathlib.Path("urls.txt").read_text().split()
    def parse(self, response):
        response.css("title")
"""
FLAT_OUT = "LOG_LEVEL=ERROR TELNETCONSOLE_ENABLED=0 REMOTE_CONTROL_ENABLED=0 AUTOTHROTTLE_ENABLED=0"
FLAT_OUT += (
    " DOWNLOAD_DELAY=0 CONCURRENT_REQUESTS_PER_DOMAIN=8 AUTOSCRAPE_BROWSER=0 METAREFRESH_ENABLED=0"
)


def start(folder, *arguments):
    settings = (part for setting in FLAT_OUT.split() for part in ("-s", setting))
    command = [sys.executable, "-m", *arguments, *settings]
    return subprocess.Popen(command, cwd=folder)


def pace(label, count, process):
    began = time.monotonic()
    assert process.wait() in (0, INCOMPLETE)  # A few of the pages give no product.
    print(f"{label}: {count / (time.monotonic() - began):.0f} pages a second")


def real_pages(corpus, folder, stack):
    htmls = {f"/{n}": html for n, (html, _) in enumerate(pages(corpus, "product"))}
    origins = [stack.enter_context(serve(htmls.get)) for _ in range(2)]
    urls = {origins[n % 2] + path[1:]: html for n, (path, html) in enumerate(htmls.items())}
    (folder / "urls.txt").write_text("\n".join(urls))
    (folder / "plain.py").write_text(PLAIN_SPIDER)
    plain, addon = ("scrapy", "runspider", "plain.py"), 'ADDONS={"autoscrape.Addon": 500}'
    pace("a plain spider", len(urls), start(folder, *plain))
    pace("with the add-on", len(urls), start(folder, *plain, "-s", addon, "-O", "feed.jsonl"))
    # Saved pages link sheets on real hosts, which a benchmark must not ask.
    ours = (
        "autoscrape",
        "crawl",
        "urls.txt",
        "-a",
        "strategy=urls",
        "-s",
        "AUTOSCRAPE_STYLESHEETS=0",
    )
    for workers in "12":
        process = start(folder, *ours, "--workers", workers, "-O", f"{workers}.jsonl")
        pace(f"autoscrape crawl --workers {workers}", len(urls), process)

    feed = map(json.loads, (folder / "feed.jsonl").read_bytes().splitlines())
    exported = {item["page_url"]: item | {"scraped_at": None} for item in feed}
    agreeing = 0
    for url, html in urls.items():
        mains = [i for i in autoscrape.extract(html, url).items if getattr(i, "role", "") == "main"]
        direct = ItemAdapter(mains[0]).asdict() if mains else None
        agreeing += exported.get(url) == json.loads(json.dumps(direct, default=str))
    print(f"the add-on's feed agrees with extract() on {agreeing} of {len(urls)} pages")


def long_crawl(folder, stack):
    shop = Shop(2, products=20_000)
    shop.origin = stack.enter_context(serve(shop))
    process = start(folder, "autoscrape", "crawl", shop.origin, "-O", "long.jsonl")
    for mark in (2_000, 10_000, 20_000):
        while shop.requests < mark:
            assert process.poll() is None
            time.sleep(0.1)
        status = Path(f"/proc/{process.pid}/status").read_text()
        print(f"after {mark} pages: {int(status.split('VmRSS:')[1].split()[0]) // 1024} MB")
    process.wait()


if __name__ == "__main__":
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        real_pages(Path(sys.argv[1]), folder, stack)
        long_crawl(folder, stack)
