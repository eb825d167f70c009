"""What is sent to the reader and what it answers, each as one line of JSON. tool/main.go is the other side."""

from functools import reduce
from typing import Any

from msgspec import Raw, Struct

from testcritic.base.source import Span
from testcritic.ir.definitions import DefinitionKind
from testcritic.ir.form import Form, Function, Uncollected
from testcritic.ir.frontend import ListedTest, Unread
from testcritic.ir.full_form import Expression, FullForm
from testcritic.ir.library import Library
from testcritic.ir.sections import Section
from testcritic.languages.go.symbols import KnownSymbols


class Document(Struct, frozen=True):
    path: str
    text: str
    # Glob patterns for the names of functions that the user declares to be checks.
    checks: tuple[str, ...]


class Request(Struct, omit_defaults=True):
    # Only in a process's first request.
    libraries: list[Library] = []
    symbols: KnownSymbols | None = None
    # Likewise: the patterns of languages/roles.py for a package's name.
    names: dict[str, str] = {}
    refresh: bool = False
    # A document's path, its checks, and the size of its text, which follows the line. Left out while it is still open.
    open: str = ""
    checks: tuple[str, ...] = ()
    text_size: int = 0
    sections: bool = False
    # The ids of tests.
    lower: list[str] = []
    define: list[str] = []
    # The id of a test.
    in_full: str = ""
    # A folder whose module is asked for.
    module_of: str = ""
    # An `Instrumentation` of proof/go/protocol.py.
    instrument: Struct | None = None


class Repair(Struct):
    at: Span
    title: str
    # What replaces the statement at `at`.
    text: str
    safe: bool


class Declaration(Struct):
    """A `Definition`, with its references as indices into `Reply.definitions`."""

    path: str
    line: int
    text: str
    kind: DefinitionKind
    is_test_code: bool
    references: list[int] = []
    alternatives: list[list[int]] = []
    methods: list[int] = []


class FullTest(Struct):
    """A `FullForm`. It names a node by the way to it from the function, as indices into arrays of the JSON."""

    function: Function
    extent: Span
    declarations: dict[str, list[str]]
    recovers: bool
    expressions: list[tuple[list[int], Expression]] = []
    statements: list[tuple[list[int], Span]] = []

    def assembled(self) -> FullForm:
        full = FullForm(self.function, self.extent)
        full.declarations, full.recovers = self.declarations, self.recovers
        for way, expression in self.expressions:
            full.add_expression(reduce(_element, way, self.function), expression)
        for way, span in self.statements:
            full.add_statement(reduce(_element, way, self.function), span)
        return full


def _element(array: Any, index: int) -> Any:
    if isinstance(array, list):
        return array[index]
    # A node's array starts with the name of its class.
    return getattr(array, array.__struct_fields__[index - isinstance(array, Form)])


class NamedFolder(Struct):
    """A folder that a `replace` or a `use` names, between two byte offsets of a go.mod or go.work."""

    manifest: str
    start: int
    end: int
    folder: str


class Module(Struct):
    folder: str
    # Empty where there is no go.mod, or it names no module.
    path: str
    # Its go.work, if it has one.
    work: str
    has_generics: bool
    named_folders: list[NamedFolder]


class Reply(Struct):
    problem: str = ""
    error_line: int | None = None
    tests: list[ListedTest] = []
    unread: list[Unread] = []
    uncollected: list[Uncollected] = []
    sections: list[Section] = []
    lowered: dict[str, Function] = {}
    in_full: FullTest | None = None
    helpers: dict[str, Function] = {}
    repairs: list[Repair] = []
    # For each test, the indices of its definition and of its hooks.
    starts: dict[str, list[int]] = {}
    definitions: list[Declaration] = []
    # Paths that were read, or looked for.
    read: list[str] = []
    module: Module | None = None
    # An `Instrumented` of proof/go/protocol.py.
    instrumented: Raw = Raw()
