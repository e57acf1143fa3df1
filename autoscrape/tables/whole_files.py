"""Files that are written beside their name, and take it only when they are whole."""

from __future__ import annotations

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autoscrape.errors import AutoscrapeError


def is_plain(path: Path) -> bool:
    """A device or a pipe can only be written in place."""
    return path.is_file() or not path.exists()


def part_of(path: Path) -> Path:
    target = path.resolve()
    return target.with_name(target.name + ".part")


def put_in_place(path: Path) -> None:
    if path.exists():
        shutil.copymode(path, part_of(path))
    part_of(path).replace(path.resolve())


@contextmanager
def writing_whole(path: Path) -> Iterator[Path]:
    """Give the path to write to."""
    if not is_plain(path):
        yield path
        return
    try:
        yield part_of(path)
        put_in_place(path)
    finally:
        part_of(path).unlink(missing_ok=True)


def check_writable(path: Path, noun: str, *, replaces: bool = True) -> None:
    """Try it out, so that no long run ends with nowhere to write."""
    target = path.resolve()
    try:
        if not (is_plain(path) or path.is_dir()):
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=target.parent).close()
        for existing in filter(Path.exists, (target, part_of(path))):
            existing.open("ab").close()
        if replaces and target.exists() and _is_pinned(target):
            raise PermissionError(0, "it cannot be replaced")
    except OSError as error:
        raise AutoscrapeError(f"cannot write {noun} {path}: {error.strerror}") from error


def _is_pinned(file: Path) -> bool:
    """A file cannot be replaced if it is mounted, or is another user's in a folder like /tmp."""
    own, folder = file.stat(), file.parent.stat()
    mounts = Path("/proc/self/mountinfo")
    if mounts.exists() and b" %b " % os.fsencode(file) in mounts.read_bytes():
        return True
    return bool(folder.st_mode & stat.S_ISVTX) and os.geteuid() not in (
        0,
        own.st_uid,
        folder.st_uid,
    )
