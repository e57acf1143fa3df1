"""Sending changes as mail or chat, through Apprise."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterable, Iterator

from apprise import Apprise, NotifyFormat

from autoscrape.catalogue.changes import Change
from autoscrape.catalogue.history import History
from autoscrape.catalogue.outbox import Outbox
from autoscrape.catalogue.period import Period
from autoscrape.errors import AutoscrapeError
from autoscrape.reports.wording import from_to, printable

_MENTION = re.compile(r"@(?=everyone|here|channel|all|room)|<(?=[!@#]|https?:)|\](?=\()")
_LONGEST_NAME = 150


class Recipient:
    def __init__(self, address: str) -> None:
        """Neither the address nor what Apprise logs of it is ever shown."""
        logging.getLogger("apprise").disabled = True
        self._address, self._service = address.strip(), Apprise()
        if not self._service.add(self._address):
            raise AutoscrapeError("--notify needs an Apprise URL, such as mailtos://me:secret@host")
        self.scheme = self._address.partition(":")[0]

    def tell(self, history: History, period: Period, changes: Iterable[Change]) -> bool:
        """Send what is new, and what failed before. Return whether all of it arrived."""
        outbox = Outbox(history, self._address)
        outbox.add(_troubles(period))
        outbox.add((f"change {change.id}", _line(change)) for change in changes)
        room = min(server.body_maxlen for server in self._service)
        for lines in _messages(outbox.waiting(), room):
            count = sum(subject.startswith("change") for subject in lines)
            title = f"autoscrape: {count} changed" if count else "autoscrape: incomplete crawl"
            body = "\n".join(lines.values())
            if not self._service.notify(body, title, body_format=NotifyFormat.TEXT):
                return False
            outbox.note_sent(lines)
        return True


def _troubles(period: Period) -> Iterator[tuple[str, str]]:
    for site, trouble in sorted(period.incomplete.items()):
        last = max((run.run for run in period.runs if run.site == site), default=0)
        yield f"incomplete {site} {last} {trouble}", _inert(f"{site} is incomplete: {trouble}.")


def _line(change: Change) -> str:
    name = " ".join(filter(None, (change.name, change.variant)))[:_LONGEST_NAME]
    percent = f" ({change.percent:+.1f}%)" if change.percent else ""
    doubt = f" Doubt: {change.doubt}." if change.doubt else ""
    what = f"{change.kind.capitalize()} at {change.site}: {name}, {from_to(change)}{percent}."
    return _inert(f"{what}{doubt} {change.url}")


def _inert(text: str) -> str:
    """A chat would act on a mention or a disguised link. An invisible space defuses them."""
    return _MENTION.sub("\\g<0>\u200b", printable(text))


def _messages(lines: dict[str, str], room: int) -> Iterator[dict[str, str]]:
    """A service cuts a longer message short, so each must fit with its title."""
    message, size = dict[str, str](), 0
    for subject, line in lines.items():
        if message and size + len(line) > 0.8 * room:
            yield message
            message, size = {}, 0
        message[subject] = line
        size += len(line) + 1
    if message:
        yield message
