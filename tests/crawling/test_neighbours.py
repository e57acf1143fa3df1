"""Shops on one hosting domain are told apart by what their pages show."""

import pytest

from tests.pages import card, listing, product
from tests.released.sites import through
from tests.running import AUTOSCRAPE, QUICK, read_feed, run

HOME = "http://paperworks.hosting.example/"


def offer(n, shop="Paperworks"):
    html = product(f'<p class="price">${10 + n}.00</p>', name=f"Tray number {n}")
    return html.replace("Paperworks", shop)


@pytest.mark.parametrize("strategy", ["site", "cards"])
def test_a_neighbours_product_is_not_this_shops(site, tmp_path, strategy):
    hosts = ["items", "items", "items", "kiln"]
    links = [f"http://{host}.hosting.example/p/{n}" for n, host in enumerate(hosts)]
    cards = (card(n, f"Tray number {n}", f"${10 + n}.00") for n in range(4))
    grid = "".join(html.replace(f"/p/{n}", links[n]) for n, html in enumerate(cards))
    pages = {
        HOME: listing(grid),
        links[0]: offer(0),
        links[1]: offer(1),
        links[3]: offer(3, "Kiln"),
    }
    pages[links[2]] = offer(2, "Our shop").replace('href="/"', f'href="{HOME}"')
    command = [*AUTOSCRAPE, "crawl", HOME, *QUICK, "-a", f"strategy={strategy}", "-O", "a.jsonl"]
    process = run(command, tmp_path, through(site(pages).url))
    assert sorted(item["url"] for item in read_feed(tmp_path / "a.jsonl")) == links[:3]
    assert (process.returncode, "lead to other shops" in process.stderr) == (0, True)
