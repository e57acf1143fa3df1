"""JavaScript shops, in real Chromium."""

import json
import os

import pytest
from scrapy.settings import Settings

from autoscrape.crawling.browser.program import find_program
from tests.crawling.sites import SHELL, paths, product_paths
from tests.pages import card, listing, product, shop
from tests.running import AUTOSCRAPE, QUICK, crawl, needs, run

pytestmark = [pytest.mark.slow, needs("chromium")]
ON = ("-s", "AUTOSCRAPE_BROWSER=1")
BATCHES = json.dumps(["".join(card(n, f"Tray number {n}") for n in (k, k + 1)) for k in (4, 6)])
EXTEND = f"<script>const rest = {BATCHES}; function more() {{ document.querySelector('.grid').innerHTML += rest.shift() || '' }}</script>"  # noqa: E501


def late_price(script):
    return product('<p class="price" id="price"></p>', f"<script>{script}</script>")


def test_an_empty_shell_with_the_cache_and_a_depth_limit(site, tmp_path):
    pages = shop(4)
    served = site(
        lambda p: pages.get(p[4:]) if p.startswith("/api") else SHELL * (p in pages) or None
    )
    options = (*ON, "-s", "HTTPCACHE_ENABLED=1", "-s", "DEPTH_LIMIT=2")
    for _ in range(2):
        _, items = crawl(tmp_path, served.url, *options)
        assert sorted(item["price"] for item in items) == ["10.00", "11.00", "12.00", "13.00"]
    assert served.asked.count("/api/p/1") == served.asked.count("/p/1") == 1


def test_a_price_by_script_follows_the_crawls_rules(site, tmp_path):
    other = site({}, "127.0.0.2")
    script = f"""fetch("/closed"); fetch("{other.url}"); new WebSocket("ws://{other.host}/");
    fetch("/cart/add"); fetch("/price").then(r => r.text()).then(t => price.textContent = t)"""
    served = site(
        {
            "/p/1": late_price(script),
            "/price": "$21.00",
            "/robots.txt": "User-agent: *\nDisallow: /closed",
        }
    )
    headers = 'DEFAULT_REQUEST_HEADERS={"Accept-Language": "de"}'
    _, (item,) = crawl(tmp_path, served.url + "p/1", "-a", "strategy=urls", *ON, "-s", headers)
    assert item["price"] == "21.00"
    assert (served.asked, other.asked) == (["/robots.txt", "/p/1", "/price"], [])
    assert served.headers["/price"]["Accept-Language"] == "de"
    assert served.headers["/price"]["User-Agent"].startswith("autoscrape")


@pytest.mark.parametrize(
    "control",
    [
        '<button onclick="more()">Load more</button>',
        '<div style="height: 3000px"></div><script>onscroll = () => setTimeout(more, 200)</script>',
    ],
    ids=["button", "scrolling"],
)
def test_a_list_is_extended_to_its_end(site, tmp_path, control):
    grid = "".join(card(n, f"Tray number {n}") for n in range(4))
    served = site(shop() | {"/desk": listing(grid, EXTEND + control)})
    _, items = crawl(tmp_path, served.url + "desk", "-a", "strategy=category", *ON)
    assert paths(items) == product_paths(8)


def test_rendering_stops_where_it_gains_nothing(site, tmp_path):
    html = late_price('fetch("/ping")')
    served = site({f"/p/{n}": html.replace("Walnut", f"Walnut {n}") for n in range(12)})
    _, items = crawl(
        tmp_path, *(served.url + p[1:] for p in served.pages), "-a", "strategy=urls", *ON
    )
    assert len(items) == 12
    assert 3 <= served.asked.count("/ping") <= 4


def test_shadow_trees_and_hash_routes(site, tmp_path):
    pages = {path: html.replace('href="/', 'href="#/') for path, html in shop(4).items()}
    app = f"""<title>Paperworks</title><div id="root"></div><script>
    const html = {json.dumps(pages)}[location.hash.slice(1) || "/"];
    root.attachShadow({{mode: "open"}}).innerHTML = html || ""</script>"""
    _, items = crawl(tmp_path, site({"/": app}).url, *ON)
    assert paths(items) == [f"/#{path}" for path in product_paths(4)]


def test_a_blocked_page_is_used_as_it_was_fetched(site, tmp_path):
    url = site({"/p/1": late_price("while (true) {}")}).url + "p/1"
    process, (item,) = crawl(tmp_path, url, "-a", "strategy=urls", *ON, "-s", "DOWNLOAD_TIMEOUT=3")
    assert (item["name"], item["price"]) == ("Walnut Desk Organiser", None)
    assert "could not be rendered" in process.stderr


def test_another_reactor_goes_on_without_the_browser(site, tmp_path):
    url = site({"/p/1": late_price("price.textContent = '$21.00'")}).url + "p/1"
    reactor = "TWISTED_REACTOR=twisted.internet.selectreactor.SelectReactor"
    process, (item,) = crawl(tmp_path, url, "-a", "strategy=urls", *ON, "-s", reactor)
    assert item["price"] is None
    assert "needs the asyncio reactor" in process.stderr


@pytest.mark.parametrize("user", [0, 1000])
def test_the_sandbox_is_on_except_for_root(site, tmp_path, user):
    program = tmp_path / "browser"
    program.write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/flags\nexit 1')
    program.chmod(0o755)
    (tmp_path / "sitecustomize.py").write_text(f"import os\nos.geteuid = lambda: {user}")
    command = [*AUTOSCRAPE, "crawl", site({"/": SHELL}).url, *QUICK, *ON, "-O", "a.csv"]
    command += ["-s", f"AUTOSCRAPE_BROWSER_PATH={program}"]
    process = run(command, tmp_path, os.environ | {"PYTHONPATH": str(tmp_path)})
    assert ("--no-sandbox" in (tmp_path / "flags").read_text()) == (user == 0)
    assert "The browser did not start" in process.stderr


def test_an_installed_edge_is_found(tmp_path, monkeypatch):
    edge = tmp_path / "Microsoft/Edge/Application/msedge.exe"
    edge.parent.mkdir(parents=True)
    edge.touch(mode=0o755)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("PROGRAMFILES(X86)", str(tmp_path))
    assert find_program(Settings(), is_demanded=False) == str(edge)
