"""The probes that a runner puts into test files, and the values that they report."""

from collections import defaultdict

from msgspec import Struct

from testcritic.base.source import Span


class SeenValue(Struct, frozen=True):
    """One kind of value that a probe saw."""

    kind: str
    # Of its type. For a receiver, of the file that defines it.
    name: str
    is_same_as_partner: bool


class Probe(Struct, frozen=True):
    # The runner's own name for what is put there.
    operation: str
    span: Span
    number: int
    argument: int | str


class Plan:
    """Asking twice for a probe gives the same number, so the code that plans probes can also read them."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, str, Span, int | str], int] = {}
        # Of the last observed run.
        self.values: dict[int, set[SeenValue]] = {}

    def number(self, path: str, operation: str, span: Span, argument: int | str) -> int:
        return self._numbers.setdefault((path, operation, span, argument), len(self._numbers))

    def by_file(self) -> dict[str, list[Probe]]:
        probes = defaultdict(list)
        for (path, operation, span, argument), number in self._numbers.items():
            probes[path].append(Probe(operation, span, number, argument))
        return probes


class FilePlan:
    """The part of a plan that lies in one file."""

    def __init__(self, plan: Plan, path: str) -> None:
        self._plan, self._path = plan, path

    def at(self, place: str, span: Span, argument: int | str = -1) -> int:
        return self._plan.number(self._path, place, span, argument)

    def seen(self, operation: str, span: Span | None, argument: int = -1) -> set[SeenValue]:
        return self._plan.values.get(self.at(operation, span, argument), set()) if span else set()

    def container_at(self, span: Span) -> str:
        return ""
