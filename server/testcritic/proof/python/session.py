"""The agent's process: one start of pytest in the project's interpreter, and any number of runs."""

import asyncio
import os
import shutil
import site
import time
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from threading import Event
from typing import Any

import msgspec

from testcritic.proof.mirror import Mirror
from testcritic.proof.options import ProofError, ProofOptions
from testcritic.proof.processes import Events, end, kill_group, last_lines, read_log, spawn, take_events
from testcritic.proof.scratch import Scratch

_AGENT = "testcritic_agent"
_BOOTSTRAP = f"import sys; sys.path.insert(0, sys.argv.pop()); from {_AGENT}.start import main; main()"
# The first would turn assertions off, and the second would put bytecode outside the copy.
_UNSET = ("PYTHONOPTIMIZE", "PYTHONPYCACHEPREFIX")


def find_interpreter(options: ProofOptions) -> str:
    """Links are not resolved, since that would lead out of a virtual environment."""
    if options.python:
        if found := shutil.which(os.path.expanduser(options.python)):
            return os.path.abspath(found)
        raise ProofError(f"`{options.python}` is not a program. Give --python the path of the project's interpreter.")
    environments = filter(None, (os.environ.get("VIRTUAL_ENV"), os.path.join(options.root, ".venv")))
    candidates = (*(os.path.join(folder, "bin", "python") for folder in environments), "python", "python3")
    if found := next(filter(None, map(shutil.which, candidates)), None):
        return os.path.abspath(found)
    raise ProofError("No Python was found for the project's tests. Name one with --python.")


class Session:
    def __init__(self, scratch: Scratch, options: ProofOptions, test_file: str, plans: object) -> None:
        self._scratch, self._options = scratch, options
        self._interpreter = find_interpreter(options)
        self._events = os.path.join(scratch.folder, "events")
        self._log = os.path.join(scratch.folder, "log")
        self._process: Process | None = None
        arguments = [
            *(test_file, "--assert=plain", "--tb=native", "-q", f"--rootdir={scratch.copy}"),
            *(f"--confcutdir={scratch.copy}", f"--basetemp={os.path.join(scratch.temporary, 'pytest')}"),
        ]
        root = os.path.realpath(scratch.root)
        self._job = {"root": root, "copy": scratch.copy, "events": self._events, "plans": plans, "arguments": arguments}

    async def start(self) -> None:
        scratch = self._scratch
        Mirror(
            os.path.join(os.path.dirname(__file__), "agent"), os.path.join(scratch.folder, _AGENT), (), Event()
        ).update()
        # Stops pytest from taking its settings from a folder above the copy.
        with open(os.path.join(scratch.folder, "pytest.ini"), "w"):
            pass
        with open(self._log, "wb") as log:
            command = [self._interpreter, "-c", _BOOTSTRAP, scratch.folder]
            self._process = await spawn(command, scratch.copy, self._environment(), stdin=PIPE, stdout=PIPE, stderr=log)
        try:
            async with asyncio.timeout(self._options.timeout):
                reply = await self._ask(self._job)
        except TimeoutError:
            raise ProofError("pytest did not collect the file in time. Allow more with --timeout.") from None
        if reply is None:
            raise ProofError(f"pytest did not start: {last_lines(read_log(self._log))}")
        if "problem" in reply:
            raise ProofError(
                f"pytest cannot collect the file with {self._interpreter}. Install what it needs there, or name "
                f"another interpreter with --python. {last_lines(reply['problem'], 1)}"
            )

    def _environment(self) -> dict[str, str]:
        # With HOME moved, these would lose packages installed with --user, and the interpreters behind shims.
        homes = {"PYTHONUSERBASE": site.getuserbase(), "PYENV_ROOT": "~/.pyenv", "ASDF_DATA_DIR": "~/.asdf"}
        kept = {name: os.path.expanduser(path) for name, path in homes.items()}
        environment = kept | self._scratch.environment() | {"PYTHONDONTWRITEBYTECODE": "1"}
        return {name: value for name, value in environment.items() if name not in _UNSET}

    async def run(self, request: dict[str, Any], seconds: float) -> tuple[Events, float | None]:
        """The events of the run, and how long it took, or None if it was cut off."""
        if self._process is None:
            await self._scratch.restore()
            await self.start()
        take_events(self._events)
        started = time.monotonic()
        child = await self._ask(request)
        if child is None:
            raise ProofError(f"pytest ended unexpectedly. Try again. {last_lines(read_log(self._log))}")
        took: float | None = None
        try:
            async with asyncio.timeout(seconds):
                has_survived = await self._receive() is not None
            took = time.monotonic() - started
        except TimeoutError:
            kill_group(child["pid"])
            has_survived = await self._receive() is not None
        if not has_survived:
            kill_group(child["pid"], is_running=False)
            await self.close()
        return take_events(self._events), took

    async def close(self) -> None:
        process, self._process = self._process, None
        if process:
            await end(process)

    async def _ask(self, message: object) -> Any:
        assert self._process and self._process.stdin
        with suppress(ConnectionError):
            self._process.stdin.write(msgspec.json.encode(message) + b"\n")
            await self._process.stdin.drain()
        return await self._receive()

    async def _receive(self) -> Any:
        """None when the agent has ended."""
        assert self._process and self._process.stdout
        line = await self._process.stdout.readline()
        return msgspec.json.decode(line) if line else None
