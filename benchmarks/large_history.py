"""`changes` on a history of a million products: python -m benchmarks.large_history"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from autoscrape.catalogue.history import History
from autoscrape.catalogue.sightings import now


def a_million(folder):
    """A tenth of the products changed in the last run."""
    history = History(folder / "large.sqlite", writes=True)
    run = history.begin_run({})
    with history.writing() as db:
        db.executemany(
            "INSERT INTO products (site, key, url, name, price) VALUES (?, ?2, ?2, ?2, '9.00')",
            ((f"shop{n % 100}", f"https://shop.example/p/{n}") for n in range(1_000_000)),
        )
        db.execute(
            "INSERT INTO site_runs (site, run, at) SELECT DISTINCT site, ?, ? FROM products",
            (run, now()),
        )
        db.execute(
            "INSERT INTO changes SELECT NULL, id, site, ?, '2026-01-01', 'price', '10.00', price, "
            "'EUR', 1, NULL FROM products WHERE id % 10 = 0",
            [run],
        )
    began = time.monotonic()
    subprocess.run(
        [sys.executable, "-m", "autoscrape", "changes", history.path, "-O", folder / "c.csv"],
        check=True,
    )
    memory = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
    rows = (folder / "c.csv").read_bytes().count(b"\n") - 1
    print(f"a million products: {rows} changes in {time.monotonic() - began:.1f} s, {memory} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        a_million(Path(folder))
