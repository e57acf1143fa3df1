"""`autoscrape crawl` against loopback sites."""

import csv
import gzip
import json
import os
import pty
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from autoscrape.demo import catalogue, pages_of
from tests.crawling.sites import SHELL, XML, paths, product_paths, redirect, sitemap, with_links
from tests.pages import card, cards, listing, page, product, shop
from tests.running import (
    AUTOSCRAPE,
    QUICK,
    SINGLE_FILE,
    crawl,
    free_port,
    read_feed,
    run,
    wait_until,
)


@pytest.mark.parametrize("start", ["", "desk", "p/3"])
def test_any_start_reaches_all_products(site, tmp_path, start):
    served = site(shop())
    process, items = crawl(tmp_path, served.url + start)
    assert (process.returncode, paths(items)) == (0, product_paths(8))
    assert len(served.asked) == len(set(served.asked))
    assert "Warning:" not in process.stderr
    assert "listening" not in process.stderr


def test_the_checkout_is_a_scrapy_project(site, tmp_path):
    (tmp_path / "shops.txt").write_text(site(shop()).url)
    command = [sys.executable, "-m", "scrapy", "crawl", "products", *QUICK]
    command += ["-a", f"urls={tmp_path / 'shops.txt'}", "-O", tmp_path / "feed.jsonl"]
    process = run(command, Path(__file__).parents[2])
    assert paths(read_feed(tmp_path / "feed.jsonl")) == product_paths(8)
    assert "listening" not in process.stderr


def test_products_come_before_next_pages_and_those_before_categories(site, tmp_path):
    served = site(shop())
    crawl(tmp_path, served.url + "desk", *SINGLE_FILE)
    assert served.asked.index("/p/3") < served.asked.index("/desk?page=2")
    assert served.asked.index("/p/7") < served.asked.index("/pens")


@pytest.mark.parametrize(
    ("start", "argument", "count", "unasked"),
    [
        ("desk", "strategy=category", 8, "/pens"),
        ("p/1", "strategy=urls", 1, "/desk"),
        ("", "strategy=cards", 8, "/p/0"),
        ("", "max_items=3", 3, "/p/7"),
        ("desk", "max_pages=3", 2, "/desk?page=2"),
    ],
)
def test_strategies_and_caps(site, tmp_path, start, argument, count, unasked):
    served = site(shop())
    _, items = crawl(tmp_path, served.url + start, "-a", argument)
    assert len(items) == count
    assert all(item["name"] and item["price"] for item in items)
    assert unasked not in served.asked


def test_sitemaps_from_robots(site, tmp_path):
    secret = tmp_path / "secret.html"
    secret.write_text(product("<p>$5.00</p>"))
    served = site({path: html for path, html in shop().items() if not path.startswith("/desk")})
    listed = [f"{served.url}p/{n}" for n in range(8)] + [secret.as_uri()]
    served.pages |= {
        "/robots.txt": f"User-agent: autoscrape\nDisallow: /p/7\n"
        f"Sitemap: {served.url}index.xml\nSitemap: {secret.as_uri()}",
        "/index.xml": (200, XML, sitemap("sitemap", [served.url + "all.xml.gz", secret.as_uri()])),
        "/all.xml.gz": (
            200,
            {"Content-Type": "application/gzip"},
            gzip.compress(sitemap("url", listed).encode()),
        ),
        "/pens": redirect(secret.as_uri()),
        "/desk": f'<meta http-equiv="refresh" content="0; url={secret.as_uri()}">'
        f'<a href="{secret.as_uri()}">x</a>',
    }
    process, items = crawl(tmp_path, served.url)
    assert paths(items) == product_paths(7)
    assert "secret" not in process.stderr


