"""Store what users store, with a checkout of a release: python -m tests.released.write CHECKOUT"""

import csv
import gzip
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing
from pathlib import Path

from autoscrape.demo import serve
from tests.released.sites import (
    ODD_URL,
    SHOP_URL,
    TWO_SHOPS,
    odd_labels,
    odd_page,
    shop_by_url,
    through,
)
from tests.running import AUTOSCRAPE, QUICK


def write_models(run, work, target):
    rows = [{"file": f"{n}.html", "url": ODD_URL.format(n), **odd_labels(n)} for n in range(10)]
    for n, row in enumerate(rows):
        (work / row["file"]).write_text(odd_page(n), "utf-8")
    with (work / "labels.csv").open("w", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    for name, flags in (("taught.json", []), ("scratch.json", ["--from-scratch"])):
        run(*AUTOSCRAPE, "train", "labels.csv", "--folds", "0", "-o", name, *flags)
        pack(work / name, target)


def write_job(run, target):
    half = ["-s", "CLOSESPIDER_ITEMCOUNT=5", "-s", "CONCURRENT_REQUESTS_PER_DOMAIN=1"]
    stores = ["--job", target / "job", "-o", target / "feed.csv"]
    run(*AUTOSCRAPE, "crawl", SHOP_URL, *QUICK, *half, *stores)


def write_history(run, work, target, pages):
    """Two nights. On the second, one product is cheaper."""
    night = [*AUTOSCRAPE, "crawl", SHOP_URL, *QUICK, "--history", "prices.sqlite", "-O", "n.csv"]
    run(*night)
    pages[f"{SHOP_URL}p/0"] = pages[f"{SHOP_URL}p/0"].replace("$10.00", "$9.50")
    run(*night)
    pack(work / "prices.sqlite", target)


def write_killed_job(checkout, work, target):
    """Two workers are killed, each while it waits for its shop's seventh product."""
    pages, held = shop_by_url(*TWO_SHOPS), threading.Semaphore(0)

    def reply(url):
        if url.endswith("/p/6"):
            held.release()
            time.sleep(60)
        return pages.get(url)

    command = [*AUTOSCRAPE, "crawl", *TWO_SHOPS, *QUICK, "--workers", "2", "-O", "killed.csv"]
    command += ["--job", target / "killed-job", "-s", "CONCURRENT_REQUESTS_PER_DOMAIN=1"]
    with serve(reply) as proxy:
        environment = through(proxy) | {"PYTHONPATH": str(checkout)}
        with subprocess.Popen(command, cwd=work, env=environment) as process:
            for _ in TWO_SHOPS:
                held.acquire()
            process.kill()
    time.sleep(2)  # in which the workers end
    for file in (target / "killed-job").rglob("*.sqlite"):
        with closing(sqlite3.connect(file)) as db:
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        pack(file, file.parent)
        file.unlink()


def pack(file, target):
    (target / f"{file.name}.gz").write_bytes(gzip.compress(file.read_bytes(), mtime=0))


def main(checkout):
    commit = subprocess.check_output(["git", "rev-parse", "--short", "HEAD"], cwd=checkout)
    target = Path(__file__).resolve().with_name(commit.decode().strip())
    target.mkdir(exist_ok=True)
    pages = shop_by_url()
    with tempfile.TemporaryDirectory() as work, serve(pages.get) as proxy:
        environment = through(proxy) | {"PYTHONPATH": str(checkout)}

        def run(*command):
            subprocess.run(command, cwd=work, env=environment, check=True)

        write_models(run, Path(work), target)
        write_job(run, target)
        write_history(run, Path(work), target, pages)
        write_killed_job(checkout, Path(work), target)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
