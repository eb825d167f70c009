"""The scratch copy of a project, and the environment that its tests run in."""

import asyncio
import hashlib
import itertools
import os
import re
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from threading import Event
from typing import IO

from testcritic.paths import is_inside
from testcritic.proof.mirror import Mirror, clear_for_writing, make_folder, remove
from testcritic.proof.options import ProofError

_UNUSED_SECONDS = 14 * 24 * 3600
# Keys of model providers and other services, and whatever leads back to the user's own folders.
_WITHHELD = re.compile(
    r"^(TESTCRITIC|AWS|AZURE|GOOGLE|GEMINI|OPENAI|OPENROUTER|ANTHROPIC|OLLAMA|XDG|GIT)_"
    r"|(^|_)(API_?KEY|TOKEN|CREDENTIALS)$|^(SSH_AUTH_SOCK|OLDPWD)$",
    re.IGNORECASE,
)


class Scratch:
    """One copy, held by one proof at a time, and kept for the next."""

    def __init__(self, root: str, folder: str, cache_dir: str, temporary: str) -> None:
        self.root = root
        # Holds the copy, and beside it what a runner generates.
        self.folder = folder
        self.copy = os.path.join(folder, "copy", os.path.basename(root) or "project")
        self.home = os.path.join(folder, "home")
        self.temporary = temporary
        # Broken code has run since the copy was last restored.
        self.may_be_damaged = True
        self._cache_dir = cache_dir
        self._replaced: dict[str, bytes] = {}

    def relative(self, path: str) -> str:
        """The file itself may be a link: it then stands at the link's place in the copy."""
        folder = os.path.realpath(os.path.dirname(path))
        if is_inside(folder, os.path.realpath(self.root)):
            return os.path.relpath(os.path.join(folder, os.path.basename(path)), os.path.realpath(self.root))
        if not is_inside(path, self.root):
            raise ProofError(f"{path} is outside the project at {self.root}. Run `prove` from its own project.")
        return os.path.relpath(path, self.root)

    def in_copy(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.copy, self.relative(path)))

    def replace(self, path: str, content: bytes) -> None:
        """Gives the copy of `path` other content, which outlasts `restore`."""
        copy = self.in_copy(path)
        self._replaced[copy] = content
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        clear_for_writing(copy)
        with open(copy, "wb") as file:
            file.write(content)

    async def restore(self) -> None:
        """Undoes whatever broken code did to the copy."""
        if not self.may_be_damaged:
            return
        stop = Event()
        work = asyncio.ensure_future(asyncio.to_thread(self._restore, stop))
        try:
            await asyncio.shield(work)
        finally:
            # The lock must outlast the thread that writes.
            stop.set()
            await asyncio.wait([work])
        self.may_be_damaged = False

    def _restore(self, stop: Event) -> None:
        for folder in (self.home, self.temporary):
            remove(folder)
            os.mkdir(folder, 0o700)
        make_folder(os.path.dirname(self.copy))
        Mirror(self.root, self.copy, [self._cache_dir, _scratch_folder(self._cache_dir), self.temporary], stop).update()
        for copy, content in list(self._replaced.items()):
            self.replace(os.path.join(self.root, os.path.relpath(copy, self.copy)), content)

    def environment(self) -> dict[str, str]:
        kept = {name: self._redirected(value) for name, value in os.environ.items() if not _WITHHELD.search(name)}
        return kept | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), self.temporary) | {"HOME": self.home, "PWD": self.copy}

    def _redirected(self, value: str) -> str:
        """Paths into the project lead into the copy, except to what it leaves out, such as a virtual environment."""

        def redirect(path: str) -> str:
            if not is_inside(path, self.root):
                return path
            copy = self.copy + path.removeprefix(self.root)
            return path if os.path.exists(path) and not os.path.exists(copy) else copy

        return os.pathsep.join(map(redirect, value.split(os.pathsep)))


@asynccontextmanager
async def open_scratch(root: str, cache_dir: str) -> AsyncIterator[Scratch]:
    with ExitStack() as stack:
        try:
            folder, lock = _claim(root, _scratch_folder(cache_dir))
            stack.enter_context(lock)
            # Outside the cache, whose path is often too long to hold a Unix socket.
            temporary = os.path.realpath(tempfile.mkdtemp(prefix="tc-"))
            stack.callback(remove, temporary)
            scratch = Scratch(root, folder, cache_dir, temporary)
            await scratch.restore()
        except OSError as error:
            raise ProofError(
                f"The scratch copy cannot be made ({error}). Set TESTCRITIC_CACHE_DIR to a writable folder with room."
            ) from error
        yield scratch


def _scratch_folder(cache_dir: str) -> str:
    return os.path.join(os.path.realpath(cache_dir), "scratch")


def _claim(root: str, parent: str) -> tuple[str, IO[bytes]]:
    """Takes the project's first copy that no other proof is using."""
    os.makedirs(parent, mode=0o700, exist_ok=True)
    name = hashlib.sha256(os.fsencode(root)).hexdigest()[:12]
    folders = (os.path.join(parent, f"{name}-{number}") for number in itertools.count())
    folder, lock = next((folder, lock) for folder in folders if (lock := _lock(folder)))
    os.utime(lock.name)
    os.makedirs(folder, exist_ok=True)
    _remove_unused(parent)
    return folder, lock


def _lock(folder: str) -> IO[bytes] | None:
    """The lock ends with the file's closing, or with the process, however that dies."""
    import fcntl  # Not on Windows, where this module must still import.

    lock = open(folder + ".lock", "ab")  # noqa: SIM115 - the caller closes it
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        return None
    return lock


def _remove_unused(parent: str) -> None:
    for entry in list(os.scandir(parent)):
        marker = entry.path + ".lock"
        is_unused = os.path.exists(marker) and time.time() - os.path.getmtime(marker) > _UNUSED_SECONDS
        if is_unused and (lock := _lock(entry.path)):
            with lock:
                remove(entry.path)
