"""Shops that are drawn by scripts, in real Chromium."""

import json
import re
from pathlib import Path

import pytest

from tests.crawling.sites import SHELL, paths, product_paths, redirect
from tests.pages import OTHERS, shop
from tests.running import crawl, needs, read_report, run

pytestmark = [pytest.mark.slow, needs("chromium")]
ON = ("-s", "AUTOSCRAPE_BROWSER=1", "--report", "report.json")
STOREFRONT = Path(__file__).with_name("storefront")
ESBUILD = STOREFRONT / "node_modules/.bin/esbuild"
SCRIPT = {"Content-Type": "text/javascript"}
ROOT = '<!doctype html><title>Paperworks</title><div id="root"></div>'


def drawn(pages, shell=SHELL):
    """Each page is a shell, which fetches its content from under /api."""
    return dict.fromkeys(pages, shell) | {f"/api{path}": html for path, html in pages.items()}


@needs(str(ESBUILD))
def test_a_react_shop_with_cookies_a_pager_in_memory_and_cards_without_links(site, tmp_path):
    bundle = run([ESBUILD, STOREFRONT / "shop.jsx", "--bundle", "--minify", "--jsx=automatic"])
    goods = [
        {"id": n, "name": f"{OTHERS[n % 4]} No. {n}", "price": f"{10 + n}.50", "sku": f"PW-10{n}"}
        for n in range(8)
    ]
    api = {f"/api/p/{good['id']}": good for good in goods}
    api |= {f"/api/list/{n + 1}": {"products": goods[4 * n :][:4], "isLast": n} for n in (0, 1)}

    def answer(path):
        headers = served.headers[path]
        if path in api:
            is_known = "guest=7" in headers["Cookie"] and headers["X-XSRF-Token"] == "k1"
            return json.dumps(api[path]) if is_known else (403, {}, "")
        if path == "/shop.js":
            return 200, SCRIPT, bundle.stdout
        cookies = {"Set-Cookie": "xsrf=k1; Path=/"} if path == "/" else {}
        shell = f'{ROOT}<script src="/shop.js"></script>'
        return (200, cookies, shell) if re.fullmatch(r"/(p/\d)?", path) else None

    served = site(answer)
    process, items = crawl(tmp_path, served.url, *ON)
    assert paths(items) == product_paths(8)
    assert sorted((item["price"], item["sku"]) for item in items) == [
        (good["price"], good["sku"]) for good in goods
    ]
    assert (process.returncode, read_report(tmp_path)["warnings"]) == (0, [])


def test_a_page_is_read_only_when_it_has_mounted(site, tmp_path):
    late = SHELL.replace("fetch(", "new Promise(go => setTimeout(go, 3100)).then(() => fetch(")
    served = site(drawn(shop(2), late.replace("pathname)", "pathname))")))
    _, items = crawl(tmp_path, served.url + "p/1", "-a", "strategy=urls", *ON)
    assert [item["price"] for item in items] == ["11.00"]


def test_a_failed_api_call_is_tried_again_and_then_counted(site, tmp_path):
    pages = drawn(shop(4))

    def answer(path):
        is_busy = path == "/api/p/2" or (path == "/api/p/1" and served.asked.count(path) == 1)
        return (503, {}, "Busy") if is_busy else pages.get(path)

    served = site(answer)
    process, items = crawl(tmp_path, served.url, *ON)
    assert (process.returncode, paths(items)) == (3, ["/p/0", "/p/1", "/p/3"])
    assert {"url": served.url + "p/2", "cause": "server_error"} in read_report(tmp_path)["problems"]


def test_a_pager_that_a_script_draws_is_followed(site, tmp_path):
    writing = r"""<script>document.write('<a href="\1">Next</a>')</script>"""
    pages = {
        path: re.sub(r'<a href="(/desk\?page=\d)">Next</a>', writing, html)
        for path, html in shop(12).items()
    }
    _, items = crawl(tmp_path, site(pages).url + "desk", "-a", "strategy=category", *ON)
    assert paths(items) == product_paths(12)


def test_a_redirected_module_imports_from_its_new_place(site, tmp_path):
    pages = {
        "/p/1": f'{ROOT}<script type="module" src="/latest.js"></script>',
        "/latest.js": redirect("/v2/main.js"),
        "/v2/main.js": (200, SCRIPT, 'import {html} from "./page.js"; root.innerHTML = html'),
        "/v2/page.js": (200, SCRIPT, f"export const html = {json.dumps(shop()['/p/1'])}"),
    }
    _, items = crawl(tmp_path, site(pages).url + "p/1", "-a", "strategy=urls", *ON)
    assert [item["price"] for item in items] == ["11.00"]
