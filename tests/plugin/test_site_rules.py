"""sites.toml"""

import json

import pytest

from autoscrape.errors import AutoscrapeError
from autoscrape.plugin.site_rules import RulesBySite
from tests.crawling.sites import paths, redirect
from tests.pages import product, shop
from tests.running import AUTOSCRAPE, crawl, run

pytestmark = pytest.mark.slow

ODD = product('<p class="price">$70.00</p><p><i id="paid">$41.50</i> <u>Z9</u></p>')


def test_rules_hold_for_their_own_site_only(site, tmp_path):
    other = site(shop(2))
    served = site(shop() | {"/robots.txt": redirect(other.url + "rules")})
    (tmp_path / "sites.toml").write_text(f"""["{served.host}"]
    headers = {{ X-Key = "secret" }}
    cookies = {{ country = "NZ" }}
    currency = "nzd"
    deny = ["/p/[0-2]$"]
    max_items = 4
    delay = 0.2""")
    _, items = crawl(tmp_path, served.url, other.url, "--sites", "sites.toml")
    own = [item for item in items if item["site"] == served.host]
    assert paths(own) == ["/p/3", "/p/4", "/p/5", "/p/6"]
    assert sorted(item["currency"] for item in items) == ["NZD"] * 4 + ["USD"] * 2
    assert (served.headers["/p/3"]["X-Key"], served.headers["/p/3"]["Cookie"]) == (
        "secret",
        "country=NZ",
    )
    assert "/rules" in other.asked
    assert not any("X-Key" in sent or "Cookie" in sent for sent in other.headers.values())
    assert served.times[-1] - served.times[-2] >= 0.2


def test_selectors_decide_and_are_explained(tmp_path):
    (tmp_path / "odd.html").write_text(ODD)
    rules = '[odd.example]\nfields = { price = "#paid", sku = "//u/text()", brand = ".absent" }'
    (tmp_path / "sites.toml").write_text(rules)
    options = ["odd.html", "--url", "https://www.odd.example/p/1", "--sites", "sites.toml"]
    item = json.loads(run([*AUTOSCRAPE, "extract", *options], tmp_path).stdout)
    assert (item["price"], item["currency"], item["sku"], item["brand"]) == (
        "41.50",
        "USD",
        "Z9",
        None,
    )
    run([*AUTOSCRAPE, "explain", *options, "-o", "why.html"], tmp_path)
    assert "#paid" in (tmp_path / "why.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("dealy = 2", "unknown key 'dealy'; did you mean delay"),
        ('deny = ["(sale"]', "a.example: deny.0: .* regular expression"),
        ('fields.price = "p >> b"', "price: 'p >> b' is neither CSS nor XPath"),
        ('fields.prize = "b"', "did you mean price"),
        ('price = "b"', "a selector goes under fields"),
        ('browser = "often"', "browser: Input should be 'always', 'never'"),
        ('currency = "dollar"', "not a code"),
        ("delay = ", "line 2"),
        ("delay = -1", "delay: .* greater than or equal to 0"),
        ('headers = { "X Key" = "a" }', "headers.X Key"),
    ],
)
def test_mistakes_are_named(tmp_path, line, message):
    (tmp_path / "sites.toml").write_text(f'["a.example"]\n{line}\n')
    with pytest.raises(AutoscrapeError, match=message):
        RulesBySite(tmp_path / "sites.toml")


@pytest.mark.parametrize("name", ['"https://www.A.example/"', "a.example", 'sites."a.example"'])
def test_a_sites_name_as_people_type_it(tmp_path, name):
    (tmp_path / "sites.toml").write_text(f"\ufeff[{name}]\r\nMax-Pages = 5\r\n", "utf-8")
    assert RulesBySite(tmp_path / "sites.toml").of("https://shop.a.example/p").max_pages == 5


def test_a_table_that_matches_no_listed_site_gets_a_warning(site, tmp_path):
    served = site(shop(1))
    (tmp_path / "sites.toml").write_text(
        f'["{served.host}"]\ndelay = 0\n["typo.example"]\ndelay = 0'
    )
    process, _ = crawl(tmp_path, served.url, "--sites", "sites.toml")
    assert (
        process.stderr.count("matches no listed site") == process.stderr.count("typo.example") == 1
    )
