"""The source that a reader of one test needs: its helpers and fixtures, and the functions that it calls."""

import ast
from collections.abc import Collection, Iterable
from typing import Literal

from msgspec import Struct

from testcritic.ir.frontend import Snippet
from testcritic.languages.python.collection import Collected
from testcritic.languages.python.fixtures import Fixtures, requested_by
from testcritic.languages.python.lowering.inference import scope_at_end
from testcritic.languages.python.lowering.scope import Scope
from testcritic.languages.python.references import outermost_references
from testcritic.languages.python.resolve import follow, global_name, lineage, member, named
from testcritic.languages.python.symbols import (
    Class,
    Func,
    Imported,
    Instance,
    Module,
    Variable,
    imports_in,
    last_name,
    whole_span,
)

Role = Literal["test", "helper", "subject", "background"]

_HOOKS = ("setUp", "asyncSetUp", "setUpTestData", "tearDown", "setup_method", "teardown_method")
# Deeper helpers say little about the test, and a table longer than this is data.
_MOST_HELPER_LEVELS = 3
_LONGEST_TABLE = 30
_LONGEST_WHOLE_CLASS = 25


def slice_for(test: Collected, fixtures: Fixtures) -> list[Snippet]:
    function = test.function
    found = _Slice()
    found.add(function.module, function.node, "test")
    found.read(function, 0)
    receiver = Instance(test.classes[-1]) if test.classes else None
    used, _ = fixtures.used_by(function, requested_by(function))
    for helper in (*(member(receiver, name) for name in _HOOKS), *used):
        if type(helper) is Func:
            found.use(helper, 1)
    found.add_methods()
    return list(found.snippets.values())


class _Uses(Struct, frozen=True):
    symbols: list[Func | Class | Variable]
    attributes: Collection[str]


def _uses_of(function: Func) -> _Uses:
    scope = scope_at_end(function)
    attributes: dict[str, None] = {}
    for node in ast.walk(function.node):
        if type(node) is ast.Attribute:
            attributes[node.attr] = None
        elif isinstance(node, ast.Import | ast.ImportFrom):
            scope.locals.update(imports_in(function.module, node))
    references = outermost_references([*function.node.decorator_list, *function.node.body])
    return _Uses([symbol for node, _ in references for symbol in _definitions(scope, node)], attributes)


def _definitions(scope: Scope, reference: ast.expr) -> list[Func | Class | Variable]:
    """What the longest known start of a dotted name means and, for a method, its class as well."""
    local = scope.meaning(reference)
    if local is None and type(reference) is ast.Name and reference.id not in scope.locals:
        local = global_name(scope.module, reference.id)
    symbol = follow(local) if isinstance(local, Imported | Func | Class | Variable) else None
    if isinstance(symbol, Class | Variable):
        return [symbol]
    owners = _definitions(scope, reference.value) if type(reference) is ast.Attribute else []
    return [symbol, *owners] if type(symbol) is Func else owners


def _classes_returned(function: Func) -> list[Class]:
    results = [node.value for node in ast.walk(function.node) if type(node) is ast.Return]
    return _classes_made(function.module, [*results, function.node.returns])


def _classes_made(module: Module, values: Iterable[ast.expr | None]) -> list[Class]:
    names = (value.func if type(value) is ast.Call else value for value in values)
    symbols = (follow(named(module, name)) for name in names if name and last_name(name)[:1].isupper())
    return [symbol for symbol in symbols if type(symbol) is Class]


class _Slice:
    def __init__(self) -> None:
        self.snippets: dict[ast.AST, Snippet] = {}
        # The attributes that the test reads from objects of unknown type, and the classes that those may be of.
        self._attributes: Collection[str] = ()
        self._classes: dict[Class, None] = {}

    def add(self, module: Module, node: ast.stmt, role: Role, last_line: int = 0) -> bool:
        """False if it is there already, or lies outside the project, as the target of a link may."""
        if node in self.snippets or (role != "test" and not module.is_inside_project):
            return False
        span = whole_span(node)
        lines = module.source.lines[span.line - 1 : last_line or span.end_line]
        self.snippets[node] = Snippet(module.path, span.line, "\n".join(lines), role)
        return True

    def read(self, function: Func, level: int) -> None:
        uses = function.keeper.remembered(_uses_of, function)
        if level == 0:
            self._attributes = uses.attributes
        for symbol in uses.symbols:
            self.use(symbol, level + 1)

    def use(self, symbol: Func | Class | Variable, level: int) -> None:
        module = symbol.module
        if isinstance(symbol, Class):
            self._classes[symbol] = None
        elif isinstance(symbol, Variable):
            statement = symbol.statement
            if (statement.end_lineno or 0) - statement.lineno < _LONGEST_TABLE and (module.is_support or level == 1):
                self.add(module, statement, "helper" if module.is_support else "background")
                self._classes.update(dict.fromkeys(_classes_made(module, [symbol.value])))
        elif module.is_support:
            if self.add(module, symbol.node, "helper") and level < _MOST_HELPER_LEVELS:
                self.read(symbol, level)
        else:
            if level == 1:
                self.add(module, symbol.node, "subject")
            self._classes.update(dict.fromkeys(symbol.keeper.remembered(_classes_returned, symbol)))

    def add_methods(self) -> None:
        """Of each class that the test touches: its header, and the members that the test names."""
        for cls in list(self._classes):
            role: Role = "helper" if cls.module.is_support else "subject"
            names = lineage(cls).names
            wanted = [names[name] for name in (*self._attributes, "__bool__") if name in names]
            if (cls.node.end_lineno or 0) - cls.node.lineno < _LONGEST_WHOLE_CLASS:
                wanted += cls.names.values()
            if wanted:
                self.add(
                    cls.module, cls.node, role, last_line=max(whole_span(cls.node.body[0]).line - 1, cls.node.lineno)
                )
            for symbol in wanted:
                if type(symbol) is Func:
                    self.add(symbol.module, symbol.node, role if symbol.node.name in self._attributes else "background")
                elif type(symbol) is Variable:
                    self.add(symbol.module, symbol.statement, "background")
