"""A shop that struggles, and one that leads where it should not."""

import base64
import os
import resource
import subprocess
import time
from itertools import pairwise

import pytest

from tests.crawling.sites import XML, paths, product_paths, redirect, sitemap
from tests.pages import page, product, shop
from tests.running import AUTOSCRAPE, QUICK, crawl, read_feed, run

pytestmark = pytest.mark.slow

CHALLENGE = page("<h1>Checking your browser</h1>", title="Just a moment")
BRIEF = ("-s", "AUTOSCRAPE_MAX_OUTAGE=2")


class Spell:
    """A shop that answers with `fault` for a while, from its sixth request on."""

    def __init__(self, fault, seconds):
        self.pages, self.fault, self.seconds = shop(16), fault, seconds
        self.count, self.ends, self.hits = 0, None, 0

    def __call__(self, path):
        self.count += 1
        if self.count >= 6:
            self.ends = self.ends or time.monotonic() + self.seconds
        if not self.ends or time.monotonic() > self.ends:
            return self.pages.get(path)
        self.hits += 1
        if self.fault == "reset":
            raise ConnectionResetError
        return self.fault


def test_retry_after_pauses_that_site_alone(site, tmp_path):
    banning = Spell((429, {"Retry-After": "4"}, ""), 3.5)
    slow, quick = site(banning), site(shop())
    _, items = crawl(tmp_path, slow.url, quick.url)
    assert len(items) == 24
    assert banning.hits <= 2
    assert quick.times[-1] < banning.ends
    assert slow.times[-1] - slow.times[-2] > 0.2


@pytest.mark.parametrize(
    "fault",
    [(403, {}, ""), (500, {}, ""), CHALLENGE, "reset"],
    ids=["403", "500", "challenge", "reset"],
)
def test_a_bad_spell_costs_no_product(site, tmp_path, fault):
    shop_ = Spell(fault, 2.5)
    process, items = crawl(tmp_path, site(shop_).url)
    assert paths(items) == product_paths(16)
    assert "incomplete" not in process.stderr
    assert shop_.hits < 10


def test_what_a_site_refused_stays_pending_in_a_job(site, tmp_path):
    shop_ = Spell((403, {}, ""), 1000)
    url = site(shop_).url
    process, items = crawl(tmp_path, url, "--job", "job", *BRIEF)
    assert 0 < len(items) < 16
    assert "were left because the site refused them" in process.stderr
    shop_.ends = 1
    process, items = crawl(tmp_path, url, "--job", "job")
    assert paths(items) == product_paths(16)
    assert "incomplete" not in process.stderr


def test_broken_pages_do_not_close_a_working_site(site, tmp_path):
    served = site(shop(16, per_page=16) | {f"/p/{n}": (500, {}, "") for n in range(7)})
    process, items = crawl(tmp_path, served.url, *BRIEF)
    assert len(items) == 9
    assert "incomplete: 7 pages" in process.stderr


def test_an_unreadable_robots_txt_closes_the_site_until_it_is_read(site, tmp_path):
    pages, answers = shop(4), [(503, {}, ""), "User-agent: *\nDisallow: /p/3"]
    served = site(lambda path: answers.pop(0) if path == "/robots.txt" else pages.get(path))
    assert paths(crawl(tmp_path, served.url)[1]) == product_paths(3)
    assert served.asked[:3] == ["/robots.txt", "/robots.txt", "/"]


def test_the_users_own_agent_and_crawl_delay(site, tmp_path):
    served = site(shop(4) | {"/robots.txt": "User-agent: mybot\nDisallow: /p/3\nCrawl-delay: 0.3"})
    assert paths(crawl(tmp_path, served.url, "-s", "USER_AGENT=MyBot/2")[1]) == product_paths(3)
    assert min(b - a for a, b in pairwise(served.times[1:])) >= 0.3


def through_proxy(proxy, folder, *arguments):
    direct = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
    address = proxy.url.replace("//", "//ada:hunter2@")
    command = [*AUTOSCRAPE, "crawl", *QUICK, *arguments, "-O", "feed.jsonl"]
    run(command, folder, direct | {"http_proxy": address, "https_proxy": address})
    return read_feed(folder / "feed.jsonl")


