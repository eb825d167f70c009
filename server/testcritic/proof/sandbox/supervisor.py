"""Sees each write, connection and signal. It reports those that lead out, and refuses those that the kernel would not.

It reads a call's arguments before the kernel does, which holds against code that is broken but not one that races it.
"""

import errno
import os
import socket
import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from testcritic.base.paths import is_inside
from testcritic.proof.sandbox import family, landlock
from testcritic.proof.sandbox.seccomp import Held, Rule

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_AT_CURRENT_FOLDER, _AT_NO_FOLLOW = -100, 0x100
# These lead to the caller's own descriptors, which here would be ours.
_OWN_DESCRIPTORS = ("/proc/", "/dev/fd/", "/dev/std")
_INTERNET = (socket.AF_INET, socket.AF_INET6)
_MULTIPATH_TCP = 262
_TCP = (0, socket.IPPROTO_TCP, _MULTIPATH_TCP)
_LISTENING, _UNCONNECTED = "0A", "07"


class Walls(NamedTuple):
    """What the kernel does for this sandbox."""

    writable: list[str]
    keeps_network: bool
    has_namespaces: bool
    landlock: int


class _Path(NamedTuple):
    """The indices of a call's arguments."""

    name: int | None
    folder: int | None = None
    flags: int | None = None


_OPENS = {"open": _Path(0, None, 1), "openat": _Path(1, 0, 2), "creat": _Path(0)}
_ADDS = {
    "mkdir": _Path(0),
    "link": _Path(1),
    "symlink": _Path(1),
    "rename": _Path(1),
    "mkdirat": _Path(1, 0),
    "symlinkat": _Path(2, 1),
    **dict.fromkeys(("linkat", "renameat", "renameat2"), _Path(3, 2)),
}
_REMOVES = {
    **dict.fromkeys(("rmdir", "unlink", "rename"), _Path(0)),
    **dict.fromkeys(("unlinkat", "renameat", "renameat2"), _Path(1, 0)),
}
# Landlock does not cover these, or not in every version.
_ALTERS = {
    **dict.fromkeys(("truncate", "chmod", "chown", "lchown", "utime", "utimes", "setxattr", "removexattr"), _Path(0)),
    **dict.fromkeys(("fchmod", "fchown"), _Path(None, 0)),
    "fchmodat": _Path(1, 0),
    "fchmodat2": _Path(1, 0, 3),
    "fchownat": _Path(1, 0, 4),
    "utimensat": _Path(1, 0, 3),
}
_SIGNALS = (Rule("kill", 1), Rule("pidfd_send_signal", 1))


def supervised_calls(walls: Walls) -> Iterator[Rule]:
    yield from (Rule(name, path.flags, _WRITING) for name, path in _OPENS.items())
    yield from map(Rule, _ADDS | _REMOVES | _ALTERS)
    yield from _SIGNALS
    if not walls.keeps_network:
        yield from (Rule("socket"), Rule("connect"), Rule("sendto", 5), Rule("sendmsg", 2, socket.MSG_FASTOPEN))


def unsafe_calls(walls: Walls) -> Iterator[Rule]:
    """Those to refuse whole where there can be no supervisor."""
    if not walls.keeps_network and walls.landlock < landlock.UNIX_PATHS:
        yield Rule("socket")
    elif not walls.keeps_network and not walls.has_namespaces:
        yield Rule("socket", 0, 0xFFFFFFFF & ~socket.AF_UNIX)
    if walls.landlock < landlock.SCOPES:
        yield from _SIGNALS
    if not walls.has_namespaces and walls.landlock < landlock.TRUNCATION:
        yield Rule("truncate")


