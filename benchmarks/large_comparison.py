"""Time `compare` on 10,000 products and a million offers: python -m benchmarks.large_comparison

A tenth of the offers are the catalogue's products in other words. The rest share their brands,
their words and the form of their codes.
"""

import csv
import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

PRODUCTS, OFFERS, SHOPS = 10_000, 1_000_000, 100
COLOURS = "black white red blue green silver".split()
draw = Random(0)


def words(count):
    syllables = [a + b for a in "bdfgklmnprstv" for b in "aeiou"]
    return ["".join(draw.choices(syllables, k=draw.choice((2, 3, 3)))) for _ in range(count)]


BRANDS, WORDS = words(800), words(20_000)


def name():
    """Some words are far commoner than others, as in real names."""
    brand, *rest = (some[int(len(some) * draw.random() ** 3)] for some in (BRANDS, *[WORDS] * 4))
    code = f"{''.join(draw.choices('ABDEKLMRSTX', k=2))}-{draw.randrange(100, 99_999)}"
    size = f"{draw.randrange(1, 20) * 50} ml"
    return [brand, code * (draw.random() < 0.6), *rest, draw.choice(COLOURS), size]


def main():
    own = [name() for _ in range(PRODUCTS)]
    with TemporaryDirectory() as folder:
        mine, feed, out = (Path(folder, n) for n in ("mine.csv", "feed.jsonl", "out.csv"))
        with mine.open("w", newline="") as file:
            csv.writer(file).writerows([("Name", "Price"), *((" ".join(p), "20.00") for p in own)])
        with feed.open("w") as file:
            for n in range(OFFERS):
                parts = name()
                if n % 10 == 0:
                    brand, code, *rest = draw.choice(own)
                    parts = [brand.upper(), *rest, code.replace("-", "")]
                url = f"https://shop{n * SHOPS // OFFERS}.example/p/{n}"
                offer = {"url": url, "name": " ".join(parts), "price": "19.00", "currency": "EUR"}
                print(json.dumps(offer), file=file)
        began = time.monotonic()
        command = ["compare", feed, "--catalogue", mine, "-O", out]
        subprocess.run([sys.executable, "-m", "autoscrape", *command], check=True)
        seconds, peak = time.monotonic() - began, resource.getrusage(resource.RUSAGE_CHILDREN)[2]
        with out.open(encoding="utf-8-sig") as file:
            sure = sum(row["match"] == "sure" for row in csv.DictReader(file))
        print(f"{seconds:.0f} s, {peak / 1024:.0f} MB, {sure:,} sure of {OFFERS // 10:,} true")


if __name__ == "__main__":
    main()
