"""Add a few pages of each recorded shop to a corpus.

python -m benchmarks.with_shops CORPUS SHOPS OUT

They bring what saved pages lack: linked style sheets, and a shop's pages that are no product.
"""

import hashlib
import json
import lzma
import random
import re
import sys
from pathlib import Path
from urllib.parse import unquote, urljoin

PRODUCTS, OTHERS = 5, 8  # So many pages of each shop are taken.
ARTICLE = re.compile("blog|news|article|post|board")  # Such a page may be neither.
LINKED = re.compile(r"""(?:href=|@import\s+(?:url\()?)["']?([^"'()\s>]+\.css[^"'()\s>]*)""")


class Recording:
    def __init__(self, folder):
        self.name, self.origin = folder.name, f"http://{folder.name}.example"
        self.truth = json.loads((folder / "truth.json").read_bytes())
        with lzma.open(folder / "responses.jsonl.xz", "rt", encoding="utf-8") as lines:
            rows = [row for row in map(json.loads, lines) if row["status"] == 200]
        self.responses = {unquote(row["path"]): row for row in rows}

    def body(self, url):
        row = self.responses.get(unquote(url.removeprefix(self.origin)))
        return row and row["body"].replace("{{ORIGIN}}", self.origin)

    def sheets(self, url, found):
        for href in LINKED.findall(self.body(url)):
            linked = urljoin(url, href.replace("&amp;", "&"))
            if linked not in found and self.body(linked):
                found[linked] = self.body(linked)
                self.sheets(linked, found)
        return found

    def sample(self):
        """Yield each page's URL, type and labels. A `front` is a listing or another page."""
        choose = random.Random(self.name)
        products = [p for p in self.truth["products"].values() if self.body(p["path"])]
        for product in choose.sample(products, min(PRODUCTS, len(products))):
            yield self.origin + product["path"], "product", product["fields"]
        others = [
            row["path"]
            for path, row in sorted(self.responses.items())
            if "html" in row["type"] and not re.search(self.truth["key"], self.origin + path)
            if not ARTICLE.search(path)
        ]
        for path in choose.sample(others, min(OTHERS, len(others))):
            yield self.origin + path, "front", {}


def main(corpus, shops, out):
    (out / "pages").mkdir(parents=True)
    for page in (corpus / "pages").iterdir():
        (out / "pages" / page.name).symlink_to(page.resolve())
    lines = (corpus / "labels.jsonl").read_text("utf-8").rstrip("\n").split("\n")
    for shop in (Recording(truth.parent) for truth in sorted(shops.glob("*/truth.json"))):
        # Two recordings of one program share their templates, so they count as one site.
        site = re.split(r"[-\d]", shop.name.removeprefix("live-"))[0] + ".example"
        for number, (url, kind, fields) in enumerate(shop.sample()):
            name, files = f"{shop.name}-{number}", {}
            (out / "pages" / f"{name}.html").write_text(shop.body(url), "utf-8-sig")
            for linked, css in shop.sheets(url, {}).items():
                files[linked] = hashlib.sha256(css.encode()).hexdigest()[:16] + ".css"
                (out / files[linked]).write_text(css.replace("\0", ""), "utf-8")
            row = {"id": name, "url": url, "site": site, "type": kind, "fields": fields}
            lines.append(json.dumps(row | {"set": "recorded", "stylesheets": files}))
    (out / "labels.jsonl").write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