def test_traps(site, tmp_path):
    outside = site(shop())
    forbidden = ["/cart", "/login?next=/", "/wishlist/add/3", "/compare", "/?add-to-cart=3"]
    pages = with_links(
        shop(),
        *forbidden,
        outside.url,
        "/away",
        "/desk?sort=price",
        "/desk?finish=1",
        "/events/2024/01",
        "/p/1?utm_source=home&PHPSESSID=a1",
        "/p/2?from=home",
        "/offers/p/3",
    )
    pages |= {"/away": redirect(outside.url), "/offers/p/3": pages["/p/3"]}

    def reply(path):
        if path.startswith("/events"):
            year = int(path.split("/")[2])
            return page("".join(f'<a href="/events/{year + n}/01">{n}</a>' for n in (-1, 1, 2)))
        if "finish=" in path:
            more = "".join(f'<a href="{path}&x{n}=1">Finish {n}</a>' for n in range(5))
            return pages["/desk"].replace("</main>", more + "</main>")
        return pages.get(path) or pages.get(path.partition("?")[0])

    served = site(reply)
    _, items = crawl(tmp_path, served.url)
    assert sorted(item["price"] for item in items) == [f"{10 + n}.00" for n in range(8)]
    assert not {*forbidden, "/desk?sort=price"} & set(served.asked)
    assert outside.asked == []
    assert len(served.asked) < 35


def test_links_in_a_large_menu_are_followed(site, tmp_path):
    menu = "".join(f'<a href="/desk">Desk {n}</a>' for n in range(40))
    served = site(shop() | {"/": f"<nav>{menu}</nav><h1>Welcome</h1>"})
    assert paths(crawl(tmp_path, served.url)[1]) == product_paths(8)


def test_numbered_pages_are_reached_past_many_with_nothing_new(site, tmp_path):
    def numbered(number):
        pager = "".join(f'<a href="/all?page={n}">{n}</a> ' for n in range(1, 25) if n != number)
        known = (number % 6, 6 + number // 6)
        grid = "".join(card(n, f"Tray number {n}") for n in ((12, 13) if number == 24 else known))
        return listing(grid, pager)

    pages = shop(14) | {f"/all?page={n}": numbered(n) for n in range(1, 25)}
    pages |= {"/desk": shop(12, per_page=12)["/desk"], "/all": numbered(1)}
    served = site(pages)
    _, items = crawl(tmp_path, served.url + "desk", served.url + "all")
    assert paths(items) == product_paths(14)


def test_a_card_that_led_to_a_page_votes_on_its_type(site, tmp_path):
    offer = '<h1>Oak Pencil Tray</h1><p class="price">$12.00</p><button>Add to cart</button>'
    others = cards([f"Tray number {n}" for n in range(16)]).replace("/p/", "/gone/")
    doubtful = page(f'{offer}<p>Sort by</p><ul class="grid">{others}</ul>', title="Desk")
    served = site({"/desk": listing(cards().replace("/p/", "/category/")), "/category/2": doubtful})
    assert crawl(tmp_path, served.url + "category/2", "-a", "strategy=urls")[1] == []
    assert paths(crawl(tmp_path, served.url + "desk")[1]) == ["/category/2"]


def test_a_product_that_passed_for_a_listing_is_read_again_for_its_card(site, tmp_path):
    offer = '<h1>Oak Pencil Tray</h1><p class="price">$14.00</p><button>Add to cart</button>'
    others = cards([f"Tray number {n}" for n in range(16)]).replace("/p/", "/gone/")
    pages = {
        "/": page('<h1>Welcome</h1><a href="/oak-2">Our latest</a>', title="Paperworks"),
        "/oak-2": page(f'{offer}<p>Sort by</p><ul>{others}</ul><a href="/all">All</a>', "Desk"),
        "/all": listing(cards().replace("/p/", "/oak-")),
    }
    assert paths(crawl(tmp_path, site(pages).url)[1]) == ["/oak-2"]


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ('ITEM_PIPELINES={"autoscrape.pipelines.VotingPipeline": null}', [("10.00", None)]),
        ('DOWNLOADER_MIDDLEWARES={"autoscrape.middlewares.BlocksMiddleware": null}', []),
        ('SPIDER_MIDDLEWARES={"autoscrape.middlewares.ItemsMiddleware": null}', [("10.00", "USD")]),
    ],
)
def test_the_generic_spider_needs_both_stages(site, tmp_path, setting, expected):
    process, items = crawl(tmp_path, site(shop(1)).url + "p/0", "-s", setting)
    assert [(item["price"], item["currency"]) for item in items] == expected
    assert process.stderr.count(" is off: ") == ("SPIDER" not in setting)


