"""Repetitive and random input for the readers, timed: python -m benchmarks.fuzz [ROUNDS]"""

import random
import resource
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from scrapy.http import Response

import autoscrape
from autoscrape.crawling.links.indexes import entries
from autoscrape.tables.shop_list import read_shops

LIMIT = 2.0  # seconds of CPU
SIZE = 200_000
JSON = [
    *"{}[]:,\"'\\ \n",
    '"price"',
    '"name":',
    '"offers":{',
    '"variants":[{',
    "1.5",
    "//",
    "/*",
    "a",
]
TEXT = [*"1 ,.$€円-%/(", "1,000", "per kg", "SKU:", "sold out", "<b>", "</b>", "was ", "万"]
TAGS = "<div> </div> <li> <a href=/p> </a> <img> <h1> <h3> $5 <select> <option> <tr> <td> x".split()
CSS = [*"{}();:,\"'\\@&* ", ".a", "@media ", "color:red", "/*", "var(--a)", ":not(", "p "]
XML = [
    "<url>",
    "</url>",
    "<loc>",
    "</loc>",
    "http://a.example/",
    "&",
    "<![CDATA[",
    "]]>",
    "\n",
    "<",
]
LIST = [*',;"\t\n #|/.', "shop.example", "http://", "url", "a"]


def read_page(before, after):
    return lambda text: autoscrape.extract(
        f"<h1>Tray</h1><p>$5</p>{before}{text}{after}", None, "product"
    )


def read_list(text):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "shops.txt")).write_text(text, "utf-8")
        read_shops([str(path)])


READERS = {
    "markup": (JSON, read_page('<script type="application/ld+json">', "</script>")),
    "script state": (JSON, read_page("<script>", "</script>")),
    "amounts": (TEXT, read_page("<p>", "</p>")),
    "tags": (TAGS, read_page("", "")),
    "styles": (CSS, read_page("<style>", "</style>")),
    "sitemaps": (XML, lambda text: [*entries(Response("http://a.example", body=text.encode()))]),
    "lists": (LIST, read_list),
}


def garble(pieces, seed, size):
    """A short motif repeated, which is what makes a reader backtrack, or else plain noise."""
    draw = random.Random(seed)
    motif = "".join(draw.choices(pieces, k=draw.choice((1, 2, 3, 5, 8, size // 4))))
    return "".join(draw.choices(pieces, k=3)) + (motif * (size // len(motif) + 1))[:size]


def attempt(name, seed, size):
    pieces, read = READERS[name]
    with suppress(autoscrape.AutoscrapeError):
        read(garble(pieces, seed, size))


def main(rounds):
    slowest = 0
    for name in READERS:
        times = {}
        for seed in range(rounds):
            began = time.process_time()
            attempt(name, seed, SIZE)
            times[seed] = time.process_time() - began
        worst = max(times, key=times.get)
        print(f"{name}: at most {times[worst]:.2f} s, with seed {worst}", flush=True)
        slowest = max(slowest, times[worst])
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")
    return slowest > LIMIT


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 100))
