"""Child processes that have a deadline and leave nothing behind."""

import asyncio
import json
import os
import signal
from asyncio.subprocess import DEVNULL, STDOUT, Process
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from testcritic.proof.options import ProofError

# The fields of each event, by its name.
Events = dict[str, list[Any]]

_LOG_BYTES = 2**20


async def spawn(command: Sequence[str], folder: str, environment: Mapping[str, str], **streams: Any) -> Process:
    """The child leads a process group of its own, so that its children can be ended with it."""
    try:
        return await asyncio.create_subprocess_exec(
            *command, cwd=folder, env={**environment, "PWD": folder}, start_new_session=True, **streams
        )
    except OSError as error:
        raise ProofError(f"`{command[0]}` cannot be started in {folder}: {error.strerror}.") from error


async def end(process: Process) -> None:
    kill_group(process.pid, is_running=process.returncode is None)
    await process.wait()


def kill_group(leader: int, is_running: bool = True) -> None:
    """While the leader runs, descendants that left its group can be found and killed too."""
    for group in {leader, *(_groups_below(leader) if is_running else ())}:
        # macOS refuses to signal a group of zombies.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)


def _groups_below(pid: int) -> set[int]:
    import psutil  # Slow to import, and most children end by themselves.

    groups = set()
    with suppress(psutil.NoSuchProcess):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(ProcessLookupError):
                groups.add(os.getpgid(child.pid))
    return groups - {os.getpgrp()}


async def run_logged(
    command: Sequence[str], folder: str, environment: Mapping[str, str], log: str, seconds: float
) -> int | None:
    """The exit code, or None after the deadline. Output goes to a file, which a grandchild cannot hold us on."""
    with open(log, "wb") as output:
        process = await spawn(command, folder, environment, stdin=DEVNULL, stdout=output, stderr=STDOUT)
    try:
        async with asyncio.timeout(seconds):
            return await process.wait()
    except TimeoutError:
        return None
    finally:
        await end(process)


def read_log(path: str) -> str:
    """The end of it, since broken code may print without end."""
    with open(path, "rb") as file:
        file.seek(max(0, os.path.getsize(path) - _LOG_BYTES))
        return file.read().decode(errors="replace")


def take_events(path: str) -> Events:
    """Empties the file to which a run appends one JSON array a line. A killed run may leave half a line."""
    with open(path, "a+b") as file:
        file.seek(0)
        whole_lines = file.read().rpartition(b"\n")[0]
        file.truncate(0)
    events: Events = defaultdict(list)
    for name, *fields in map(json.loads, whole_lines.splitlines()):
        events[name].append(fields)
    return events


def last_lines(text: str, count: int = 6) -> str:
    return " ".join([line.strip() for line in text.splitlines() if line.strip()][-count:])[-600:]