def test_a_pager_without_end(site, tmp_path):
    pages = shop(4)

    def reply(path):
        number = int(path.partition("page=")[2] or 1)
        return (
            pages.get(path)
            if "desk" not in path
            else pages["/desk"].replace("</main>", f'<a href="?page={number + 1}">Next</a></main>')
        )

    served = site(reply)
    assert len(crawl(tmp_path, served.url + "desk", "-a", "strategy=category")[1]) == 4
    assert "/desk?page=3" not in served.asked


def test_a_start_that_redirects_to_another_site(site, tmp_path):
    moved = site({"/": redirect(site(shop()).url)})
    _, items = crawl(tmp_path, moved.url)
    assert paths(items) == product_paths(8)
    assert {item["site"] for item in items} == {moved.host}


def test_a_stalled_site_does_not_hold_up_another(site, tmp_path):
    quick, wide, served_in_time = site(shop(20)), shop(40, per_page=40), []
    released = threading.Event()

    def stall(path):
        if path.startswith("/p/") and not released.is_set():
            wait_until(lambda: "/p/19" in quick.asked)
            served_in_time.append(path)
            released.set()
        return wide.get(path)

    _, items = crawl(tmp_path, site(stall).url + "desk", quick.url, "-s", "CONCURRENT_REQUESTS=4")
    assert len(items) == 60
    assert served_in_time


def test_the_summary_names_each_cause(site, tmp_path):
    hostile = shop(4) | {
        "/p/0": product("<p>$10.00</p>", name="Tray &lt;script&gt;alert(1)&lt;/script&gt;")
    }
    causes = {
        site(lambda _: (403, {}, "no")).url: "blocked",
        site({"/": page("<h1>Are you a robot?</h1>", title="Robot check")}).url: "blocked",
        site({"/robots.txt": "User-agent: *\nDisallow: /"}).url: "robots.txt",
        site({"/": SHELL}).url: "needs JavaScript",
        f"http://127.0.0.1:{free_port()}/": "unreachable",
    }
    healthy = site(hostile)
    options = "--report", "report.html", "-s", "LOG_ENABLED=0"
    process, _ = crawl(tmp_path, *causes, healthy.url, *options)
    assert "1 of 6 sites are healthy" in process.stderr
    assert healthy.host not in process.stderr
    assert process.returncode == 3
    for url, cause in causes.items():
        line = next(line for line in process.stderr.splitlines() if url.split("/")[2] in line)
        assert cause in line
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "needs JavaScript" in report
    assert "Tray &lt;script&gt;" in report
    assert "<script>alert" not in report


def test_exits_non_zero_when_every_site_fails(tmp_path):
    assert crawl(tmp_path, f"127.0.0.1:{free_port()}")[0].returncode == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.txt"], "cannot read the list missing.txt"),
        (["localhost:1", "-a", "strategy=all"], "strategy must be one of"),
        (["localhost:1", "-a", "shard=0/2"], "shard must look like 2/4"),
        (["localhost:1", "-a", "max_page=3"], "not max_page"),
        (["localhost:1", "--model", "none.json"], "cannot read the model"),
        (["localhost:1", "-s", "AUTOSCRAPE_ROLES=mian"], "AUTOSCRAPE_ROLES may hold"),
    ],
)
def test_bad_arguments_cost_no_earlier_feed(tmp_path, arguments, message):
    (tmp_path / "feed.jsonl").write_text('{"kept": 1}')
    process, items = crawl(tmp_path, *arguments)
    assert (process.returncode, items) == (1, [{"kept": 1}])
    assert message in process.stderr
    assert "Traceback" not in process.stderr


