"""The errors that autoscrape raises on purpose."""


class AutoscrapeError(Exception):
    """Bad input. The message names the cause."""


class PageLimitError(AutoscrapeError):
    """A page is past a limit on size, nodes or depth."""


class ModelError(AutoscrapeError):
    """A model file is missing, damaged or of a newer format."""
