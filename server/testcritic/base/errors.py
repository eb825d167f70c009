"""The errors that the user is told of."""

import os
from typing import Literal

# Where the cure lies: in the file itself, in its language having no lister, in a program, or in another file.
ProblemKind = Literal["file", "language", "tool", "other_file"]

_TOO_DEEP = "The code, or a chain of helpers, is nested more deeply than testcritic can follow. Flatten it."


class UsageError(Exception):
    """The command cannot run as it was given: exit code 2. The message names the cause and the cure."""


class Unlistable(Exception):
    """The file's tests cannot be listed. The message names the cause and the cure."""

    def __init__(self, message: str, kind: ProblemKind = "file", error_line: int | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        # Where the syntax error is, if that is the cause.
        self.error_line = error_line


def describe_failure(error: Exception) -> str:
    if isinstance(error, Unlistable):
        return str(error)
    if isinstance(error, RecursionError):
        return _TOO_DEEP
    from traceback import extract_tb

    frame = extract_tb(error.__traceback__)[-1]
    where = f"{os.path.basename(frame.filename)}:{frame.lineno}"
    return f"testcritic failed on this file ({type(error).__name__}: {error}, at {where}). Please report this bug."
