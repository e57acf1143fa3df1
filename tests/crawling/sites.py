"""Parts of loopback sites, and of feeds from them."""

import re
import threading

from tests.pages import page

XML = {"Content-Type": "application/xml"}
SHELL = """<html><head><title>Paperworks</title></head><body><div id="root"></div><script>
fetch("/api" + location.pathname).then(r => r.text()).then(html => root.innerHTML = html)
</script></body></html>"""


class Gate:
    """A site that holds the requests for one page until it is opened."""

    def __init__(self, pages, path):
        self.pages, self.path, self.is_reached = pages, path, False
        self._opened = threading.Event()
        self.open = self._opened.set

    def __call__(self, path):
        if path == self.path:
            self.is_reached = True
            self._opened.wait(180)
        return self.pages.get(path)


def redirect(location, status=302):
    return status, {"Location": location}, ""


def with_links(pages, *hrefs):
    links = "".join(f'<a href="{href}">More {n}</a>' for n, href in enumerate(hrefs))
    return pages | {"/": page(f"<h1>Welcome</h1>{links}", title="Paperworks")}


def without_cards(pages, *numbers):
    cards = rf'<li class="card"><a href="/p/({"|".join(map(str, numbers))})">.*?</li>'
    return {path: re.sub(cards, "", html, flags=re.S) for path, html in pages.items()}


def sitemap(tag, urls):
    entries = "".join(f"<{tag}><loc>{url}</loc></{tag}>" for url in urls)
    return f'<root xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</root>'


def paths(items):
    return sorted("/" + item["url"].split("/", 3)[3] for item in items)


def product_paths(count):
    return sorted(f"/p/{n}" for n in range(count))
