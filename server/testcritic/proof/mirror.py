"""Makes one folder a copy of another, writing only what differs."""

import os
import shutil
import stat
import tempfile
from collections.abc import Collection
from threading import Event

from testcritic.base.paths import is_inside
from testcritic.languages import spec_for
from testcritic.proof.options import ProofError

MAX_BYTES = 2 * 2**30
MAX_FILES = 200_000

_BYTECODE = "__pycache__"
_SKIPPED_NAMES = frozenset({".git", ".hg", ".svn", ".jj", ".tox", ".nox", _BYTECODE})
_PACKAGES = "node_modules"
# Among the packages. Tools write there, and so get empty ones.
_CACHES = (".cache", ".vite", ".tmp", ".temp")
# A folder that holds one of these is an environment or a cache.
_SKIPPED_MARKS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")

_Stamp = tuple[int, ...]


class Mirror:
    """Only installed packages are linked to. Any other link to the outside is replaced by what it points to.

    Each file is given an ancient time of access, by which a read shows, whatever program made it.
    """

    def __init__(self, origin: str, copy: str, left_out: Collection[str] = ()) -> None:
        self._origin = os.path.realpath(origin)
        self._copy = copy
        self._left_out = {os.path.realpath(path) for path in left_out}
        # For each file of the copy, the stamps that it and its origin had when it was made.
        self._stamps: dict[str, tuple[_Stamp, _Stamp]] = {}
        # The files that were read or changed before an update.
        self.used: set[str] = set()

    def update(self, stop: Event) -> None:
        self._stop = stop
        self._bytes = self._files = 0
        self._mirror_folder(self._origin, self._copy, ())

    def files_used(self) -> set[str]:
        """All of them, on a file system that keeps no times of access."""
        if not _shows_reads(os.path.dirname(self._copy)):
            return set(self._stamps)
        return self.used | {copy for copy, (_, stamp) in self._stamps.items() if _look_at(copy) != (stamp, False)}

    def files_read(self) -> list[str]:
        """Since the last update, in the order of their first reads. Empty ones are left out."""
        statuses = {copy: os.lstat(copy) for copy in self._stamps if os.path.lexists(copy)}
        times = {copy: status.st_atime_ns for copy, status in statuses.items() if status.st_atime_ns and status.st_size}
        return sorted(times, key=times.__getitem__)

    def remove_bytecode(self) -> None:
        for folder in set(map(os.path.dirname, self._stamps)):
            remove(os.path.join(folder, _BYTECODE))

    def _mirror_folder(self, origin: str, copy: str, followed: tuple[str, ...]) -> None:
        """`followed` holds the folders from which a link was taken on the way here."""
        if self._stop.is_set():
            return
        make_folder(copy)
        stale = set(os.listdir(copy)) - {_BYTECODE}
        for entry in list(os.scandir(origin)):
            if self._mirror_entry(entry, os.path.join(copy, entry.name), followed):
                stale.discard(entry.name)
        for name in stale:
            remove(os.path.join(copy, name))

    def _mirror_entry(self, entry: os.DirEntry[str], copy: str, followed: tuple[str, ...]) -> bool:
        """False for an entry that the copy does without."""
        path = entry.path
        if entry.name in _SKIPPED_NAMES:
            return False
        if entry.name == _PACKAGES and entry.is_dir():
            self._link_packages(os.path.realpath(path), copy)
            return True
        if entry.is_symlink():
            path, followed = os.path.realpath(path), (*followed, os.path.dirname(path))
            if is_inside(path, self._origin):
                target = os.path.join(self._copy, os.path.relpath(path, self._origin))
                remove(copy)
                os.symlink(os.path.relpath(target, os.path.dirname(copy)), copy)
                return True
            if any(is_inside(folder, path) for folder in followed):
                return False
        # Sockets, pipes and what the user cannot read are of no use to a test of theirs.
        if path in self._left_out or not (entry.is_file() or entry.is_dir()) or not os.access(path, os.R_OK):
            return False
        if entry.is_file():
            self._mirror_file(path, entry.stat(), copy)
        elif any(os.path.lexists(os.path.join(path, mark)) for mark in _SKIPPED_MARKS):
            return False
        else:
            self._mirror_folder(path, copy, followed)
        return True

    def _link_packages(self, origin: str, copy: str) -> None:
        """One by one, so that those which are the project's own, as in a workspace, lead into the copy."""
        make_folder(copy)
        stale = set(os.listdir(copy))
        for entry in list(os.scandir(origin)):
            link, target = os.path.join(copy, entry.name), entry.path
            if entry.name.startswith(_CACHES):
                continue
            stale.discard(entry.name)
            if entry.name.startswith("@") and entry.is_dir():
                self._link_packages(target, link)
                continue
            if entry.is_symlink() and is_inside(real := os.path.realpath(target), self._origin):
                within = os.path.relpath(real, self._origin)
                target = target if _PACKAGES in within.split(os.sep) else os.path.join(self._copy, within)
            if not (os.path.islink(link) and os.readlink(link) == target):
                remove(link)
                os.symlink(target, link)
        for name in stale:
            remove(os.path.join(copy, name))

    def _mirror_file(self, origin: str, status: os.stat_result, copy: str) -> None:
        self._bytes += status.st_size
        self._files += 1
        if self._bytes > MAX_BYTES or self._files > MAX_FILES:
            raise ProofError(
                f"{self._origin} holds more than {MAX_BYTES // 2**30} GB or {MAX_FILES:,} files, which is too much "
                "to copy. Put a testcritic.toml in the smallest folder that holds the tests and their code."
            )
        stamp, was_read = _look_at(copy)
        known = self._stamps.get(copy)
        if known and (was_read or stamp != known[1]):
            self.used.add(copy)
        if known != (_stamp(status), stamp):
            clear_for_writing(copy)
            shutil.copyfile(origin, copy)
            os.chmod(copy, status.st_mode | stat.S_IWUSR)
        elif not was_read:
            return
        os.utime(copy, ns=(0, status.st_mtime_ns))
        self._stamps[copy] = _stamp(status), _look_at(copy)[0]


def _stamp(status: os.stat_result) -> _Stamp:
    """No program can set the time of a change, so an edit that keeps the size and the date still shows."""
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _look_at(copy: str) -> tuple[_Stamp, bool]:
    """Its stamp, and whether it was read."""
    try:
        status = os.lstat(copy)
    except OSError:
        return (), False
    return _stamp(status), status.st_atime_ns != 0


def _shows_reads(folder: str) -> bool:
    with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
        file.write(b".")
        os.utime(file.fileno(), ns=(0, 1))
        os.pread(file.fileno(), 1, 0)
        return os.fstat(file.fileno()).st_atime_ns != 0


def make_folder(path: str) -> None:
    """Whatever broken code left there, `path` is then a real folder that we can write to."""
    if os.path.isdir(path) and not os.path.islink(path):
        os.chmod(path, 0o755)
    else:
        remove(path)
        os.mkdir(path)


def clear_for_writing(path: str) -> None:
    remove(path)
    if compiled := spec_for(path).compiled_folder:
        # Bytecode is dated to the second, so a quick edit that keeps the size would be missed.
        remove(os.path.join(os.path.dirname(path), compiled))


def remove(path: str) -> None:
    """Unlike `shutil.rmtree`, it takes files and links too, and folders that a test has made read-only."""
    if os.path.isdir(path) and not os.path.islink(path):
        os.chmod(path, 0o700)
        for name in os.listdir(path):
            remove(os.path.join(path, name))
        os.rmdir(path)
    elif os.path.lexists(path):
        os.unlink(path)
