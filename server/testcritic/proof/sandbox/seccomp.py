"""A seccomp filter that holds chosen system calls until a supervisor has seen them, or refuses them outright."""

import ctypes
import errno
import fcntl
import os
import struct
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from testcritic.proof.sandbox.libc import call

# Each machine's audit number, and its column in `_NUMBERS`.
MACHINES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}
# fmt: off
_NUMBERS = {
    "open": (2, None), "creat": (85, None), "openat": (257, 56), "truncate": (76, 45),
    "mkdir": (83, None), "mkdirat": (258, 34), "rmdir": (84, None), "unlink": (87, None), "unlinkat": (263, 35),
    "rename": (82, None), "renameat": (264, 38), "renameat2": (316, 276),
    "link": (86, None), "linkat": (265, 37), "symlink": (88, None), "symlinkat": (266, 36),
    "chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53), "fchmodat2": (452, 452),
    "chown": (92, None), "lchown": (94, None), "fchown": (93, 55), "fchownat": (260, 54),
    "utime": (132, None), "utimes": (235, None), "utimensat": (280, 88),
    "setxattr": (188, 5), "removexattr": (197, 14),
    "socket": (41, 198), "connect": (42, 203), "sendto": (44, 206), "sendmsg": (46, 211),
    "kill": (62, 129), "pidfd_send_signal": (424, 424), "io_uring_setup": (425, 425), "seccomp": (317, 277),
}
# fmt: on
_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_NUMBER_AT, _MACHINE_AT, _ARGUMENTS_AT = 0, 4, 16
_ALLOW, _HOLD, _FAIL = 0x7FFF0000, 0x7FC00000, 0x50000
_SET_FILTER, _NEW_LISTENER = 1, 8
_RECEIVE, _SEND, _CONTINUE = 0xC0502100, 0xC0182101, 1
_HELD = struct.Struct("QIIiIQ6Q")


class Rule(NamedTuple):
    name: str
    # With an argument's index, the rule applies only when that has one of these bits.
    argument: int | None = None
    bits: int = 0xFFFFFFFF


class Held(NamedTuple):
    thread: int
    name: str
    arguments: tuple[int, ...]


def hold(rules: Iterable[Rule]) -> int:
    """Gives the descriptor for `answer`. Raises `OSError` where another program already supervises this one."""
    return _install(rules, _HOLD, _NEW_LISTENER)


def refuse(rules: Iterable[Rule]) -> None:
    _install(rules, _FAIL | errno.EACCES, 0)


def answer(listener: int, decide: Callable[[Held], int]) -> None:
    """Waits for one call. `decide` gives the error that it fails with, or 0 to leave it to the kernel."""
    key, thread, _, number, _, _, *arguments = _HELD.unpack(fcntl.ioctl(listener, _RECEIVE, bytes(_HELD.size)))
    name = next(name for name in _NUMBERS if _number(name) == number)
    error = decide(Held(thread, name, tuple(arguments)))
    fcntl.ioctl(listener, _SEND, struct.pack("QqiI", key, 0, -error, 0 if error else _CONTINUE))


def _number(name: str, machine: str = os.uname().machine) -> int | None:
    return _NUMBERS[name][MACHINES[machine][1]]


def _install(rules: Iterable[Rule], action: int, flags: int) -> int:
    steps = [struct.pack("HBBI", *step) for step in _program(rules, action)]
    code = ctypes.create_string_buffer(b"".join(steps))
    return call(
        "syscall", _number("seccomp"), _SET_FILTER, flags, struct.pack("HP", len(steps), ctypes.addressof(code))
    )


def _program(rules: Iterable[Rule], action: int) -> Iterator[tuple[int, int, int, int | None]]:
    """Each step is an operation, the steps to skip if it holds and if it does not, and an operand."""
    absent = (_RETURN, 0, 0, _FAIL | errno.ENOSYS)
    # Another architecture's calls have other numbers, and io_uring makes calls that no filter sees.
    yield from ((_LOAD, 0, 0, _MACHINE_AT), (_IF_EQUAL, 1, 0, MACHINES[os.uname().machine][0]), absent)
    yield from ((_LOAD, 0, 0, _NUMBER_AT), (_IF_EQUAL, 0, 1, _number("io_uring_setup")), absent)
    for rule in rules:
        if (number := _number(rule.name)) is None:
            continue
        if rule.argument is None:
            yield from ((_IF_EQUAL, 0, 1, number), (_RETURN, 0, 0, action))
        else:
            yield from ((_IF_EQUAL, 0, 4, number), (_LOAD, 0, 0, _ARGUMENTS_AT + 8 * rule.argument))
            yield from ((_IF_ANY_BIT, 0, 1, rule.bits), (_RETURN, 0, 0, action), (_RETURN, 0, 0, _ALLOW))
    yield (_RETURN, 0, 0, _ALLOW)
