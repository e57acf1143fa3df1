"""A page's evidence as one HTML page, with stage 1 plotted."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from autoscrape.extraction.explain import Explanation
from autoscrape.reports.html import render

_WIDTH, _HEIGHT = 1000, 64


class _Lane(NamedTuple):
    label: str
    path: str
    threshold: float | None = None


def explanation_page(explanation: Explanation) -> str:
    marks = [sum(pair) for pair in zip(explanation.flags, explanation.merged, strict=True)]
    lanes = [
        _lane("depth", explanation.depths),
        _lane("score", explanation.scores),
        _lane("derivative", explanation.derivative, explanation.flag_threshold),
        _lane("flags", marks),
    ]
    step = _WIDTH / len(explanation.depths)
    return render(
        "explanation.html", it=explanation, lanes=lanes, step=step, width=_WIDTH, height=_HEIGHT
    )


def _lane(label: str, values: Sequence[float], threshold: float | None = None) -> _Lane:
    """Bars from the zero line. Tags that share a pixel are drawn as their extremes."""
    low, high = min(0, *values), max(1, threshold or 0, *values)

    def y(value: float) -> float:
        return round(_HEIGHT * (high - value) / (high - low), 1)

    bars = min(len(values), _WIDTH)
    width, path = _WIDTH / bars, []
    for bar in range(bars):
        group = values[bar * len(values) // bars : (bar + 1) * len(values) // bars]
        if any(group):
            top, bottom = y(max(0, *group)), y(min(0, *group))
            path.append(f"M{bar * width:.1f} {top}h{width:.2f}V{bottom}h{-width:.2f}z")
    return _Lane(label, "".join(path), None if threshold is None else y(threshold))