def test_a_bad_line_is_reported_and_the_rest_run(site, tmp_path):
    (tmp_path / "shops.txt").write_text(f"{site(shop()).host}\nnot a shop\n")
    process, items = crawl(tmp_path, "shops.txt")
    assert "shops.txt, line 2" in process.stderr
    assert len(items) == 8


def test_shards_split_the_list(site, tmp_path_factory):
    urls = [site(shop(2)).url for _ in range(5)]
    found = []
    for n in (1, 2):
        folder = tmp_path_factory.mktemp("shard")  # an empty shard would keep the other's feed
        found += [item["url"] for item in crawl(folder, *urls, "-a", f"shard={n}/2")[1]]
    assert len(found) == len(set(found)) == 10


@pytest.mark.parametrize(
    ("stop", "flag", "feed"),
    [
        (signal.SIGINT, "-O", "a.json"),
        (signal.SIGINT, "-o", "a.csv"),
        (signal.SIGKILL, "-O", "a.csv"),
    ],
)
def test_a_job_resumes_with_nothing_lost_or_repeated(site, tmp_path, stop, flag, feed):
    pages = shop(40)
    served = site(lambda path: time.sleep(0.05) or pages.get(path))
    command = [*AUTOSCRAPE, "crawl", served.url, *QUICK, "--job", "job", flag, feed]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as first:
        wait_until(lambda: "/p/10" in served.asked)
        first.send_signal(stop)
    assert first.returncode != 0
    assert "/p/39" not in served.asked
    assert run(command, tmp_path).returncode == 0
    with (tmp_path / feed).open(encoding="utf-8-sig") as file:
        items = json.load(file) if feed.endswith("json") else list(csv.DictReader(file))
    assert paths(items) == product_paths(40)
    assert served.asked.count("/p/0") == 1


def test_a_terminal_gets_progress_in_place_of_the_log(site, tmp_path):
    terminal, screen = pty.openpty()
    command = [*AUTOSCRAPE, "crawl", site(shop()).url, *QUICK[:-2], "-O", "a.csv"]
    shown = b""
    with subprocess.Popen(command, cwd=tmp_path, stderr=screen, env=os.environ | {"TERM": "xterm"}):
        os.close(screen)  # So reading fails when the command has ended, and cannot hang.
        while b"healthy" not in shown:
            shown += os.read(terminal, 4096)
    os.close(terminal)
    assert b"products from" in shown
    assert b"INFO" not in shown


def test_articles_from_links_feeds_and_sitemaps(site, tmp_path):
    news = {
        path: html.replace('href="/view', 'data-was="')
        for path, html in pages_of("korean_news").items()
    }
    links = "".join(
        f'<link rel="alternate" type="application/{kind}+xml" href="/{kind}">'
        for kind in ("rss", "atom")
    )
    news["/"] = pages_of("korean_news")["/"].replace("</head>", links + "</head>")
    served = site(news | {p: html for p, html in shop().items() if p.startswith("/p/")})
    served.pages |= {
        "/rss": (
            200,
            XML,
            f"<rss><channel><item><link>{served.url}view/104</link></item></channel></rss>",
        ),
        "/atom": (
            200,
            XML,
            '<feed xmlns="http://www.w3.org/2005/Atom">'
            '<entry><link href="/view/105"/></entry></feed>',
        ),
        "/sitemap.xml": (200, XML, sitemap("url", [served.url + "view/106", served.url + "p/1"])),
    }
    _, items = crawl(tmp_path, served.url, "--spider", "articles")
    assert sorted(i["headline"] for i in items) == sorted(
        e["headline"] for e in catalogue("korean_news")
    )
    assert paths(crawl(tmp_path, served.url)[1]) == ["/p/1"]


def test_cards_that_differ_only_in_their_query(site, tmp_path):
    pages = shop(4)
    grid = "".join(
        card(n, f"Tray number {n}").replace(f"/p/{n}", f"/show.php?x={n}") for n in range(4)
    )
    served = site(
        {"/desk": listing(grid)} | {f"/show.php?x={n}": pages[f"/p/{n}"] for n in range(4)}
    )
    assert len(crawl(tmp_path, served.url + "desk")[1]) == 4
