import compileall
import os
import signal
import subprocess
import time
from contextlib import ExitStack, suppress

import pytest
from hypothesis import settings

import autoscrape
from autoscrape.demo import serve
from tests.running import processes_of

os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""  # a plain spider's cookies would download it
settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


def pytest_configure():
    # Where Python stores no bytecode by itself, each test's process would compile everything.
    compileall.compile_dir(autoscrape.__path__[0], quiet=2)


class Site:
    """A loopback server over a dict of pages or a function, which records what it was asked."""

    def __init__(self, pages):
        self.pages, self.asked, self.url = pages, [], None
        self.headers, self.times = {}, []

    def hear(self, path, headers):
        self.headers[path] = headers
        self.times.append(time.monotonic())

    def reply(self, path):
        self.asked.append(path)
        return self.pages(path) if callable(self.pages) else self.pages.get(path)

    @property
    def host(self):
        return self.url.split("/")[2]


@pytest.fixture
def site():
    with ExitStack() as servers:

        def start(pages, host="127.0.0.1", keep_alive=False):
            started = Site(pages)
            started.url = servers.enter_context(
                serve(started.reply, host, started.hear, keep_alive)
            )
            return started

        yield start


@pytest.fixture
def background(tmp_path):
    """Starts commands that write to the file `log`, and ends all their processes afterwards."""
    started = []

    def start(command):
        with (tmp_path / "log").open("a") as log:
            options = {"cwd": tmp_path, "stdout": log, "stderr": log, "start_new_session": True}
            started.append(subprocess.Popen(list(map(str, command)), **options))
        return started[-1]

    yield start
    for process in started:
        for pid in processes_of(process):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        process.kill()
        process.wait()
