"""Generated shops under a random mix of faults: python -m benchmarks.bad_nights [NIGHTS]

Each site must give every product once, or be called incomplete with a cause.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from autoscrape.demo import serve
from benchmarks.shops import Shop

SHOPS = 12
CHALLENGE = "<html><title>Just a moment</title><h1>Checking your browser</h1></html>"
FAULTS = {
    "ban": (429, {"Retry-After": "3"}, ""),
    "busy": (503, {}, ""),
    "refusal": (403, {}, ""),
    "error": (500, {}, ""),
    "challenge": CHALLENGE,
    "cut": (200, {"Content-Length": "9000"}, "<html><h1>Half"),
    "reset": None,
    "stall": None,
}
SETTINGS = "DOWNLOAD_DELAY=0 AUTOTHROTTLE_ENABLED=0 DOWNLOAD_TIMEOUT=3 AUTOSCRAPE_MAX_OUTAGE=15"


class Troubled:
    """A shop with one fault: for a while, for good, or now and then."""

    def __init__(self, seed):
        self._draw = draw = random.Random(seed)
        self.shop, self.fault = Shop(seed, products=30), draw.choice(sorted(FAULTS))
        self._after, self._ends = draw.choice((0, 1, 5, 20)), None
        self._seconds, self._chance = draw.choice(((4, 1), (4, 1), (1000, 1), (1000, 0.1)))

    def __call__(self, address):
        if self.shop.requests >= self._after:
            self._ends = self._ends or time.monotonic() + self._seconds
            if time.monotonic() < self._ends and self._draw.random() < self._chance:
                time.sleep(4 * (self.fault == "stall"))
                if FAULTS[self.fault] is None:
                    raise ConnectionResetError
                return FAULTS[self.fault]
        return self.shop(address)


def night(number):
    """The sites that were neither whole nor called incomplete."""
    sites = [Troubled(number * SHOPS + n) for n in range(SHOPS)]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for site in sites:
            site.shop.origin = stack.enter_context(serve(site))
        command = [sys.executable, "-m", "autoscrape", "crawl", *(s.shop.origin for s in sites)]
        command += [part for setting in SETTINGS.split() for part in ("-s", setting)]
        log = subprocess.run(
            [*command, "-O", "feed.jsonl"], cwd=folder, capture_output=True, text=True, timeout=400
        ).stderr
        items = [*map(json.loads, (folder / "feed.jsonl").read_bytes().splitlines())]
    assert "Traceback" not in log, log
    outcomes = Counter()
    for site in sites:
        host = site.shop.origin.split("/")[2]
        names = sorted(item["name"] for item in items if item["site"] == host)
        is_called = f"{host}: incomplete" in log and len(names) == len(set(names))
        is_whole = names == sorted(site.shop.names)
        outcomes[
            "whole" if is_whole else "incomplete" if is_called else f"silent {site.fault}"
        ] += 1
    print(f"night {number}: {dict(outcomes)}", flush=True)
    return SHOPS - outcomes["whole"] - outcomes["incomplete"]


if __name__ == "__main__":
    sys.exit(sum(map(night, range(int(sys.argv[1]) if len(sys.argv) > 1 else 5))) > 0)
