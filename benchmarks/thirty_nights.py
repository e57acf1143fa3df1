"""One history through many troubled nights: python -m benchmarks.thirty_nights [NIGHTS [SEED]]

Each real change must be reported once, no false one may lack a doubt, and a night with status 0
must have a whole feed.
"""

import json
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from zlib import crc32

from autoscrape.demo import serve
from autoscrape.extraction.text.amounts import parse_amount
from benchmarks.shops import Shop

AUTOSCRAPE = [sys.executable, "-m", "autoscrape"]
SETTINGS = "DOWNLOAD_DELAY=0 AUTOTHROTTLE_ENABLED=0 AUTOSCRAPE_MAX_OUTAGE=2 AUTOSCRAPE_BROWSER=0"
SHOPS, PRODUCTS, CALM_NIGHTS = 8, 24, 2
NOTICE = "<html><title>Corner Shop</title><h1>Takaisin pian</h1><p>Huolto.</p></html>"
# Each fault has its answer, and the share of a shop's addresses that give it.
FAULTS = {
    "down": ((503, {}, ""), 1),
    "failing": ((500, {}, ""), 0.15),
    "maintenance": (NOTICE, 1),
    "wall": (NOTICE, 0.3),
    "missing": ((404, {}, ""), 1),
    "sent home": ((307, {"Location": "/"}, ""), 0.6),
}
EVENTS = ("plain", "kill", "stop", "rerun", "overlap")


class ChangingShop(Shop):
    def __init__(self, seed):
        super().__init__(seed, products=PRODUCTS)
        self._traits.discard("stale map")
        self._amounts = {n: 30 + n * 7 % 60 for n in range(PRODUCTS)}
        self._sold_out, self._absent = set(), {4, 5, 6}
        self.fault, self.untold = None, {}  # The second gives each change by its product's name.

    def change(self, choose):
        """A product changes again only when its last change has been told."""
        free = [n for n in range(PRODUCTS) if self.names[n] not in self.untold]
        is_sale = choose.random() < 0.05
        for n in free if is_sale else choose.sample(free, min(3, len(free))):
            kind = "price" if is_sale else choose.choice(("price", "price", "stock", "gone"))
            if n in self._absent:
                kind = "new"
                self._absent.remove(n)
            elif kind == "gone":
                self._absent.add(n)
            elif kind == "stock":
                self._sold_out ^= {n}
            else:
                self._amounts[n] += choose.choice((-3, -1, 2)) if self._amounts[n] > 20 else 9
            self.untold[self.names[n]] = kind

    def offers(self):
        present = (n for n in range(PRODUCTS) if n not in self._absent)
        return sorted((self.names[n], parse_amount(self._price(n))) for n in present)

    def watched(self):
        return [self.origin + self._product_url.format(n)[1:] for n in range(8, 14)]

    def __call__(self, address):
        answer, share = FAULTS.get(self.fault, (None, 0))
        is_spared = address == "/robots.txt" or (address == "/" and self.fault != "maintenance")
        if not is_spared and crc32(address.encode()) % 100 < 100 * share:
            return answer
        return super().__call__(address)

    def _price(self, number):
        return self._money.format(self._amounts[number])

    def _cards(self, numbers, folder=""):
        return super()._cards([n for n in numbers if n not in self._absent], folder)

    def _reply(self, address):
        number = address.partition("/opinion/")[2].partition("?")[0]
        return None if number and int(number) in self._absent else super()._reply(address)

    def _product(self, number, address, query):
        html = super()._product(number, address, query)
        if number in self._sold_out:
            html = html.replace(f"<button>{self._buy}", "<button disabled>Sold out")
        return None if number in self._absent else html


