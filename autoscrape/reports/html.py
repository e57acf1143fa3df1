"""Self-contained pages from templates. Every value is escaped."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Iterator
from importlib.resources import files
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

_SCRIPT = files(__package__).joinpath("templates/tables.js").read_text(encoding="utf-8")
_TEMPLATES = Environment(
    loader=PackageLoader("autoscrape.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals["script"] = Markup(_SCRIPT)
_TEMPLATES.globals["script_digest"] = base64.b64encode(
    hashlib.sha256(_SCRIPT.encode()).digest()
).decode()
_TEMPLATES.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}


class Cell(NamedTuple):
    """A cell of a table that sorts and filters."""

    text: str = ""
    order: float | str | None = None  # It sorts by this, or else by its text.
    url: str = ""
    note: str = ""  # It stands below the text.
    style: str = ""  # It is a CSS class.
    drawing: str = ""  # It is an SVG of our own, in place of the text.

    def html(self) -> Markup:
        shown = Markup(self.drawing) or Markup.escape(self.text)
        if self.url.lower().startswith(("http://", "https://")):
            shown = Markup('<a href="{}" rel="noreferrer">{}</a>').format(self.url, shown)
        note = Markup("<small>{}</small>").format(self.note) if self.note else ""
        return (
            Markup('<span class="{}">{}{}</span>').format(self.style, shown, note)
            if self.style or note
            else shown
        )

    def packed(self) -> list[object]:
        """Return what the page's script needs: its order, its words and its HTML."""
        return [self.order, f"{self.text} {self.note}".strip(), str(self.html())]


class Total(NamedTuple):
    number: int
    label: str
    style: str = ""


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)


def stream(template: str, **values: Any) -> Iterator[str]:
    return _TEMPLATES.get_template(template).generate(values)
