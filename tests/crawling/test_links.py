import pytest

from autoscrape.crawling.choosing.links import is_left_to_the_pager
from autoscrape.extraction.text.url_identity import url_identity
from autoscrape.extraction.text.url_meaning import is_action

SHOP = "https://paperworks.example"


@pytest.mark.parametrize(
    ("link", "next_page", "expected"),
    [
        ("/desk?p=3", "/desk?p=2", True),
        ("/desk?seite=3&cat=4", "/desk?cat=4&seite=2", True),
        ("/desk/page/3/", "/desk/page/2/", True),
        ("/desk?page=1", None, True),
        ("/desk?page=3", None, False),
        ("/pens?page=1", "/desk?page=2", False),
        ("/p/3", "/desk?p=2", False),
    ],
)
def test_only_a_listings_own_pages_are_left_to_its_pager(link, next_page, expected):
    following = next_page and SHOP + next_page
    assert is_left_to_the_pager(SHOP + link, SHOP + "/desk", following) == expected


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("https://a.example:443/p", "https://www.a.example/p/", True),
        ("http://bücher.example/", "http://xn--bcher-kva.example", True),
        ("http://a.example/%D1%87%D0%B0%D0%B9", "http://a.example/чай", True),
        ("http://a.example/%F7%E0%E9", "http://a.example/%EC%B8%E4", False),
        ("http://a.example/p/no%231", "http://a.example/p/no%232", False),
        ("http://a.example/p?q=a%26b", "http://a.example/p?q=a&b", False),
        ("http://a.example/p?ref=AB12", "http://a.example/p?ref=AB13", False),
    ],
)
def test_identities(one, other, same):
    assert (url_identity(one) == url_identity(other)) == same


@pytest.mark.parametrize(
    ("path", "acts"),
    [
        ("/bag", True),
        ("/en/shop/basket", True),
        ("/p/1/reviews/add/", True),
        ("/click.php?id=3", True),
        ("/index.php?route=account/returns.add", True),
        ("/produkt/bag", False),
        ("/women/leather/bag", False),
        ("/pens/click", False),
        ("/index.php?page=add-ons", False),
    ],
)
def test_actions(path, acts):
    assert is_action(SHOP + path) == acts
