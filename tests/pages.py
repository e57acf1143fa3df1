"""Small pages to test on."""

import json

import autoscrape

NAME = "Walnut Desk Organiser"
OTHERS = ["Brass Letter Opener", "Linen Notebook A5", "Oak Pencil Tray", "Felt Desk Mat Large"]


def page(body, title=f"{NAME} | Paperworks", head="", lang="en"):
    return f"""<!doctype html><html lang="{lang}"><head><title>{title}</title>{head}</head><body>
    <header><a href="/">Paperworks</a><nav><a href="/desk">Desk</a> <a href="/pens">Pens</a></nav>
    </header><main>{body}</main><footer>© Paperworks</footer></body></html>"""


def product(offer, below="", button="<button>Add to cart</button>", name=NAME, **options):
    options.setdefault("title", f"{name} | Paperworks")
    return page(
        f"""<div class="product"><img src="/main.jpg" alt="{name}"><div class="summary">
        <h1>{name}</h1>{offer}{button}</div></div>{below}""",
        **options,
    )


def card(number, name, price="$12.00", first=""):
    return f"""<li class="card">{first}<a href="/p/{number}"><img src="/{number}.jpg">
    <h3>{name}</h3></a><span class="price">{price}</span></li>"""


def cards(names=OTHERS, **options):
    return "".join(card(n, name, f"${12 + n}.00", **options) for n, name in enumerate(names))


def listing(grid=None, below="", **options):
    body = f'<h1>Desk</h1><p>Sort by</p><ul class="grid">{grid or cards()}</ul>{below}'
    return page(body, title="Desk | Paperworks", **options)


RECOMMENDED = f"<section><h2>You may also like</h2><ul>{cards()}</ul></section>"


def script(text):
    return f'<script type="application/ld+json">{text}</script>'


def json_ld(price="34.00", offer=(), **fields):
    offers = {"@type": "Offer", "price": price, "priceCurrency": "USD", **dict(offer)}
    return script(json.dumps({"@type": "Product", "name": NAME, "offers": offers, **fields}))


def main_of(html, url="https://paperworks.example/p/organiser", page_type="product"):
    item = autoscrape.extract(html, url, page_type).items[0]
    assert item.role == "main"
    return item


def shop(count=8, per_page=4):
    """Pages by path: a home page, one paged category, and its products."""
    names = [f"{OTHERS[n % 4]} No. {n}" for n in range(count)]
    pages = {"/": page("<h1>Welcome</h1>", title="Paperworks")}
    for n, name in enumerate(names):
        pages[f"/p/{n}"] = product(f'<p class="price">${10 + n}.00</p>', name=name)
    for number, first in enumerate(range(0, count, per_page), 1):
        grid = "".join(
            card(n, names[n], f"${10 + n}.00") for n in range(count)[first : first + per_page]
        )
        pager = f'<a href="/desk?page={number + 1}">Next</a>' * (first + per_page < count)
        pages["/desk" if number == 1 else f"/desk?page={number}"] = listing(grid, pager)
    return pages
