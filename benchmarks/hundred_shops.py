"""Crawl 100 generated shops, some dead and some slow: python -m benchmarks.hundred_shops"""

import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from autoscrape.cli import INCOMPLETE
from autoscrape.demo import serve
from benchmarks.shops import Shop


def main():
    shops = [Shop(seed, delay=0.5 * (seed % 20 == 0)) for seed in range(94)]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for shop in shops:
            shop.origin = stack.enter_context(serve(shop))
        dead = [
            stack.enter_context(serve(lambda _, code=code: (code, {}, "")))
            for code in (403, 500, 503)
        ]
        for _ in range(3):
            with serve(lambda _: None) as closed_again:
                dead.append(closed_again)
        (folder / "shops.txt").write_text("\n".join([*dead, *(shop.origin for shop in shops)]))
        start = time.monotonic()
        command = [sys.executable, "-m", "autoscrape", "crawl", "shops.txt", "-O", "feed.jsonl"]
        process = subprocess.run([*command, "-s", "LOG_LEVEL=CRITICAL", *sys.argv[1:]], cwd=folder)
        assert process.returncode == INCOMPLETE  # The dead shops are.
        seconds = time.monotonic() - start
        items = map(json.loads, (folder / "feed.jsonl").read_bytes().splitlines())
        exported = Counter((f"http://{item['site']}/", item["name"]) for item in items)

    reachable = {(shop.origin, name) for shop in shops for name in shop.names}
    found, repeated = len(reachable & exported.keys()), exported.total() - len(exported)
    invented = len(exported.keys() - reachable)
    cost = sum(shop.requests for shop in shops) / found
    print(f"{found} of {len(reachable)} products, {repeated} repeated, {invented} invented")
    unsafe = sum(shop.unsafe for shop in shops)
    print(f"{cost:.2f} requests a product, {unsafe} unsafe, {seconds:.0f} s")
    is_complete = found >= 0.99 * len(reachable) and invented <= 0.001 * len(reachable)
    return not (is_complete and not repeated and not unsafe and cost <= 1.5)


if __name__ == "__main__":
    sys.exit(main())
