"""Style sheets in real crawls."""

import json

import pytest

from tests.pages import product
from tests.running import AUTOSCRAPE, crawl, run

CSS = {"Content-Type": "text/css"}
OFFER = '<p><span class="x">$34.00</span> <span class="y">$45.00</span></p>'
STRUCK = 200, CSS, ".x {text-decoration: line-through}"


def styled(*hrefs):
    return product(OFFER, head="".join(f'<link rel="stylesheet" href="{h}">' for h in hrefs))


def crawl_all(folder, served, count, *options):
    urls = [f"{served.url}p/{n}" for n in range(count)]
    return [item["price"] for item in crawl(folder, *urls, "-a", "strategy=urls", *options)[1]]


def test_each_sheet_is_fetched_once_and_a_missing_one_costs_no_item(site, tmp_path):
    html = styled("/site.css", "/lost.css", "/private/more.css")
    served = site(
        {f"/p/{n}": html for n in range(6)}
        | {"/site.css": (200, CSS, '@import "base.css";'), "/base.css": STRUCK}
        | {"/robots.txt": "User-agent: *\nDisallow: /private"}
    )
    assert crawl_all(tmp_path, served, 6) == ["45.00"] * 6
    sheets = sorted(path for path in served.asked if path.endswith(".css"))
    assert sheets == ["/base.css", "/lost.css", "/site.css"]


def test_a_time_stamp_on_every_page_makes_few_requests(site, tmp_path):
    served = site(lambda path: STRUCK if ".css" in path else styled(f"/site.css?t={path[3:]}"))
    assert crawl_all(tmp_path, served, 12) == ["45.00"] * 12
    assert sum(".css" in path for path in served.asked) == 5


def test_the_setting_turns_sheets_off(site, tmp_path):
    served = site({"/p/0": styled("/site.css"), "/site.css": STRUCK})
    assert crawl_all(tmp_path, served, 1, "-s", "AUTOSCRAPE_STYLESHEETS=0")
    assert "/site.css" not in served.asked


@pytest.mark.parametrize("is_own", [True, False])
def test_extract_fetches_sheets_but_from_no_other_private_host(site, is_own):
    other = site({"/site.css": STRUCK})
    served = site({"/p/0": styled("/site.css" if is_own else other.url + "site.css")})
    served.pages["/site.css"] = STRUCK
    item = json.loads(run([*AUTOSCRAPE, "extract", served.url + "p/0"]).stdout)
    assert ((item["price"] == "45.00") == is_own, other.asked) == (True, [])
