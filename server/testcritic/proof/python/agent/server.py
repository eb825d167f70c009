"""Takes the place of a runner's test loop, and forks once for each run."""

from __future__ import annotations

import gc
import inspect
import json
import os
import select
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, NoReturn

from . import collector, imports, probes
from .events import innermost
from .looks import looks
from .probes import events, state
from .swap import Functions, spoil
from .tracing import Tracer

Request = dict[str, Any]


class Server:
    def __init__(self, copy: str, requests: IO[bytes], replies: IO[bytes]) -> None:
        self._copy, self._requests, self._replies = copy, requests, replies

    def refuse(self, problem: str) -> NoReturn:
        self._reply({"problem": problem[-2000:]})
        os._exit(0)

    def serve(self, run_test: Callable[[Request], None]) -> NoReturn:
        """Call it once the tests are collected."""
        imports.export_to_subprocesses(self._copy)
        functions = Functions(self._copy)
        gc.freeze()
        collector.resume()
        # Threads do not survive a fork, so a project that starts one on import gets a new process for each run.
        can_fork = threading.active_count() == 1
        self._reply({})
        for line in self._requests:
            request = json.loads(line)
            if can_fork and self._fork():
                continue
            try:
                self._reply({"pid": os.getpid()})
                self._run(request, run_test, functions)
            except BaseException:
                events.send("outcome", "failed", traceback.format_exc(limit=0))
            finally:
                os._exit(0)
        os._exit(0)

    def _fork(self) -> bool:
        """Returns False in the child, and True in the parent when the child has ended."""
        wakeup, waker = os.pipe()
        pid = os.fork()
        if pid == 0:
            os.setpgid(0, 0)
            os.close(wakeup)
            os.close(waker)
            return False
        previous = signal.signal(signal.SIGCHLD, lambda *_: os.write(waker, b"."))
        # The requests become readable only when testcritic has died.
        while not os.waitpid(pid, os.WNOHANG)[0] and not _wait(wakeup, self._requests.fileno()):
            pass
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
        signal.signal(signal.SIGCHLD, previous)
        os.close(wakeup)
        os.close(waker)
        self._reply({})
        return True

    def _reply(self, reply: dict[str, object]) -> None:
        self._replies.write(json.dumps(reply).encode() + b"\n")

    def _run(self, request: Request, run_test: Callable[[Request], None], functions: Functions) -> None:
        state.observing, state.lenient = request["observing"], request["lenient"]
        if state.observing:
            events.forget("variable")
        else:
            looks.stop()
        state.forced, state.forced_way = request["forced"]
        if request["replacement"]:
            functions.replace(*request["replacement"])
        if "spoiled" in request:
            spoil(self._copy, *request["spoiled"])
        tracer = Tracer(self._copy)
        if state.observing:
            tracer.start()
        run_test(request)
        if state.observing:
            called, at_import = tracer.stop()
            files = map(imports.module_file, list(sys.modules.values()))
            events.send("executed", called, at_import, [file for file in files if file.startswith(self._copy)])
        events.send("finished")


def is_in_force(function: Any, path: str, name: str, request: Request) -> bool:
    """Says so if it is not: a condition has chosen another definition of the test's name."""
    code, (first, last) = getattr(inspect.unwrap(function), "__code__", None), request["lines"]
    if (
        code is not None
        and (code.co_filename, code.co_name) == (path, name)
        and not first <= code.co_firstlineno <= last
    ):
        events.send("outcome", "skipped", "another definition of its name is the one in force here")
        return False
    return True


def report_error(error: BaseException) -> None:
    if isinstance(error, state.failure_types) and error is not state.last_failure:
        probes.report_failure(probes.UNLISTED, error)
    events.send("outcome", "failed", _describe(error))


def _wait(wakeup: int, requests: int) -> bool:
    """True if the requests are readable."""
    ready = select.select([wakeup, requests], [], [], 0.1)[0]
    if wakeup in ready:
        os.read(wakeup, 64)
    return requests in ready


def _describe(error: BaseException) -> str:
    message = traceback.format_exception_only(type(error), error)[0].partition("\n")[0][:300]
    if error.__traceback__ is None:
        return message
    last = innermost(error.__traceback__)
    return f"{message} ({os.path.basename(last.tb_frame.f_code.co_filename)}:{last.tb_lineno})"
