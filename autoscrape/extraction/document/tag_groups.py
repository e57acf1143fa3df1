"""Tags that share a gene: a score in stage 1, a weight in stage 2."""

from __future__ import annotations

TAG_GROUPS = {
    tags.partition(" ")[0]: tuple(tags.split())
    for tags in (
        "h1",
        "h2",
        "h3 h4 h5 h6",
        "a",
        "span",
        "div",
        "p",
        "li",
        "td th dd dt",
        "b strong em",
        "del s strike",
        "button input",
        "option label",
        "img",
    )
}
