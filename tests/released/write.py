"""Store what users store, with a checkout of a release: python -m tests.released.write CHECKOUT"""

import csv
import gzip
import subprocess
import sys
import tempfile
from pathlib import Path

from autoscrape.demo import serve
from tests.released.sites import ODD_URL, SHOP_URL, odd_labels, odd_page, shop_by_url, through
from tests.running import AUTOSCRAPE, QUICK

PICKLE = """
import autoscrape, pickle, sys
item = autoscrape.extract(open("0.html").read(), sys.argv[1], model="taught.json").items[0]
pickle.dump(item, open(sys.argv[2], "wb"))
"""


def write_models(run, work, target):
    rows = [{"file": f"{n}.html", "url": ODD_URL.format(n), **odd_labels(n)} for n in range(10)]
    for n, row in enumerate(rows):
        (work / row["file"]).write_text(odd_page(n), "utf-8")
    with (work / "labels.csv").open("w", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    for name, flags in (("taught.json", []), ("scratch.json", ["--from-scratch"])):
        run(*AUTOSCRAPE, "train", "labels.csv", "--folds", "0", "-o", name, *flags)
        pack(work / name, target)
    run(sys.executable, "-c", PICKLE, ODD_URL.format(0), target / "item.pickle")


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
        if (checkout / "autoscrape/monitoring").is_dir():
            write_history(run, Path(work), target, pages)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
