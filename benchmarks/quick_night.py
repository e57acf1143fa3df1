"""A quick night beside a first one: python -m benchmarks.quick_night [PRODUCTS]"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from autoscrape.demo import serve
from benchmarks.throughput import start
from benchmarks.workers import PlainShop

SEED, ONE_IN = 2, 50


class ChangingShop(PlainShop):
    def __init__(self, products):
        super().__init__(SEED, products)
        self._per_page, self.cheaper = 24, range(0)

    def lower_prices(self):
        self.cheaper = range(0, len(self.names), ONE_IN)
        self._reply.cache_clear()

    def _price(self, number):
        return self._money.format(9) if number in self.cheaper else super()._price(number)


def night(label, shop, folder, *options):
    """Return the CPU time and the requests."""
    shop.requests = 0
    command = "autoscrape", "crawl", shop.origin, "--history", "prices.sqlite", "-O", "feed.jsonl"
    _, status, usage = os.wait4(start(folder, *command, *options).pid, 0)
    assert status == 0
    assert (folder / "feed.jsonl").read_bytes().count(b"\n") == len(shop.names)
    seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024
    print(f"{label}: {seconds:.1f} s of CPU, {shop.requests} requests, {megabytes} MB")
    return seconds, shop.requests


def changed_names(folder):
    command = [sys.executable, "-m", "autoscrape", "changes", "prices.sqlite", "-O", "c.jsonl"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return sorted(json.loads(line)["name"] for line in (folder / "c.jsonl").open("rb"))


def main(products=5000):
    shop = ChangingShop(products)
    with tempfile.TemporaryDirectory() as name, serve(shop, keep_alive=True) as shop.origin:
        folder = Path(name)
        first = night("the first night", shop, folder)
        shop.lower_prices()
        quick = night("a quick night", shop, folder, "--quick")
        assert changed_names(folder) == sorted(shop.names[n] for n in shop.cheaper)
    cpu, requests = (a / b for a, b in zip(quick, first, strict=True))
    print(f"all changes found, for {cpu:.3f} of the CPU time and {requests:.3f} of the requests")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
