"""The processes below this one, as /proc shows them."""

import os
import signal
from contextlib import suppress


def is_descendant(pid: int) -> bool:
    while pid > 1:
        if (pid := _parent_and_group(pid)[0]) == os.getpid():
            return True
    return False


def members(group: int) -> list[int]:
    try:
        # Most groups that get a signal have ended, and need no search.
        os.killpg(group, 0)
    except ProcessLookupError:
        return []
    return [pid for pid in _all() if _parent_and_group(pid)[1] == group]


def end_descendants() -> None:
    """The children of each that dies become ours, and are ended in the next round."""
    with suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
            for pid in [pid for pid in _all() if _parent_and_group(pid)[0] == os.getpid()]:
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)


def _all() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdecimal()]


def _parent_and_group(pid: int) -> tuple[int, int]:
    try:
        with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
            _, parent, group, *_ = file.read(512).rpartition(b")")[2].split()
    except (OSError, ValueError):
        return 0, 0
    return int(parent), int(group)
