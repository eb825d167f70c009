"""A private view of the machine: read-only but for some paths, and with a network of its own."""

import fcntl
import os
import socket
import struct
from collections.abc import Sequence
from contextlib import suppress

from testcritic.base.paths import is_inside
from testcritic.proof.sandbox.libc import call

_NEW_MOUNTS, _NEW_IPC, _NEW_USERS, _NEW_NETWORK = 0x20000, 0x8000000, 0x10000000, 0x40000000
_BIND, _RECURSIVE, _PRIVATE = 0x1000, 0x4000, 0x40000
_MOUNT_SETATTR, _AT_CURRENT_FOLDER, _AT_RECURSIVE = 442, -100, 0x8000
_READ_ONLY, _NO_DEVICES = 0x1, 0x4
_SET_INTERFACE_FLAGS, _UP = 0x8914, 0x1
_DROP_CAPABILITY = 24
# What root needs to own and read files, change user, end its children and listen on a low port.
_KEPT_CAPABILITIES = (0, 1, 2, 3, 4, 5, 6, 7, 10)
_SHARED_MEMORY = "/dev/shm"


def enter(writable: Sequence[str], keeps_network: bool) -> list[str]:
    """Gives the further paths that are now private, and so writable. After an `OSError` the process is of no use."""
    _unshare(_NEW_MOUNTS | _NEW_IPC | (0 if keeps_network else _NEW_NETWORK))
    call("mount", None, "/", None, _RECURSIVE | _PRIVATE, None)
    for path in sorted(writable):
        call("mount", path, path, None, _BIND | _RECURSIVE, None)
    _change_mounts("/", _AT_RECURSIVE, add=_READ_ONLY | _NO_DEVICES)
    for path in writable:
        # What the system itself has made read-only stays so.
        with suppress(PermissionError):
            _change_mounts(path, 0, remove=_READ_ONLY if _holds_data(path) else _NO_DEVICES)
    call("mount", "devpts", "/dev/pts", "devpts", 0, "newinstance,ptmxmode=0666")
    call("mount", "/dev/pts/ptmx", "/dev/ptmx", None, _BIND, None)
    if not keeps_network:
        with socket.socket() as handle:
            fcntl.ioctl(handle, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    if not os.path.isdir(_SHARED_MEMORY) or any(is_inside(path, _SHARED_MEMORY) for path in writable):
        return ["/dev/pts", "/dev/ptmx"]
    call("mount", "tmpfs", _SHARED_MEMORY, "tmpfs", 0, None)
    return ["/dev/pts", "/dev/ptmx", _SHARED_MEMORY]


def drop_capabilities() -> None:
    """Root's next program cannot mount, reboot or set the clock. Other users have nothing to drop."""
    for capability in set(range(64)).difference(_KEPT_CAPABILITIES):
        with suppress(OSError):
            call("prctl", _DROP_CAPABILITY, capability, 0, 0, 0)


def _holds_data(path: str) -> bool:
    return os.path.isfile(path) or (os.path.isdir(path) and not is_inside(path, "/dev")) or _SHARED_MEMORY in path


def _unshare(kinds: int) -> None:
    """Root does without a user namespace, in which it could no longer read the files of other users."""
    user, group = os.geteuid(), os.getegid()
    try:
        call("unshare", kinds)
    except PermissionError:
        call("unshare", kinds | _NEW_USERS)
        for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
            with open(f"/proc/self/{name}", "w") as file:
                file.write(text)


def _change_mounts(path: str, flags: int, add: int = 0, remove: int = 0) -> None:
    attributes = struct.pack("4Q", add, remove, 0, 0)
    call("syscall", _MOUNT_SETATTR, _AT_CURRENT_FOLDER, path, flags, attributes, len(attributes))