class Supervisor:
    def __init__(self, walls: Walls, report: Callable[[str, str], None]) -> None:
        self._walls, self._report = walls, report
        self._own_ports: set[int] = set()

    def decide(self, held: Held) -> int:
        try:
            return self._decide(held)
        except (OSError, ValueError, struct.error):
            # Its memory cannot be read, or its arguments are bad. Only what the kernel confines by itself goes on.
            is_walled = self._walls.has_namespaces and self._walls.landlock >= landlock.UNIX_PATHS
            is_unsafe = held.name in ("connect", "sendto") and not is_walled
            return errno.EACCES if is_unsafe or held.name in {rule.name for rule in unsafe_calls(self._walls)} else 0

    def _decide(self, held: Held) -> int:
        match held.name, held.arguments:
            case "socket", (domain, kind, protocol, *_):
                return self._socket(domain, kind & 0xF, protocol)
            case "sendmsg", _:
                return 0 if self._walls.has_namespaces else self._refuse("socket", "")
            case ("connect", (_, address, size, *_)) | ("sendto", (*_, address, size)):
                return self._reach(held, _memory(held, address, min(size, 110)))
            case "kill", (target, *_):
                return self._signal(_signed(target))
            case "pidfd_send_signal", (descriptor, *_):
                with open(f"/proc/{held.thread}/fdinfo/{descriptor}") as file:
                    return self._signal(max(0, int(file.read().partition("Pid:")[2].split()[0])))
        return self._write(held)

    def _socket(self, domain: int, kind: int, protocol: int) -> int:
        if domain in _INTERNET and kind == socket.SOCK_STREAM and protocol in _TCP:
            # Libraries open one just to learn what the machine has. It leads nowhere until it connects.
            return 0
        if domain == socket.AF_UNIX:
            # `sendmsg` could address a datagram to any socket, unseen.
            is_allowed = kind != socket.SOCK_DGRAM or self._walls.landlock >= landlock.UNIX_PATHS
        else:
            is_allowed = domain == socket.AF_NETLINK or (self._walls.has_namespaces and domain != socket.AF_VSOCK)
        return 0 if is_allowed else self._refuse("socket", "")

    def _reach(self, held: Held, address: bytes) -> int:
        (domain,) = struct.unpack_from("H", address)
        if domain in _INTERNET:
            port = int.from_bytes(address[2:4])
            host = socket.inet_ntop(domain, address[4:8] if domain == socket.AF_INET else address[8:24])
            if not self._walls.has_namespaces:
                return self._refuse("reached", f"{host}:{port}")
            is_local = host.removeprefix("::ffff:").startswith("127.") or host in ("::1", "::", "0.0.0.0")
            # The C library connects to port 0 only to sort a name's addresses.
            if port and is_local and self._is_served(held, port):
                self._report("served", str(port))
            elif port:
                self._report("reached", f"{host}:{port}")
        elif domain == socket.AF_UNIX and address[2:3] == b"\0":
            return self._reach_abstract(held, "@" + os.fsdecode(address[3:]))
        elif domain == socket.AF_UNIX:
            path = os.path.realpath(_absolute(held, os.fsdecode(address[2:].partition(b"\0")[0])))
            if os.path.exists(path) and not self._is_writable(path):
                return self._refuse("reached", path)
        return 0

    def _reach_abstract(self, held: Held, name: str) -> int:
        """It is outside if our own network has it. Without namespaces, only Landlock can tell whose it is."""
        with open("/proc/net/unix", errors="surrogateescape") as file:
            if f" {name}\n" in file.read():
                self._report("reached", name)
        return 0 if self._walls.has_namespaces or self._walls.landlock >= landlock.SCOPES else errno.EACCES

    def _is_served(self, held: Held, port: int) -> bool:
        for table in () if port in self._own_ports else ("tcp", "udp", "tcp6", "udp6"):
            with suppress(FileNotFoundError), open(f"/proc/{held.thread}/net/{table}") as file:
                rows = map(str.split, file)
                if any(row[1].endswith(f":{port:04X}") and row[3] in (_LISTENING, _UNCONNECTED) for row in rows):
                    self._own_ports.add(port)
                    break
        return port in self._own_ports

    def _signal(self, target: int) -> int:
        """0 is the caller's own group, -1 is every process, and below that a group."""
        pids = family.members(-target) if target < -1 else [target] if target > 0 else []
        if target == -1 or any(not family.is_descendant(pid) and os.path.exists(f"/proc/{pid}") for pid in pids):
            self._report("signalled", str(target))
            return errno.EPERM
        return 0

    def _write(self, held: Held) -> int:
        """Only a call that would have changed something is reported."""
        if where := _OPENS.get(held.name) or _ALTERS.get(held.name):
            flags = 0 if where.flags is None else held.arguments[where.flags]
            is_open = held.name in _OPENS
            follows = is_open or not (flags & _AT_NO_FOLLOW or held.name == "lchown")
            if not (path := self._outside(held, where, follows)):
                return 0
            if os.path.lexists(path):
                self._report("wrote", path)
                alters = not is_open or (flags & os.O_TRUNC and os.path.isfile(path))
                return errno.EACCES if alters and not self._walls.has_namespaces else 0
        for table, must_exist in ((_OPENS, False), (_ADDS, False), (_REMOVES, True)):
            path = self._outside(held, table[held.name], follows=table is _OPENS) if held.name in table else None
            is_replaced = held.name.startswith("rename")
            # A missing device is only being looked for.
            has_folder = path and os.path.dirname(path) != "/dev" and os.path.isdir(os.path.dirname(path))
            if path and has_folder and (os.path.lexists(path) == must_exist or is_replaced):
                self._report("wrote", path)
        return 0

    def _outside(self, held: Held, where: _Path, follows: bool) -> str | None:
        """The real path that the call names, unless it may be written."""
        pointer = 0 if where.name is None else held.arguments[where.name]
        name = os.fsdecode(_memory(held, pointer, 4096).partition(b"\0")[0]) if pointer else ""
        if name.startswith(_OWN_DESCRIPTORS):
            return None
        path = _absolute(held, name, _AT_CURRENT_FOLDER if where.folder is None else held.arguments[where.folder])
        if self._walls.has_namespaces and self._is_writable(os.path.normpath(path)):
            # Following links is slow, and here the kernel refuses one that leads out.
            return None
        folder, last = os.path.split(path.rstrip("/") or "/")
        path = os.path.realpath(path) if follows else os.path.normpath(os.path.join(os.path.realpath(folder), last))
        return None if self._is_writable(path) else path

    def _is_writable(self, path: str) -> bool:
        return any(is_inside(path, folder) for folder in self._walls.writable)

    def _refuse(self, kind: str, subject: str) -> int:
        self._report(kind, subject)
        return errno.EACCES


def _absolute(held: Held, name: str, folder: int = _AT_CURRENT_FOLDER) -> str:
    if name.startswith("/"):
        return name
    link = "cwd" if _signed(folder) == _AT_CURRENT_FOLDER else f"fd/{_signed(folder)}"
    return os.path.join(os.readlink(f"/proc/{held.thread}/{link}"), name)


def _memory(held: Held, address: int, size: int) -> bytes:
    with open(f"/proc/{held.thread}/mem", "rb", buffering=0) as file:
        return os.pread(file.fileno(), size, address)


def _signed(argument: int) -> int:
    return int.from_bytes((argument & 0xFFFFFFFF).to_bytes(4), signed=True)
