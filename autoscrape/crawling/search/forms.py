"""A shop's own search, found by its form's shape or by `SearchAction` markup."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import quote, urlencode

from lxml import etree

from autoscrape.comparing.words import any_word, folded, listed
from autoscrape.extraction.document.page import Page
from autoscrape.extraction.text import urls
from autoscrape.extraction.text.url_meaning import is_action

_WORDS = listed("forms")
_SAYS_SEARCH = re.compile("|".join(map(re.escape, _WORDS["search"])))
_SAYS_OTHER = re.compile("|".join(map(re.escape, _WORDS["other"])))
_IS_QUERY = re.compile(any_word(_WORDS["fields"])).fullmatch
_TEMPLATE = re.compile(r"\{\w+\}|%7B\w+%7D", re.I)
_TYPED = ("text", "search", "")
_PRIVATE = ("password", "email", "tel", "file", "number")
_TELLING = ("action", "id", "class", "role", "name", "placeholder", "aria-label", "title", "alt")
_MAX_FORMS = 50


class Search(NamedTuple):
    """It is plain JSON, so that a job can keep it."""

    url: str  # Without a `field`, it has a place for the words.
    method: str = "GET"
    field: str = ""
    fields: list[list[str]] = []  # noqa: RUF012
    encoding: str = "utf-8"

    def request(self, words: str) -> tuple[str, bytes]:
        """Return the URL and the body that ask for these words."""
        if not self.field:
            return _TEMPLATE.sub(lambda _: quote(words, safe=""), self.url), b""
        pairs = [(name, words if name == self.field else value) for name, value in self.fields]
        query = urlencode(pairs, encoding=self.encoding, errors="xmlcharrefreplace")
        if self.method == "POST":
            return self.url, query.encode()
        return urls.split(self.url)._replace(query=query, fragment="").geturl(), b""


def searches_on(page: Page, root: etree._Element, encoding: str) -> list[Search]:
    """Return the ways to search, the surest first."""
    forms = [_search_in(page, form, encoding) for form in [*root.iter("form")][:_MAX_FORMS]]
    ranked = sorted(filter(None, forms), key=lambda search: search.method != "GET")
    scripts = " ".join(s.text or "" for s in root.iter("script") if "ld+json" in s.get("type", ""))
    targets = re.findall(r'"(?:target|urlTemplate)"\s*:\s*"([^"]+)"', scripts.replace("\\/", "/"))
    targets += root.xpath(
        '//*[contains(@itemtype, "SearchAction")]//*[@itemprop="target"]/@content'
    )
    templates = (page.link(target.replace("\\u0026", "&")) or "" for target in targets)
    return [*ranked, *(Search(url) for url in templates if _TEMPLATE.search(url))]


def _search_in(page: Page, form: etree._Element, encoding: str) -> Search | None:
    """It has one box for words and speaks of searching, and of nothing that would act."""
    controls = [*form.iter("input", "select", "textarea", "button")]
    kinds = [c.get("type", "").lower() if c.tag == "input" else c.tag for c in controls]
    boxes = [c for c, kind in zip(controls, kinds, strict=True) if kind in _TYPED and c.get("name")]
    if len(boxes) != 1 or not {*kinds}.isdisjoint((*_PRIVATE, "textarea")):
        return None
    box, method = boxes[0], form.get("method", "get").strip().upper()
    said = folded(" ".join(e.get(name, "") for e in (form, box) for name in _TELLING))
    buttons = [
        c for c, kind in zip(controls, kinds, strict=True) if kind in ("button", "submit", "image")
    ]
    labels = folded(
        " ".join(f"{b.get('value', '')} {b.get('alt', '')} {b.text or ''}" for b in buttons)
    )
    is_named = method != "POST" and _IS_QUERY(box.get("name", "").lower())
    is_search = box.get("type") == "search" or is_named or _SAYS_SEARCH.search(f"{said} {labels}")
    url = page.link(form.get("action", "").strip() or page.url or "")
    if not (url and is_search) or _SAYS_OTHER.search(said) or is_action(url):
        return None
    sent = ((c.get("name", ""), "" if c is box else _sent_by(c)) for c in controls)
    fields = [[name, value] for name, value in sent if value is not None]
    stated = form.get("accept-charset", "").lower()
    encoding = "utf-8" if "utf-8" in stated else encoding
    return Search(url, "POST" if method == "POST" else "GET", box.get("name", ""), fields, encoding)


def _sent_by(control: etree._Element) -> str | None:
    """Return what a browser would send for a control that nobody has touched."""
    kind = control.get("type", "").lower()
    if not control.get("name") or control.get("disabled") is not None:
        return None
    if control.tag == "select":
        options = sorted(control.iter("option"), key=lambda option: option.get("selected") is None)
        return options[0].get("value", options[0].text or "") if options else None
    if kind in ("checkbox", "radio"):
        return None if control.get("checked") is None else control.get("value", "on")
    return (
        control.get("value", "") if control.tag == "input" and kind in (*_TYPED, "hidden") else None
    )
