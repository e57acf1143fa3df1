"""100 generated shops on three days, and a history of a million products.

python -m benchmarks.three_days [SHOPS]
"""

import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from autoscrape.catalogue.history import History
from autoscrape.demo import serve
from benchmarks.shops import Shop

AUTOSCRAPE = [sys.executable, "-m", "autoscrape"]
SETTINGS = "DOWNLOAD_DELAY=0 AUTOTHROTTLE_ENABLED=0 AUTOSCRAPE_MAX_OUTAGE=5 AUTOSCRAPE_BROWSER=0"
FAULTS = ("refusing", "down", "unpriced", "one price", "doubled")
PRODUCTS = 20


class ChangingShop(Shop):
    def __init__(self, seed):
        super().__init__(seed, products=PRODUCTS)
        self._traits.discard("stale map")
        self._discounts, self._sold_out, self._absent = {}, set(), {4, 5}
        self._unchanged = self._random.sample(range(6, PRODUCTS), 8)
        self.fault = None

    def change(self, day):
        """What a report should say of today."""
        first, second, sold_out, gone = (self._unchanged.pop() for _ in range(4))
        self._discounts |= {first: 1, second: 3}
        self._sold_out.add(sold_out)
        self._absent ^= {gone, day + 2}
        made = {first: "price", second: "price", sold_out: "stock", gone: "gone", day + 2: "new"}
        return {(self.host, self.names[number], change) for number, change in made.items()}

    @property
    def host(self):
        return self.origin.split("/")[2]

    def __call__(self, address):
        if self.fault == "down" or (self.fault == "refusing" and self.requests > 8):
            return 403 if self.fault == "refusing" else 503, {}, ""
        return super().__call__(address)

    def _price(self, number):
        amount = 10 + number * 7 % 80 - self._discounts.get(number, 0)
        amount = {"one price": 5, "doubled": 2 * amount}.get(self.fault, amount)
        return "" if self.fault == "unpriced" else self._money.format(amount)

    def _cards(self, numbers, folder=""):
        return super()._cards([n for n in numbers if n not in self._absent], folder)

    def _product(self, number, address, query):
        html = super()._product(number, address, query)
        if number in self._sold_out:
            html = html.replace(f"<button>{self._buy}", "<button disabled>Sold out")
        return None if number in self._absent else html


def night(folder):
    """The changes, and the sites with a warning."""
    command = [*AUTOSCRAPE, "crawl", "shops.txt", "--history", "h.sqlite", "-O", "feed.jsonl"]
    command += [part for setting in SETTINGS.split() for part in ("-s", setting)]
    subprocess.run([*command, "--report", "r.json"], cwd=folder, capture_output=True, check=True)
    subprocess.run([*AUTOSCRAPE, "changes", "h.sqlite", "-O", "c.jsonl"], cwd=folder, check=True)
    rows = map(json.loads, (folder / "c.jsonl").read_bytes().splitlines())
    sites = json.loads((folder / "r.json").read_bytes())["sites"]
    warnings = {site["site"]: site["warnings"] for site in sites if site["warnings"]}
    return {(row["site"], row["name"], row["change"]) for row in rows}, warnings


def three_days(folder, stack, count):
    shops, is_met = [ChangingShop(seed) for seed in range(count)], True
    for shop in shops:
        shop.origin = stack.enter_context(serve(shop))
    (folder / "shops.txt").write_text("\n".join(shop.origin for shop in shops))
    for day in (1, 2, 3):
        drawn = random.Random(day).sample(shops, len(FAULTS) * (day > 1))
        for shop in shops:
            shop.requests, shop.fault = 0, dict(zip(drawn, FAULTS, strict=False)).get(shop)
        made = {c for shop in shops if day > 1 and not shop.fault for c in shop.change(day)}
        reported, warnings = night(folder)
        broken = {shop.host for shop in drawn}
        print(
            f"day {day}: {len(made & reported)} of {len(made)} changes, "
            f"{len(reported - made)} false; warnings on {len(broken & warnings.keys())} of "
            f"{len(broken)} broken shops and {len(warnings.keys() - broken)} healthy ones",
            flush=True,
        )
        for error in [*(made ^ reported), *(warnings[s] for s in warnings.keys() - broken)][:12]:
            print("  wrong:", error)
        is_met &= reported <= made and len(reported) >= 0.99 * len(made)
        is_met &= broken == warnings.keys()
    return is_met


def a_million(folder):
    """A tenth of the products changed in the last run."""
    history = History(folder / "large.sqlite", creates=True)
    run = history.begin_run()
    with history.writing() as db:
        db.executemany(
            "INSERT INTO products (site, key, url, name, price) VALUES (?, ?2, ?2, ?2, '9.00')",
            ((f"shop{n % 100}", f"https://shop.example/p/{n}") for n in range(1_000_000)),
        )
        db.execute("INSERT INTO site_runs (site, run) SELECT DISTINCT site, ? FROM products", [run])
        db.execute(
            "INSERT INTO changes SELECT NULL, id, site, ?, '2026-01-01', 'price', '10.00', price, "
            "'EUR' FROM products WHERE id % 10 = 0",
            [run],
        )
    began = time.monotonic()
    subprocess.run([*AUTOSCRAPE, "changes", history.path, "-O", folder / "c.csv"], check=True)
    memory = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
    rows = (folder / "c.csv").read_bytes().count(b"\n") - 1
    print(f"a million products: {rows} changes in {time.monotonic() - began:.1f} s, {memory} MB")


if __name__ == "__main__":
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        a_million(folder)
        sys.exit(not three_days(folder, stack, int(sys.argv[1]) if len(sys.argv) > 1 else 100))
