"""The probes that the agent puts into a test module, and what they report back."""

import ast
from collections import defaultdict
from typing import Literal

from msgspec import Struct

from testcritic.base.source import Span
from testcritic.languages.python.symbols import span_of

# Each is a function of the agent's `probes`.
Operation = Literal["step", "Watch", "around", "guard", "note", "receiver"]


class Value(Struct, frozen=True):
    """One kind of value that a probe saw."""

    kind: str
    # Of its type. For a receiver, of the file that defines it.
    name: str
    is_same_as_partner: bool


class Plan:
    """Asking twice for a probe gives the same number, so the code that plans probes can also read them."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, Operation, Span, int | str], int] = {}
        # Of the last observed run.
        self.values: dict[int, set[Value]] = {}

    def probe(self, path: str, operation: Operation, node: ast.stmt | ast.expr, argument: int | str = -1) -> int:
        return self._numbers.setdefault((path, operation, span_of(node), argument), len(self._numbers))

    def seen(self, probe: int) -> set[Value]:
        return self.values.get(probe, set())

    def by_file(self) -> dict[str, list[tuple[Operation, Span, int, int | str]]]:
        entries = defaultdict(list)
        for (path, operation, span, argument), probe in self._numbers.items():
            entries[path].append((operation, span, probe, argument))
        return entries
