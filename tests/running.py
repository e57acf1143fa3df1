"""The command and Scrapy, each in a process of its own."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

AUTOSCRAPE = [sys.executable, "-m", "autoscrape"]
QUICK = [
    argument
    for setting in (
        "DOWNLOAD_DELAY=0",
        "AUTOTHROTTLE_ENABLED=0",
        "AUTOSCRAPE_BROWSER=0",
        "RETRY_TIMES=1",
        "LOG_LEVEL=INFO",  # It stands last, so that a test can leave it out.
    )
    for argument in ("-s", setting)
]
SINGLE_FILE = ("-s", "CONCURRENT_REQUESTS_PER_DOMAIN=1")


def needs(program):
    """CI installs the program, and must never pass without it."""
    missing = not shutil.which(program) and not os.environ.get("CI")
    return pytest.mark.skipif(missing, reason=f"{program} is not installed")


def run(command, cwd=None, env=None):
    command = list(map(str, command))
    return subprocess.run(
        command, cwd=cwd, env=env, capture_output=True, encoding="utf-8", timeout=180
    )


def read_feed(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []


def read_report(folder):
    """The first site of `report.json`."""
    return json.loads((folder / "report.json").read_text())["sites"][0]


def crawl(folder, *arguments):
    """The finished process, and the items."""
    feed = folder / "feed.jsonl"
    process = run([*AUTOSCRAPE, "crawl", *QUICK, *arguments, "-O", feed], folder)
    assert "Traceback" not in process.stderr or process.returncode, process.stderr
    return process, read_feed(feed)


def wait_until(condition):
    deadline = time.monotonic() + 150
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def processes_of(leader):
    """The command line of each live process in the leader's session, by its id."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.getsid(int(folder.name)) == leader.pid:
                found[int(folder.name)] = (folder / "cmdline").read_bytes()
    return {pid: command for pid, command in found.items() if command}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
