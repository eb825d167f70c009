"""Records which lines of the project a test executes."""

from __future__ import annotations

import dis
import os
import sys
import threading
from collections import defaultdict
from types import CodeType, FrameType
from typing import Any

# After this many lines, a function counts as wholly executed and runs at full speed.
_LINE_BUDGET = 500

Lines = dict[str, list[int]]


class Tracer:
    """Keeps apart what runs while a module is imported: a test or its fixture may be the first to import one."""

    def __init__(self, copy: str) -> None:
        self._called, self._imported = _Recorder(copy), _Recorder(copy)
        self._open_imports = 0

    def start(self) -> None:
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)

    def stop(self) -> tuple[Lines, Lines]:
        """What ran outside any import, and what ran inside one."""
        sys.settrace(None)
        return self._called.lines(), self._imported.lines()

    def _on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        code = frame.f_code
        if code.co_name == "_find_and_load":
            self._open_imports += 1
            return self._until_imported
        return (self._imported if self._open_imports else self._called).follower_of(code)

    def _until_imported(self, frame: FrameType, event: str, argument: object) -> Any:
        self._open_imports -= event == "return"
        return self._until_imported


class _Recorder:
    def __init__(self, copy: str) -> None:
        self._copy = copy
        self._lines: dict[str, set[int]] = defaultdict(set)
        # By `id`, since hashing a code object is slow. The value keeps the code alive.
        self._followers: dict[int, tuple[CodeType, Any]] = {}

    def lines(self) -> Lines:
        return {os.path.normpath(path): list(lines) for path, lines in list(self._lines.items())}

    def follower_of(self, code: CodeType) -> Any:
        known = self._followers.get(id(code))
        if known is None:
            is_followed = code.co_filename.startswith(self._copy) and code.co_name != "<module>"
            known = self._followers[id(code)] = code, self._follower(code) if is_followed else None
        return known[1]

    def _follower(self, code: CodeType) -> Any:
        lines, budget = self._lines[code.co_filename], _LINE_BUDGET

        def follow(frame: FrameType, event: str, argument: object) -> Any:
            nonlocal budget
            if event == "line":
                lines.add(frame.f_lineno)
            budget -= 1
            if budget == 0:
                lines.update(line for _, line in dis.findlinestarts(code) if line)
                self._followers[id(code)] = code, None
            if budget > 0:
                return follow
            frame.f_trace_lines = False
            return None

        return follow
