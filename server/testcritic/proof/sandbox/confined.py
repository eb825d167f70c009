"""Starts and ends confined commands, and says what the confinement kept from them."""

import json
import os
import re
import shlex
import signal
import sys
from asyncio.subprocess import Process
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from testcritic.base.paths import is_inside
from testcritic.project.settings.effective import Allowances
from testcritic.project.settings.naming import option
from testcritic.proof import processes
from testcritic.proof.options import ProofError
from testcritic.proof.records import Hindrance
from testcritic.proof.sandbox import seatbelt

_WARDEN = "import sys; sys.path += sys.argv[2:]; from testcritic.proof.sandbox.warden import main; main()"
# The C library asks these by itself, and does as well without them.
_NAME_SERVICES = re.compile(r"/(nscd|systemd/(userdb|resolve))/")
_DENIED = re.compile(r"operation not permitted|permission denied|read-only file system|readonly database", re.I)


class Sandbox:
    def __init__(self, writable: Sequence[str], report: str, allowances: Allowances) -> None:
        """`report` is a file of ours, which lies outside `writable`."""
        self._writable = [os.path.realpath(path) for path in (*writable, *allowances.write)]
        self._report, self._allowances = report, allowances
        self._has_warden = allowances.use_sandbox and sys.platform == "linux"

    async def spawn(
        self, command: Sequence[str], folder: str, environment: Mapping[str, str], **streams: Any
    ) -> Process:
        if not self._allowances.use_sandbox:
            return await processes.spawn(command, folder, environment, **streams)
        if missing := next((path for path in self._writable if not os.path.exists(path)), None):
            raise ProofError(f"{missing} does not exist. Create it, or leave it out of {option('allow_write')}.")
        if self._has_warden:
            job = [command, folder, self._writable, self._allowances.network, self._report, os.getpid()]
            command = [sys.executable, "-ISc", _WARDEN, json.dumps(job), *map(os.path.abspath, sys.path)]
        elif os.path.exists(seatbelt.PROGRAM):
            command = seatbelt.confined(command, self._writable, self._allowances.network)
        else:
            raise _refusal(f"there is no sandbox for {sys.platform}")
        return await processes.spawn(command, folder, environment, **streams)

    def can_write(self, path: str) -> bool:
        return not self._allowances.use_sandbox or any(is_inside(os.path.realpath(path), one) for one in self._writable)

    async def end(self, process: Process) -> None:
        if not self._has_warden:
            await processes.end(process)
        elif process.returncode is None:
            # The warden also finds the processes that have left their parents.
            with suppress(ProcessLookupError):
                os.kill(process.pid, signal.SIGTERM)
            await process.wait()

    def take_hindrances(self, complaint: str = "") -> list[Hindrance]:
        """What was refused since the last call. Raises `ProofError` if a command could not be confined."""
        events = processes.take_events(self._report)
        for (reason,) in events["unconfined"]:
            raise _refusal(reason)
        network, no_sandbox = option("allow_network"), option("use_sandbox")
        served = {port for (port,) in events["served"]}
        found = [
            *(Hindrance(f"tried to write to {path}", _allowing(path)) for (path,) in events["wrote"]),
            *(
                Hindrance(f"tried to reach {address}", network)
                for (address,) in events["reached"]
                if address.rpartition(":")[2] not in served and not _NAME_SERVICES.search(address)
            ),
            *(Hindrance("tried to open a network socket", network) for _ in events["socket"]),
            *(Hindrance("tried to signal a process that it did not start", no_sandbox) for _ in events["signalled"]),
        ]
        if not found and self._allowances.use_sandbox and _DENIED.search(complaint):
            return [Hindrance("was denied something", f"{option('allow_write', 'PATH')}, {network} or {no_sandbox}")]
        return found


def _allowing(path: str) -> str:
    """A file's folder, since programs write journals and temporary files beside it."""
    if path == "/dev/ptmx":
        return f"{option('allow_write', path)} {option('allow_write', '/dev/pts')}"
    is_device = is_inside(path, "/dev") and not is_inside(path, "/dev/shm")
    return option("allow_write", shlex.quote(path if is_device else os.path.dirname(path)))


def _refusal(reason: str) -> ProofError:
    return ProofError(
        f"Broken code cannot be confined here ({reason}), so nothing was run. "
        f"On a machine that holds nothing you could lose, pass {option('use_sandbox')}."
    )
