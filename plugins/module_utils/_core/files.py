# Copyright the runbook.openshift contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Writing files so that no reader sees half of one, and a run that is killed leaves none behind for good."""

from __future__ import annotations

import atexit
import fcntl
import glob
import os
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

_SCRATCH = ".runbook-scratch-"
_SECONDS_TO_LOCK = 600


def write_atomically(path: Path, text: str, mode: int = 0o666, *, replace: bool = True) -> None:
    """The new file has `mode`, less the umask, from the moment that it exists. Without `replace`, an old one stays."""
    sweep(path.parent, f".{glob.escape(path.name)}.draft-*")
    draft = path.with_name(f".{path.name}.draft-{secrets.token_hex(4)}")
    try:
        with open(draft, "x", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            fcntl.flock(file, fcntl.LOCK_SH)
            file.write(text)
            file.flush()
            if replace:
                draft.replace(path)
            else:
                with suppress(FileExistsError):
                    path.hardlink_to(draft)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def private_folder(near: Path | None = None) -> Iterator[Path]:
    """For the files in which secrets reach a program. Only our own user can enter it."""
    sweep(near)
    folder, owner = Path(tempfile.mkdtemp(prefix=_SCRATCH, dir=near)), os.getpid()
    try:
        with _locked(folder, fcntl.LOCK_SH):
            yield folder
    finally:
        # A fork gets here too, when it lets go of what it has inherited.
        if os.getpid() == owner:
            shutil.rmtree(folder, ignore_errors=True)


@cache
def process_folder() -> Path:
    """A private folder that lasts as long as this process, for a library that writes secrets whenever it likes."""
    until_exit = ExitStack()
    atexit.register(until_exit.close)
    return until_exit.enter_context(private_folder())


os.register_at_fork(after_in_child=process_folder.cache_clear)


def sweep(folder: Path | None = None, pattern: str = f"{_SCRATCH}*") -> None:
    """Remove the scratch files of a run that was killed, which may hold secrets. A live run has a lock on its own."""
    for path in (folder or Path(tempfile.gettempdir())).glob(pattern):
        with suppress(OSError), _locked(path, fcntl.LOCK_EX | fcntl.LOCK_NB):
            status = path.stat()
            # An empty one may be so new that it has no lock yet.
            stale = time.time() - status.st_mtime > _SECONDS_TO_LOCK
            if path.is_dir() and (stale or any(path.iterdir())):
                shutil.rmtree(path)
            elif path.is_file() and (stale or status.st_size):
                path.unlink()


@contextmanager
def _locked(path: Path, how: int) -> Iterator[None]:
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)
