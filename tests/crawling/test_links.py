import pytest

from autoscrape.crawling.links.page_links import is_left_to_the_pager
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
    ("path", "acts"),
    [
        ("/bag", False),
        ("/en/shop/cart", True),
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