class Nights:
    def __init__(self, folder, shops, seed):
        self.folder, self.choose = folder, random.Random(seed)
        self.shops = {shop.origin.split("/")[2]: shop for shop in shops}
        self.told, self.counts = 0, Counter()

    def crawl(self, *arguments):
        command = [*AUTOSCRAPE, "crawl", *arguments, "--history", "h.sqlite"]
        command += [part for setting in SETTINGS.split() for part in ("-s", setting)]
        command += ["-s", "RETRY_TIMES=1"]
        return subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL)

    def wait_for_requests(self, crawl):
        shops = self.shops.values()
        goal = sum(shop.requests for shop in shops) + self.choose.randrange(10, 250)
        while crawl.poll() is None and sum(shop.requests for shop in shops) < goal:
            time.sleep(0.01)

    def run(self, number, event):
        """Return the night's last exit status."""
        shops = self.shops.values()
        nightly = [*(shop.origin for shop in shops), "--job", f"job{number}", "-O", "feed.jsonl"]
        crawl = self.crawl(*nightly, "--workers", self.choose.choice("12"))
        if event in ("kill", "stop", "overlap"):
            self.wait_for_requests(crawl)
        if event == "overlap":
            urls = (url for shop in shops for url in shop.watched())
            self.crawl(*urls, "-a", "strategy=watch", "-O", "watch.jsonl").wait()
        elif event in ("kill", "stop"):
            crawl.send_signal(signal.SIGKILL if event == "kill" else signal.SIGTERM)
        status = crawl.wait()
        if event == "rerun":
            for shop in shops:
                shop.fault = None
        return self.crawl(*nightly).wait() if event in ("kill", "stop", "rerun") else status

    def rows(self, name):
        return [*map(json.loads, (self.folder / name).read_bytes().splitlines())]

    def changes(self, *arguments):
        command = [*AUTOSCRAPE, "changes", "h.sqlite", *arguments, "-O", "changes.jsonl"]
        subprocess.run(command, cwd=self.folder, capture_output=True)
        return self.rows("changes.jsonl")

    def judge(self, status, is_repeated):
        """`is_repeated` says that the night's crawl may have finished twice."""
        tonight, shown = self.changes("--since", "2000-01-01")[self.told :], self.changes()
        self.told += len(tonight)
        for row in tonight:
            untold = self.shops[row["site"]].untold
            if untold.get(row["name"]) == row["change"]:
                del untold[row["name"]]
                self.counts["real"] += 1
            else:
                self.count(
                    "false with a doubt" if row["doubt"] else "false", row["change"], row["url"]
                )
            if row not in shown and not is_repeated:
                self.count("not in the default report", row)
        self.counts[f"nights with status {status}"] += 1
        for host, shop in self.shops.items() if status == 0 else ():
            rows = (row for row in self.rows("feed.jsonl") if row["site"] == host)
            if sorted((row["name"], parse_amount(row["price"])) for row in rows) != shop.offers():
                self.count("feeds not whole", host, shop.fault)

    def count(self, error, *details):
        self.counts[error] += 1
        print(f"  {error}:", *details)

    def play(self, nights):
        for number in range(nights):
            is_calm = number == 0 or number >= nights - CALM_NIGHTS
            is_faulty = not is_calm and self.choose.random() < 0.6
            for shop in self.shops.values():
                has_fault = is_faulty and self.choose.random() < 0.3
                shop.fault = self.choose.choice([*FAULTS]) if has_fault else None
                if not is_calm:
                    shop.change(self.choose)
            event = "plain" if is_calm else self.choose.choice(EVENTS)
            faults = [shop.fault for shop in self.shops.values() if shop.fault]
            status = self.run(number, event)
            print(
                f"night {number + 1}: {event}, {faults or 'no faults'}, status {status}", flush=True
            )
            self.judge(status, is_repeated=event == "rerun" and not faults)
        for host, shop in self.shops.items():
            for change in shop.untold.items():
                self.count("missed", host, change)


def main(nights=30, seed=0):
    with ExitStack() as stack:
        shops = [ChangingShop(SHOPS * seed + n) for n in range(SHOPS)]
        for shop in shops:
            shop.origin = stack.enter_context(serve(shop))
        story = Nights(Path(stack.enter_context(tempfile.TemporaryDirectory())), shops, seed)
        story.play(nights)
    print(dict(sorted(story.counts.items())))
    errors = ("false", "missed", "feeds not whole", "not in the default report")
    return any(story.counts[error] for error in errors)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
