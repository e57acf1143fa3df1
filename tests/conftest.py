import os
from contextlib import ExitStack

import pytest
from hypothesis import settings

from autoscrape.demo import serve

os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""  # Scrapy's cookies would download the list
settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


class Site:
    """A loopback server over a dict of pages or a function, which records what it was asked."""

    def __init__(self, pages):
        self.pages, self.asked, self.url = pages, [], None

    def reply(self, path):
        self.asked.append(path)
        return self.pages(path) if callable(self.pages) else self.pages.get(path)

    @property
    def host(self):
        return self.url.split("/")[2]


@pytest.fixture
def site():
    with ExitStack() as servers:

        def start(pages):
            started = Site(pages)
            started.url = servers.enter_context(serve(started.reply))
            return started

        yield start
