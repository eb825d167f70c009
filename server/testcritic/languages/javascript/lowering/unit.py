"""The state of lowering one test or helper, which every part of the lowering shares."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property

from tree_sitter import Node

from testcritic.analysis import form
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.resolver import Defined, Target
from testcritic.languages.javascript.scopes import Binding
from testcritic.languages.javascript.suites import Declared
from testcritic.languages.javascript.surroundings import Surroundings
from testcritic.languages.javascript.waiting import Lifetime


class Unit(ABC):
    def __init__(self, surroundings: Surroundings, function: Defined, test: Declared | None) -> None:
        self.surroundings = surroundings
        self.function = function.node
        self.scope = function.scope
        self.module = function.scope.module
        # None for a helper, whose caller may wait for whatever it starts.
        self.test = test
        # How many checks, and how many calls that may hold one, have been lowered so far.
        self.checks = 0
        self.helper_calls = 0
        # How many branches, handlers and callbacks lie around this point, each of which may never run.
        self.optional_depth = 0
        # The places that can make the test time out or miscount, such as a `done()` in a listener.
        self.signals: list[Node] = []
        # Each call of `done` or `resolve` that passes no error.
        self.finishes: list[Node] = []
        # Weak reasons to think that the function checks something.
        self.last_resorts: list[form.Node] = []
        # Functions that may be helpers or code under test. They only count where no check is written.
        self.maybe_helpers: list[form.Node] = []
        # The outer variables that it reads and that cannot change while it runs, in order.
        self.outer_names: dict[str, None] = {}
        # The variables of handlers that would catch the test's own "should have thrown".
        self.own_errors: set[str] = set()
        # Methods and imports that the test has stubbed, as they are written.
        self.stubbed: set[str] = set()

    @abstractmethod
    def value(self, node: Node) -> form.Node: ...

    @abstractmethod
    def effect(self, node: Node) -> form.Node:
        """An expression whose value is dropped."""

    @abstractmethod
    def closure(self, function: Node) -> form.Function: ...

    @abstractmethod
    def inlined(self, function: Node, awaited: bool = False) -> list[form.Node]:
        """The statements that calling a function literal here runs, with its parameters left unknown."""

    @property
    def possible_checks(self) -> int:
        return self.checks + self.helper_calls

    @property
    def is_typescript(self) -> bool:
        return self.module.path.endswith(("ts", "tsx"))

    def values(self, nodes: Iterable[Node]) -> list[form.Node]:
        return [self.value(node) for node in nodes]

    def resolve(self, node: Node) -> Target:
        return self.surroundings.resolver.callable(node, self.scope)

    def is_local(self, binding: Binding) -> bool:
        return syntax.within(binding.scope.node, self.function) and binding.scope.parent is not None

    @cached_property
    def lifetime(self) -> Lifetime | None:
        return Lifetime(self.function, self.module, self.test) if self.test else None

    @contextmanager
    def optional(self) -> Iterator[None]:
        self.optional_depth += 1
        yield
        self.optional_depth -= 1

    @contextmanager
    def inside(self, node: Node) -> Iterator[None]:
        outer = self.scope
        self.scope = outer.enter(node)
        yield
        self.scope = outer

    def check(
        self, node: Node, holds: form.Node, throws: str = form.ASSERTION_ERROR, message: form.Node | None = None
    ) -> form.Check:
        self.checks += 1
        if self.optional_depth and self.lifetime and self.lifetime.counts_checks:
            # The count fails if it does not run, so even `expect(true).toBe(true)` does work here.
            holds = form.Other([holds])
        return form.Check(syntax.span(node), holds, throws, throws != form.RECORDED, message)

    def opaque_check(self, node: Node, parts: list[form.Node], throws: str = form.ASSERTION_ERROR) -> form.Check:
        return self.check(node, form.Other(parts), throws)

    def misuse(self, node: Node, rule: str, details: list[str], parts: list[form.Node]) -> form.Misuse:
        self.checks += 1
        return form.Misuse(syntax.span(node), rule, details, parts)

    def check_unless_other(self, node: Node) -> None:
        """Counts as a check in a function that has no other."""
        self.last_resorts.append(form.Check(syntax.span(node), form.Other(), form.RECORDED))

    def suspect(self, node: Node, what: str) -> None:
        self.last_resorts.append(form.Unknown(syntax.span(node), what))
