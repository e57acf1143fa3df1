"""Workers beside one process, and beside plain Scrapy with extruct: python -m benchmarks.workers"""

import resource
import tempfile
import time
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from autoscrape.demo import serve
from benchmarks.shops import Shop
from benchmarks.throughput import start

SHOPS, PRODUCTS = 8, 400
# The traps have no end, so a plain spider has to be told which links to follow.
PLAIN_SPIDER = r"""
import pathlib, extruct
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule
class Plain(CrawlSpider):
    name = "plain"
    start_urls = pathlib.Path("shops.txt").read_text().split()
    traps = "sort|color|finish|material|wish"
    links = LinkExtractor(allow="item|piece|goods|group|list", deny=traps)
    rules = [Rule(links, "read", follow=True)]
    def read(self, response):
        yield extruct.extract(response.text, syntaxes=["json-ld", "microdata", "opengraph"])
"""


class PlainShop(Shop):
    def __init__(self, seed, products=PRODUCTS):
        super().__init__(seed, products)
        self._traits, self._tracking = set(), ""
        self._reply = cache(self._reply)  # The server must leave the cores to the crawl.


def measure(label, shops, folder, *arguments):
    def cpu():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    for shop in shops:
        shop.requests = 0
    began, spent = time.monotonic(), cpu()
    assert start(folder, *arguments, "-O", "feed.jsonl").wait() == 0
    seconds, count = time.monotonic() - began, SHOPS * PRODUCTS
    assert (folder / "feed.jsonl").read_bytes().count(b"\n") >= 0.99 * count
    print(
        f"{label}: {seconds:.1f} s; {1000 * (cpu() - spent) / count:.1f} ms of CPU and "
        f"{sum(shop.requests for shop in shops) / count:.2f} requests a product"
    )
    return seconds


if __name__ == "__main__":
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        shops = [PlainShop(seed) for seed in range(SHOPS)]
        for shop in shops:
            shop.origin = stack.enter_context(serve(shop, keep_alive=True))
        (folder / "shops.txt").write_text("\n".join(shop.origin for shop in shops))
        (folder / "plain.py").write_text(PLAIN_SPIDER)
        measure("plain Scrapy with extruct", shops, folder, "scrapy", "runspider", "plain.py")
        ours = ("autoscrape", "crawl", "shops.txt", "--workers")
        one, two = (measure(f"--workers {n}", shops, folder, *ours, n) for n in "12")
        print(f"two workers are {one / two:.2f} times as fast")