def test_a_proxy_keeps_its_credentials_and_robots_txt_holds_after_falling_back(site, tmp_path):
    pages = shop(4) | {"/robots.txt": "User-agent: *\nDisallow: /p/3", "/p/0": redirect("/q/0")}
    pages |= {"/q/0": shop(4)["/p/0"], "/pens": redirect("http://127.0.0.2/")}
    proxy = site({f"http://shop.example{path}": html for path, html in pages.items()})
    items = through_proxy(proxy, tmp_path, "shop.example", "--job", "job", "-a", "max_pages=7")
    assert paths(items) == ["/p/1", "/p/2", "/q/0"]
    secret = base64.b64encode(b"ada:hunter2")
    assert {sent["Proxy-Authorization"] for sent in proxy.headers.values()} == {
        f"Basic {secret.decode()}"
    }
    assert proxy.headers["http://shop.example/p/1"]["Referer"] == "http://shop.example/desk"
    assert not [path for path in proxy.asked if "127.0.0.2" in path]
    stored = b"".join(path.read_bytes() for path in (tmp_path / "job").iterdir())
    assert secret not in stored
    assert b"hunter2" not in stored


@pytest.mark.parametrize("way", ["redirect", "sitemap", "sheet"])
def test_no_page_leads_to_a_private_address(site, tmp_path, way):
    inner = site(shop(2), "127.0.0.2")
    served = site(shop(2))
    if way == "redirect":
        served.pages["/"] = redirect(inner.url)
    elif way == "sitemap":
        served.pages["/robots.txt"] = f"Sitemap: {inner.url}sitemap.xml"
    else:
        served.pages["/"] = page("<h1>Hello</h1>", head='<link rel="stylesheet" href="/a.css">')
        served.pages["/a.css"] = redirect(inner.url + "a.css")
    crawl(tmp_path, served.url)
    run([*AUTOSCRAPE, "extract", served.url])
    assert inner.asked == []
    crawl(tmp_path, served.url, "-s", "AUTOSCRAPE_ALLOW_PRIVATE=1")
    assert inner.asked


SCRAPYS = (
    'DOWNLOAD_HANDLERS={"http": "scrapy.core.downloader.handlers.http11.HTTP11DownloadHandler"}'
)
RESOLVER = """import socket
real, address = socket.getaddrinfo, lambda name: name.replace("inner.example", "127.0.0.2")
socket.gethostbyname, socket.getaddrinfo = address, lambda n, *a, **k: real(address(n), *a, **k)
"""


@pytest.mark.parametrize("handler", ["DOWNLOAD_HANDLERS={}", SCRAPYS], ids=["ours", "another"])
def test_a_name_cannot_hide_a_private_address(site, tmp_path, handler):
    inner = site(shop(2), "127.0.0.2")
    served = site({"/": redirect(inner.url.replace("127.0.0.2", "inner.example"))})
    (tmp_path / "sitecustomize.py").write_text(RESOLVER)
    command = [*AUTOSCRAPE, "crawl", served.url, *QUICK, "-s", handler, "-O", "feed.jsonl"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    assert "private address" in run(command, tmp_path, environment).stderr
    assert inner.asked == []
    assert (
        run([*command, "-s", "AUTOSCRAPE_ALLOW_PRIVATE=1"], tmp_path, environment).returncode == 0
    )


def test_sitemaps_count_towards_max_pages(site, tmp_path):
    served = site({"/": page("<h1>Hello</h1>")})
    served.pages["/sitemap.xml"] = 200, XML, sitemap("sitemap", [f"/{n}.xml" for n in range(50)])
    process, _ = crawl(tmp_path, served.url, "-a", "max_pages=6")
    assert len(served.asked) == 7
    assert "max_pages was reached" in process.stderr


def test_more_sites_than_open_files(site, tmp_path):
    html = product("<p>$5.00</p>")
    served = site(lambda _: html, keep_alive=True)
    port = served.host.partition(":")[2]
    (tmp_path / "shops.txt").write_text(
        "\n".join(f"http://s{n}.example:{port}/p/1" for n in range(700))
    )
    (tmp_path / "sitecustomize.py").write_text(
        "import socket\nsocket.gethostbyname = lambda _: '127.0.0.1'"
    )
    subprocess.run(
        [*AUTOSCRAPE, "crawl", "shops.txt", *QUICK, "-a", "strategy=urls", "-O", "feed.jsonl"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256)),
    )
    assert len(read_feed(tmp_path / "feed.jsonl")) == 700
