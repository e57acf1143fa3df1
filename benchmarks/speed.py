"""CPU time a page, beside the peers, parsing included: python -m benchmarks.speed CORPUS"""

import argparse
import gzip
import json
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import extruct
import trafilatura

import autoscrape


def ours(html, url):
    autoscrape.extract(html, url)


def essentials(html, url):
    autoscrape.extract(html, url, fields=["name", "price", "availability"])


def extruct_(html, url):
    with suppress(ValueError):  # it raises on broken JSON-LD
        extruct.extract(html, url, syntaxes=["json-ld", "microdata", "opengraph"])


def trafilatura_(html, url):
    trafilatura.extract(html, url, with_metadata=True)


def pages(corpus, page_type):
    for line in (corpus / "labels.jsonl").read_text(encoding="utf-8").split("\n"):
        if line and (row := json.loads(line))["type"] == page_type:
            data = (corpus / "pages" / f"{row['id']}.html.gz").read_bytes()
            yield gzip.decompress(data).decode(), row["url"]


def race(corpus, page_type, peer, *runners):
    """All take turns on each page, so that they meet the same machine."""
    seconds, count = Counter(), 0
    for count, (html, url) in enumerate(pages(corpus, page_type)):
        for runner in (peer, *runners)[:: 1 if count % 2 else -1]:
            start = time.process_time()
            runner(html, url)
            seconds[runner] += (time.process_time() - start) * (count > 0)  # the first warms up
    for runner in runners:
        mine, theirs = (1000 * seconds[each] / count for each in (runner, peer))
        print(
            f"{page_type}: {runner.__name__} {mine:.1f} ms, "
            f"{peer.__name__.rstrip('_')} {theirs:.1f} ms, ratio {mine / theirs:.2f}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus
    race(corpus, "product", extruct_, ours, essentials)
    race(corpus, "article", trafilatura_, ours)
