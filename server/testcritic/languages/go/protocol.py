"""What is sent to the reader and what it answers, each as one line of JSON. tool/main.go is the other side."""

from typing import Literal

from msgspec import Struct

from testcritic.base.source import Span
from testcritic.ir.form import Function
from testcritic.ir.frontend import ListedTest, Unread
from testcritic.ir.library import Library


class Document(Struct, frozen=True):
    path: str
    text: str
    # Glob patterns for the names of functions that the user declares to be checks.
    checks: tuple[str, ...]


class Request(Struct, omit_defaults=True):
    # Only in a process's first request.
    libraries: list[Library] = []
    refresh: bool = False
    # Left out while the reader still holds it.
    open: Document | None = None
    # The ids of tests.
    lower: list[str] = []
    slice: list[str] = []


class Repair(Struct):
    at: Span
    title: str
    # What replaces the statement at `at`.
    text: str
    safe: bool


class Excerpt(Struct):
    path: str
    line: int
    text: str


class Reply(Struct):
    problem: str = ""
    tests: list[ListedTest] = []
    unread: list[Unread] = []
    lowered: dict[str, Function] = {}
    helpers: dict[str, Function] = {}
    repairs: list[Repair] = []
    # For each test, roles and indices into `snippets`.
    slices: dict[str, list[tuple[Literal["test", "helper", "subject", "background"], int]]] = {}
    snippets: list[Excerpt] = []
    # Paths that were read, or looked for.
    read: list[str] = []
