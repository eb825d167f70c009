"""The agent's process: one start of the runner in the project's interpreter, and any number of runs."""

import asyncio
import os
import shutil
import site
from typing import Any

from testcritic.project.settings.naming import option
from testcritic.proof.options import ProofError, ProofOptions
from testcritic.proof.processes import Events, last_lines, read_log, take_events
from testcritic.proof.python.hosts import host_for
from testcritic.proof.python.inputs import note_events, note_pytest
from testcritic.proof.records import Hindrance, explained
from testcritic.proof.scratch import Scratch
from testcritic.proof.worker import Worker

_AGENT = "testcritic_agent"
_BOOTSTRAP = f"import sys; sys.path.insert(0, sys.argv.pop()); from {_AGENT}.start import main; main()"
# The first would turn assertions off, and the second would put bytecode outside the copy.
_UNSET = ("PYTHONOPTIMIZE", "PYTHONPYCACHEPREFIX")


def find_interpreter(options: ProofOptions, copied: str) -> str:
    """`copied` may lie above the project's root. Links are not resolved: that would lead out of an environment."""
    if options.python:
        if found := shutil.which(os.path.expanduser(options.python)):
            return os.path.abspath(found)
        cure = f"Give {option('python')} the path of the project's interpreter."
        raise ProofError(f"`{options.python}` is not a program. {cure}")
    own = (os.path.join(folder, ".venv") for folder in (options.project.root, copied))
    environments = filter(None, (os.environ.get("VIRTUAL_ENV"), *own))
    candidates = (*(os.path.join(folder, "bin", "python") for folder in environments), "python", "python3")
    if found := next(filter(None, map(shutil.which, candidates)), None):
        return os.path.abspath(found)
    raise ProofError(f"No Python was found for the project's tests. Name one with {option('python')}.")


class Session:
    def __init__(
        self, scratch: Scratch, options: ProofOptions, test_file: str, plans: object, has_only_test_cases: bool
    ) -> None:
        self._scratch, self._options = scratch, options
        self._interpreter = find_interpreter(options, scratch.root)
        self._worker = Worker(scratch)
        # Those that the project asked for in the last run, or as it was imported.
        self._variables: set[str] = set()
        self._early_hindrances: tuple[Hindrance, ...] = ()
        note_pytest(scratch.footprint, test_file)
        arguments = [
            *(test_file, "--assert=plain", "--tb=native", "-q", f"--rootdir={scratch.copy}"),
            *(f"--confcutdir={scratch.copy}", f"--basetemp={os.path.join(scratch.temporary, 'pytest')}"),
        ]
        host = host_for(test_file, scratch.copy)
        self.runner = "Django's runner" if host.is_needed else "pytest"
        root = os.path.realpath(scratch.root)
        self._job = {
            "root": root,
            "copy": scratch.copy,
            "events": scratch.events,
            "plans": plans,
            "arguments": arguments,
            "host": host,
            "has_only_test_cases": has_only_test_cases,
        }

    async def start(self) -> None:
        scratch = self._scratch
        if not os.path.exists(agent := os.path.join(scratch.folder, _AGENT)):
            shutil.copytree(os.path.join(os.path.dirname(__file__), "agent"), agent)
        # Stops pytest from taking its settings from a folder above the copy.
        with open(os.path.join(scratch.folder, "pytest.ini"), "w"):
            pass
        await self._worker.start([self._interpreter, "-c", _BOOTSTRAP, scratch.folder], self._environment())
        try:
            async with asyncio.timeout(self._options.timeout):
                reply = await self._worker.ask(self._job)
        except TimeoutError:
            cure = explained(self.take_hindrances("")) or "`testcritic prove --timeout` can allow more."
            raise ProofError(f"{self.runner} did not collect the file in time. {cure}") from None
        self._take_events()
        problem = last_lines(read_log(scratch.log)) if reply is None else last_lines(reply.get("problem", ""), 1)
        # What the project was kept from as it was imported may skip or fail any of its tests.
        self._early_hindrances = self.take_hindrances(problem)
        install = f"Install what it needs there, or name another interpreter with {option('python')}."
        cure = explained(self._early_hindrances) or install
        if reply is None:
            raise ProofError(" ".join(filter(None, (f"{self.runner} did not start:", problem, cure))))
        if "problem" in reply:
            raise ProofError(f"{self.runner} cannot collect the file with {self._interpreter}. {cure} {problem}")

    def _environment(self) -> dict[str, str]:
        # With HOME moved, these would lose packages installed with --user, and the interpreters behind shims.
        homes = {"PYTHONUSERBASE": site.getuserbase(), "PYENV_ROOT": "~/.pyenv", "ASDF_DATA_DIR": "~/.asdf"}
        kept = {name: os.path.expanduser(path) for name, path in homes.items()}
        environment = kept | self._scratch.environment() | {"PYTHONDONTWRITEBYTECODE": "1"}
        return {name: value for name, value in environment.items() if name not in _UNSET}

    async def run(self, request: dict[str, Any], seconds: float) -> tuple[Events, float | None]:
        """The events of the run, and how long it took, or None if it was cut off."""
        if not self._worker.is_running:
            await self._scratch.restore()
            await self.start()
        take_events(self._scratch.events)
        _, took = await self._worker.run(request, seconds)
        return self._take_events(), took

    def take_hindrances(self, complaint: str) -> tuple[Hindrance, ...]:
        found = self._scratch.take_hindrances(self._variables, complaint)
        return tuple(dict.fromkeys((*found, *self._early_hindrances)))

    def _take_events(self) -> Events:
        events = take_events(self._scratch.events)
        note_events(self._scratch.footprint, events)
        self._variables = {name for (name,) in events["variable"]}
        return events

    async def close(self) -> None:
        await self._worker.close()
