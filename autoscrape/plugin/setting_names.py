"""Our settings' names, so that a misspelt one does not pass in silence."""

from __future__ import annotations

import difflib
import logging

from scrapy.settings import BaseSettings

logger = logging.getLogger("autoscrape")

_PREFIX = "AUTOSCRAPE_"
NAMES = (
    "ALLOW_PRIVATE BROWSER BROWSER_PATH BROWSER_SANDBOX BROWSER_TIMEOUT EMIT FIELDS FIELD_MAP "
    "HISTORY JSON_VALUES MAX_OUTAGE MAX_PAUSE MIN_CONFIDENCE MODEL QUICK QUICK_NIGHTS "
    "REDIS_BATCH REDIS_LEASE REDIS_MAX_OUTAGE ROLES SITES STYLESHEETS TIME_LIMIT WORDS"
).split()


def warn_of_unknown_settings(settings: BaseSettings) -> None:
    for name in map(str, settings):
        if name.upper().startswith(_PREFIX) and name.removeprefix(_PREFIX) not in NAMES:
            (nearest,) = difflib.get_close_matches(name[len(_PREFIX) :].upper(), NAMES, 1, 0)
            logger.warning("There is no setting %s; did you mean %s%s?", name, _PREFIX, nearest)
