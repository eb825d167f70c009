"""A confined process that takes requests as lines of JSON, and runs each in a child that it names."""

import asyncio
import time
from asyncio.subprocess import PIPE, Process
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from testcritic.proof.options import ProofError
from testcritic.proof.processes import kill_group, last_lines, read_log
from testcritic.proof.scratch import Scratch


class Worker:
    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        self._process: Process | None = None

    @property
    def is_running(self) -> bool:
        return self._process is not None

    async def start(self, command: Sequence[str], environment: Mapping[str, str]) -> None:
        scratch = self._scratch
        with open(scratch.log, "wb") as log:
            self._process = await scratch.sandbox.spawn(
                command, scratch.copy, environment, stdin=PIPE, stdout=PIPE, stderr=log
            )

    async def run(self, request: object, seconds: float) -> tuple[dict[str, Any], float | None]:
        """The last reply, and how long the run took, or None if it was cut off. A worker that dies in it is closed."""
        child = await self.ask(request)
        started = time.monotonic()
        if child is None:
            self._scratch.sandbox.take_hindrances()
            raise ProofError(
                f"The test runner ended unexpectedly. Try again. {last_lines(read_log(self._scratch.log))}"
            )
        took: float | None = None
        try:
            async with asyncio.timeout(seconds):
                reply = await self._receive()
            took = time.monotonic() - started
        except TimeoutError:
            kill_group(child["pid"])
            reply = await self._receive()
        if reply is None:
            kill_group(child["pid"], is_running=False)
            await self.close()
        return reply or {}, took

    async def close(self) -> None:
        process, self._process = self._process, None
        if process:
            await self._scratch.sandbox.end(process)

    async def ask(self, message: object) -> Any:
        assert self._process and self._process.stdin
        with suppress(ConnectionError):
            self._process.stdin.write(msgspec.json.encode(message) + b"\n")
            await self._process.stdin.drain()
        return await self._receive()

    async def _receive(self) -> Any:
        """None when the worker has ended."""
        assert self._process and self._process.stdout
        line = await self._process.stdout.readline()
        return msgspec.json.decode(line) if line else None
