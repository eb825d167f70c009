"""A private folder that is gone when testcritic is, however that ends."""

import hashlib
import itertools
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from glob import glob

from testcritic.proof.mirror import remove

_PREFIX = "testcritic-"
_DIGITS = 8
# It wakes when its input closes, also by our death. Tests may still be dying then, and may have locked their folders.
_JANITOR = """
trap '' HUP INT TERM; read -r _
rm -rf "$0" || { sleep 1; find "$0" -type d ! -perm -700 -exec chmod u+rwx {} ';'; rm -rf "$0"; }
"""


@contextmanager
def temporary_folder(purpose: str) -> Iterator[str]:
    """A purpose gets the same path each time if that is free, since Go's build cache goes by paths."""
    parent = os.path.realpath(tempfile.gettempdir())
    # What a power cut, or the end of a whole container, has left.
    for folder in glob(_PREFIX + "[0-9a-f]" * _DIGITS, root_dir=parent):
        if (lock := _lock(os.path.join(parent, folder))) is not None:
            remove(os.path.join(parent, folder))
            os.close(lock)
    folder, lock = _claim(parent, purpose)
    # It shares the lock, which so lasts until the folder is gone.
    janitor = subprocess.Popen(
        ["/bin/sh", "-c", _JANITOR, folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=[lock],
        cwd="/",
        env={"PATH": os.pathsep.join([os.defpath, *os.get_exec_path()])},
        start_new_session=True,
    )
    os.close(lock)
    with janitor:
        # Keeps it out of backups, and out of a copy of a project that holds the temporary folder.
        with open(os.path.join(folder, "CACHEDIR.TAG"), "w") as tag:
            tag.write("Signature: 8a477f597d28d172789f06886806bc55\n")
        yield folder


def _claim(parent: str, purpose: str) -> tuple[str, int]:
    numbers = itertools.count()
    while True:
        name = hashlib.sha256(os.fsencode(f"{os.geteuid()} {next(numbers)} {purpose}")).hexdigest()[:_DIGITS]
        folder = os.path.join(parent, _PREFIX + name)
        with suppress(FileExistsError):
            os.mkdir(folder, 0o700)
            if (lock := _lock(folder)) is not None:
                return folder, lock


def _lock(folder: str) -> int | None:
    """None unless it is a real folder of this user's that no one is using."""
    import fcntl  # Not on Windows, where this module must still import.

    try:
        lock = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    except OSError:
        return None
    with suppress(OSError):
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        status = os.fstat(lock)
        if status.st_uid == os.geteuid() and os.path.samestat(status, os.lstat(folder)):
            return lock
    os.close(lock)
    return None
