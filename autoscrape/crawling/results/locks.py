"""Keeping two crawls from one file. The lock lies beside it, where every crawl will look."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from autoscrape.errors import AutoscrapeError


@contextmanager
def locked(path: Path, description: str) -> Iterator[None]:
    target = path.resolve()
    file = target.with_name(f".{target.name}.lock")
    lock = FileLock(file, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout as error:
        raise AutoscrapeError(f"another crawl is using {description}") from error
    except OSError as error:
        raise AutoscrapeError(f"cannot write {description}: {error.strerror}") from error
    try:
        yield
    finally:
        with suppress(OSError):
            file.unlink()
        lock.release()
