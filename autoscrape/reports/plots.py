"""A price over time, as a small drawing."""

from __future__ import annotations

from datetime import datetime
from decimal import Decimal

_LEFT, _WIDTH, _TOP, _HEIGHT = 58, 150, 6, 30
_LAST_STEP = 0.15  # The newest price gets this share of the width.


def price_plot(points: list[tuple[str, Decimal]]) -> str:
    """The scale begins at zero, so that a small drop looks small."""
    if len(points) < 2:
        return ""
    times = [datetime.fromisoformat(at).timestamp() for at, _ in points]
    span, highest, bottom = times[-1] - times[0], max(price for _, price in points), _TOP + _HEIGHT
    starts = [(t - times[0]) / span if span else n / len(times) for n, t in enumerate(times)]
    edges = [*(_LEFT + (1 - _LAST_STEP) * _WIDTH * start for start in starts), _LEFT + _WIDTH]
    heights = [bottom - _HEIGHT * price / highest for _, price in points]
    line = " ".join(f"{x:.0f},{y:.0f}" for n, y in enumerate(heights) for x in edges[n : n + 2])
    days = [datetime.fromisoformat(at).date() for at, _ in points]
    words = ", ".join(f"{day}: {price:,f}" for day, (_, price) in zip(days, points, strict=True))
    return (
        f"<svg viewBox='0 0 210 50' role='img'><title>{words}</title>"
        f"<path d='M{_LEFT} {_TOP}V{bottom}h{_WIDTH}' fill='none' stroke='#c5ced8'/>"
        f"<polyline points='{line}'/><text x='{_LEFT}' y='48'>{days[0]}</text><g text-anchor='end'>"
        f"<text x='54' y='10'>{highest:,f}</text><text x='54' y='{bottom + 2}'>0</text>"
        f"<text x='208' y='48'>{days[-1]}</text></g></svg>"
    )
