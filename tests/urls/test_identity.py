"""Which URLs are one page, and which site they belong to."""

import pytest

from autoscrape.urls.page_key import PageKey
from autoscrape.urls.site import Site


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("https://a.example:443/p", "https://www.a.example/p/", True),
        ("http://bücher.example/", "http://xn--bcher-kva.example", True),
        ("http://a.example/%D1%87%D0%B0%D0%B9", "http://a.example/чай", True),
        ("http://a.example/p?b=2&a=1&utm_source=x", "http://a.example/p?a=1&b=2#top", True),
        ("http://a.example/%F7%E0%E9", "http://a.example/%EC%B8%E4", False),
        ("http://a.example/p/no%231", "http://a.example/p/no%232", False),
        ("http://a.example/p?q=a%26b", "http://a.example/p?q=a&b", False),
        ("http://a.example/p?ref=AB12", "http://a.example/p?ref=AB13", False),
        ("http://a.example/#/p/1", "http://a.example/#/p/2", False),
    ],
)
def test_pages(one, other, same):
    assert (PageKey.of(one) == PageKey.of(other)) == same


@pytest.mark.parametrize(
    ("key_of", "url", "key"),
    [
        (PageKey.of_product, "http://a.example/p/7?ref=grid", "a.example/p/7?"),
        (PageKey.of_product, "http://a.example/show?ref=AB", "a.example/show?ref=AB"),
        (PageKey.of_product, "http://a.example/#/p/7", "a.example?_hash=/p/7"),
        (PageKey.of_list, "http://a.example/desk?page=3", "a.example/desk?"),
        (PageKey.of_ids, "http://a.example/s?item_id=4&look=dark", "a.example/s?item_id=4"),
    ],
)
def test_looser_keys(key_of, url, key):
    assert key_of(url) == key


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("HTTPS://ada:pw@WWW.Shop.example:443/p", "shop.example"),
        ("http://us.shop.example:8080/", "us.shop.example:8080"),
    ],
)
def test_sites(url, site):
    assert Site.of(url) == site
