"""Keeps the reader running, and starts it again when it dies or hangs."""

import os
import subprocess
import tempfile
import threading
from contextlib import suppress

import msgspec

from testcritic.base.errors import Unlistable
from testcritic.ir.library import libraries_in
from testcritic.languages.go.protocol import Document, Reply, Request
from testcritic.languages.go.symbols import SYMBOLS
from testcritic.languages.go.toolchain import ToolchainError, build_tool, find_toolchain
from testcritic.languages.roles import JOINED_ORDINARY_NAME, JOINED_TEST_NAME

# A first answer about a large module takes a few seconds.
ANSWER_SECONDS = 60.0

SOURCE = os.path.join(os.path.dirname(__file__), "tool")
_REPLY = msgspec.json.Decoder(Reply)


class _Stopped(Exception):
    """The reader gave no answer. The message says how."""


class _Process:
    def __init__(self, program: str) -> None:
        self.owner = os.getpid()
        self.document: Document | None = None
        self.has_answered = False
        self._complaints = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the process
        self._child = subprocess.Popen(
            [program, find_toolchain().root],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._complaints,
            # A folder that a process works in cannot be deleted on Windows.
            cwd=SOURCE,
            # Generic aliases need this from Go 1.23 to 1.26, where the reader's go.mod would turn it off.
            env={**os.environ, "GODEBUG": "gotypesalias=1"},
        )

    def exchange(self, request: Request, text: bytes) -> Reply:
        assert self._child.stdin and self._child.stdout
        watchdog = threading.Timer(ANSWER_SECONDS, self._child.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            with suppress(OSError):
                self._child.stdin.write(msgspec.json.encode(request) + b"\n" + text)
                self._child.stdin.flush()
            line = self._child.stdout.readline()
        finally:
            watchdog.cancel()
            watchdog.join()
        if not line.endswith(b"\n"):
            self._complaints.seek(0)
            complaint = self._complaints.readline(200).decode(errors="replace").strip()
            raise _Stopped(complaint or f"it was killed, or gave no answer in {ANSWER_SECONDS:g} seconds")
        self.has_answered = True
        return _REPLY.decode(line)

    def end(self) -> None:
        self._child.kill()
        with suppress(OSError), self._child, self._complaints:
            pass


class Reader:
    def __init__(self) -> None:
        self._process: _Process | None = None
        self._is_stale = False
        self._may_be_damaged = False
        self._was_rebuilt = False

    def ask(self, document: Document, request: Request) -> Reply:
        """Raises `Unlistable`."""
        try:
            try:
                reply = self._attempt(document, request, afresh=False)
            except (_Stopped, OSError):
                # A program that has never answered may have been damaged on disk.
                afresh = self._may_be_damaged and not self._was_rebuilt
                self._was_rebuilt |= afresh
                reply = self._attempt(document, request, afresh)
        except ToolchainError as error:
            raise Unlistable(str(error), "tool") from None
        except (_Stopped, OSError) as error:
            problem = f"The Go reader stopped twice on this file ({error}). Please report this bug."
            raise Unlistable(problem, "tool") from None
        if reply.problem:
            raise Unlistable(reply.problem, error_line=reply.error_line)
        return reply

    def _attempt(self, document: Document, request: Request, afresh: bool) -> Reply:
        self._may_be_damaged = True
        # A forked worker must not talk on its parent's pipes.
        if self._process is None or self._process.owner != os.getpid():
            self._process = _Process(build_tool(SOURCE, "reader", afresh=afresh))
        process = self._process
        self._may_be_damaged = not process.has_answered
        if not process.has_answered:
            request.libraries = libraries_in(f"{__package__}.libraries")
            request.names = {"test": JOINED_TEST_NAME, "ordinary": JOINED_ORDINARY_NAME}
            request.symbols = SYMBOLS
        request.refresh = self._is_stale
        text = b""
        if process.document is not document or self._is_stale:
            text = document.text.encode()
            request.open, request.checks, request.text_size = document.path, document.checks, len(text)
        try:
            reply = process.exchange(request, text)
        except BaseException:
            # An answer that is left half read would be taken for the next one.
            self.close()
            raise
        process.document, self._is_stale = document, False
        return reply

    def refresh(self) -> None:
        self._is_stale = True

    def close(self) -> None:
        process, self._process = self._process, None
        if process is not None and process.owner == os.getpid():
            process.end()
