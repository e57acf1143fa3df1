"""Time and memory at 1, 10 and 30 times the usual page: python -m benchmarks.scaling"""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import autoscrape
from benchmarks.shops import Shop

SECTIONS = 60  # about 2,000 tags, as on the corpus's mean product page


def measure(times):
    shop = Shop(1)
    page = shop(next(iter(shop._routes)))
    review = "<div class='review'><h4>By Ada</h4><p>Worth the $20, and it came in 2 days.</p></div>"
    sections = (
        f"<section>{review * 4}{shop._cards(range(3))}</section>" for _ in range(SECTIONS * times)
    )
    html = page.replace("</body>", "".join(sections) + "</body>")
    autoscrape.extract(page)
    before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    autoscrape.extract(html, "https://shop.example/p", "product")
    seconds = time.process_time() - start
    grown = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024
    return f"{times:2} times, {len(html) / 1e6:.1f} MB: {1000 * seconds:4.0f} ms, {grown:3.0f} MB"


if __name__ == "__main__":
    for times in (1, 10, 30):
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            print(fresh.submit(measure, times).result())
