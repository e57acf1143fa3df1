"""The sites on which the stored files were made. They must not change."""

import os

from tests.pages import OTHERS, product, shop

ODD_URL = "https://odd.example/p/{}"
SHOP_URL = "http://shop.example/"
TWO_SHOPS = (SHOP_URL, "http://store.example/")
PRODUCTS = 12


def odd_page(n):
    """A shop whose real price is not the one that looks like it."""
    offer = f"""<p class="price">${70 + n}.00</p><p>Reward: {5 + 3 * n} points</p>
    <div class="till"><i>${40 + n}.50</i></div><p>Weight: {200 + n} g</p>
    <p class="verdict">Rated {1 + n % 4}.{n % 10} by buyers</p>"""
    return product(offer, name=f"{OTHERS[n % 4]} {n}")


def odd_labels(n):
    return {"price": f"{40 + n}.50", "points": f"{5 + 3 * n}", "rating": f"{1 + n % 4}.{n % 10}"}


def shop_by_url(*homes):
    pages = shop(PRODUCTS).items()
    return {home + path[1:]: html for home in homes or [SHOP_URL] for path, html in pages}


def through(proxy):
    """A job folder holds URLs, so the shop keeps its name behind a proxy on any loopback port."""
    direct = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
    return direct | {"http_proxy": proxy}
