"""Small made-up sites to try autoscrape on. The model is not trained on them. Private."""

from __future__ import annotations

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader

SHOPS = ("japanese", "korean", "english", "german")
NEWS = ("korean_news",)
OWN_PRODUCTS, RATES = (Path(__file__).with_name(name) for name in ("mine.csv", "rates.csv"))
_PAGE_SIZE = 4

Reply = str | bytes | tuple[int, dict[str, str], str | bytes] | None


def catalogue(site: str) -> list[dict[str, Any]]:
    """What the site sells or reports."""
    entries: list[dict[str, Any]] = json.loads(
        Path(__file__).with_name("catalogue.json").read_bytes()
    )[site]
    return [entry | {"id": 101 + index} for index, entry in enumerate(entries)]


def pages_of(site: str, day: int = 1) -> dict[str, str]:
    """HTML by path."""
    template = Environment(loader=PackageLoader(__name__), autoescape=True).get_template(
        f"{site}.html"
    )
    entries = [entry | entry.get(f"day {day}", {}) for entry in catalogue(site)]
    pages = {
        "/": template.render(view="home", entries=entries),
        "/list/1": template.render(view="list", entries=entries[:_PAGE_SIZE], number=1),
        "/list/2": template.render(view="list", entries=entries[_PAGE_SIZE:], number=2),
    }
    for entry in entries:
        others = [other for other in entries if other is not entry][:_PAGE_SIZE]
        pages[f"/view/{entry['id']}"] = template.render(view="detail", it=entry, entries=others)
    return pages


@contextmanager
def serve(
    reply_to: Callable[[str], Reply],
    host: str = "127.0.0.1",
    hear: Callable[[str, Any], None] | None = None,
    keep_alive: bool = False,
) -> Iterator[str]:
    """Serve on a free loopback port, and give the address. A reply of None is a 404."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1" if keep_alive else "HTTP/1.0"

        def do_GET(self) -> None:
            if hear:
                hear(self.path, self.headers)
            reply = reply_to(self.path)
            status, headers, body = (
                reply
                if isinstance(reply, tuple)
                else (404 if reply is None else 200, {}, reply or "")
            )
            data = body.encode() if isinstance(body, str) else body
            with suppress(ConnectionError):
                self.send_response(status)
                defaults = {
                    "Content-Type": "text/html; charset=utf-8",
                    "Content-Length": str(len(data)),
                }
                for name, value in (defaults | headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(data)

        do_POST = do_GET

        def log_message(self, format: str, *args: Any) -> None:
            """Quiet."""

    class Server(ThreadingHTTPServer):
        request_queue_size = 256

        def handle_error(self, request: Any, client_address: Any) -> None:
            """A reply may raise, to drop the connection."""

    with Server((host, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://{host}:{server.server_port}/"
        finally:
            server.shutdown()
