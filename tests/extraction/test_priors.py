"""The shipped model and the priors fit the signals that the code emits."""

import ast
import json
import re
from pathlib import Path

import pytest

import autoscrape.extraction
from autoscrape.extraction.fields.registry import FIELDS
from autoscrape.extraction.text.lexicon import phrases_of
from autoscrape.extraction.text.vocabulary import terms_by_name
from autoscrape.extraction.voting.model_file import SHIPPED, signals_digest

SHARED = {*phrases_of("en"), *terms_by_name("class hints"), "percent off"}
FROM_THE_PAGE = r"<\w+>|(?:key|kind) [\w:]+"
MEASURE = re.compile(r"(?:>=?|=)[\d.]+$")  # `scale` and `share` add it.


def outside_priors(node):
    is_assigned = isinstance(node, ast.AnnAssign) and ast.unparse(node.annotation) == "Weights"
    if not (is_assigned or (isinstance(node, ast.keyword) and node.arg in ("priors", "fixed"))):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from outside_priors(child)


def signals_in(path):
    """A pattern for a module's texts, its indicators, and what it can join from them."""
    nodes = [*outside_priors(ast.parse(path.read_text("utf-8")))]
    texts = {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}
    texts |= {node.arg for node in nodes if isinstance(node, ast.keyword) and node.arg}
    word = f"(?:{'|'.join(map(re.escape, filter(None, texts | SHARED)))}|\\d)"
    joined = [
        "".join(re.escape(p.value) if isinstance(p, ast.Constant) else word for p in node.values)
        for node in nodes
        if isinstance(node, ast.JoinedStr) and len(node.values) <= 3
        if "page." not in ast.unparse(node)  # That one joins a page's texts.
    ]
    joined += [re.escape(text) + word for text in texts if text.endswith(" ") and text.strip()]
    endings = "|".join(re.escape(text) for text in texts if text.startswith(" "))
    return re.compile(f"(?:{'|'.join([word, FROM_THE_PAGE, *joined])})(?:{endings})?")


@pytest.fixture(scope="module")
def is_emitted():
    paths = Path(autoscrape.extraction.__file__).parent.rglob("*.py")
    patterns = [signals_in(path) for path in paths if path.name != "priors.py"]
    return lambda signal: any(pattern.fullmatch(MEASURE.sub("", signal)) for pattern in patterns)


def test_every_prior_names_a_signal_that_is_emitted(is_emitted):
    named = {signal for field in FIELDS for table in field.priors.values() for signal in table}
    assert [signal for signal in sorted(named) if not is_emitted(signal)] == []
    assert not is_emitted("other card")


def test_the_shipped_model_was_fitted_to_todays_signals():
    fitted_to = json.loads(SHIPPED.read_bytes())["signals"]
    assert fitted_to == signals_digest(), "rebuild the model, as how-it-works.md says"
