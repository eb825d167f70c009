"""Runs a command as another kind of user, or on a machine that forbids some of the kernel's means."""

import ctypes
import errno
import os
import struct
import sys

from testcritic.proof.sandbox import seccomp

_NUMBERS = {
    "namespaces": {"x86_64": 272, "aarch64": 97},
    "landlock": {"x86_64": 444, "aarch64": 444},
}
# In a user namespace of its own, any user can be root, and root can be a user with no capabilities.
_AS_ROOT = () if os.geteuid() == 0 else ("unshare", "--map-root-user")
_AS_USER = ("unshare", "--map-user=1000", "--map-group=1000") if os.geteuid() == 0 else ()


def without(*means):
    """The start of a command line."""
    return (sys.executable, __file__, ",".join(means))


MACHINES = {
    "root": _AS_ROOT,
    "user": _AS_USER,
    "root in a container": (*_AS_ROOT, *without("namespaces")),
    "user in a container": (*_AS_USER, *without("namespaces")),
    "no Landlock": (*_AS_USER, *without("landlock")),
    "already supervised": (*_AS_USER, *without("supervisor")),
}


def _forbid(means):
    """With a seccomp filter, as a container's runtime does."""
    load, if_equal, answer, fail, allow = 0x20, 0x15, 0x06, 0x50000, 0x7FFF0000
    steps = [(load, 0, 0, 0)]
    for one in _NUMBERS.keys() & means:
        error = errno.ENOSYS if one == "landlock" else errno.EPERM
        steps += [(if_equal, 0, 1, _NUMBERS[one][os.uname().machine]), (answer, 0, 0, fail | error)]
    steps.append((answer, 0, 0, allow))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    prctl, no_new_privileges, set_seccomp = ctypes.CDLL(None).prctl, 38, 22
    assert prctl(no_new_privileges, 1, 0, 0, 0) == 0
    assert prctl(set_seccomp, 2, struct.pack("HP", len(steps), ctypes.addressof(code)), 0, 0) == 0
    if "supervisor" in means:
        # A process can have only one, and some runtimes take that place.
        os.set_inheritable(seccomp.hold([]), True)


if __name__ == "__main__":
    _forbid(sys.argv[1].split(","))
    os.execvp(sys.argv[2], sys.argv[2:])
