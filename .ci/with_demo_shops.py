"""Run shell commands beside a `shops.txt` of the demo's shops, and a `mine.xlsx`."""

import csv
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from openpyxl import Workbook

from autoscrape.demo import OWN_PRODUCTS, SHOPS, pages_of, serve

book = Workbook()
for row in csv.reader(OWN_PRODUCTS.read_text("utf-8").splitlines()):
    book.active.append(row)
book.save("mine.xlsx")

with ExitStack() as servers:
    urls = [servers.enter_context(serve(pages_of(shop).get)) for shop in SHOPS]
    Path("shops.txt").write_text("\n".join(urls))
    subprocess.run(["bash", "-euc", sys.argv[1]], check=True)
