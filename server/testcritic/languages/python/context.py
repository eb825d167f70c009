"""The source that a reader of one test needs: its helpers and fixtures, and the functions that it calls."""

import ast
import os
from typing import Literal

from testcritic.languages.base import Snippet
from testcritic.languages.python.collection import Collected
from testcritic.languages.python.fixtures import Fixtures, requested_by
from testcritic.languages.python.lowering.inference import scope_at_end
from testcritic.languages.python.references import outermost_references
from testcritic.languages.python.resolve import follow, global_name, lineage, member, named
from testcritic.languages.python.symbols import (
    Class,
    Func,
    Imported,
    Instance,
    Module,
    Symbol,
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
    found = _Slice(function.module.workspace.root)
    found.add(function.module, function.node, "test")
    found.read(function, 0)
    receiver = Instance(test.classes[-1]) if test.classes else None
    used, _ = fixtures.used_by(function, requested_by(function))
    for helper in (*(member(receiver, name) for name in _HOOKS), *used):
        if type(helper) is Func:
            found.use(helper, 1)
    found.add_methods()
    return list(found.snippets.values())


class _Slice:
    def __init__(self, root: str) -> None:
        self._root = os.path.join(os.path.realpath(root), "")
        self.snippets: dict[ast.AST, Snippet] = {}
        # The attributes that the test reads from objects of unknown type, and the classes that those may be of.
        self._attributes: dict[str, None] = {}
        self._classes: dict[Class, None] = {}

    def add(self, module: Module, node: ast.stmt, role: Role, last_line: int = 0) -> bool:
        """False if it is there already, or lies outside the project, as the target of a link may."""
        if node in self.snippets or (role != "test" and not os.path.realpath(module.path).startswith(self._root)):
            return False
        span = whole_span(node)
        lines = module.source.lines[span.line - 1 : last_line or span.end_line]
        self.snippets[node] = Snippet(module.path, span.line, "\n".join(lines), role)
        return True

    def read(self, function: Func, level: int) -> None:
        scope = scope_at_end(function)
        for node in ast.walk(function.node):
            if isinstance(node, ast.Import | ast.ImportFrom):
                scope.locals.update(imports_in(function.module, node))
            elif level == 0 and type(node) is ast.Attribute:
                self._attributes[node.attr] = None
        for reference, _ in outermost_references([*function.node.decorator_list, *function.node.body]):
            while True:
                local = scope.meaning(reference)
                if local is None and type(reference) is ast.Name and reference.id not in scope.locals:
                    local = global_name(function.module, reference.id)
                symbol = follow(local) if isinstance(local, Imported | Func | Class | Variable) else None
                if isinstance(symbol, Func | Class | Variable):
                    self.use(symbol, level + 1)
                    if type(symbol) is not Func or type(reference) is not ast.Attribute:
                        break
                if type(reference) is not ast.Attribute:
                    break
                reference = reference.value

    def use(self, symbol: Func | Class | Variable, level: int) -> None:
        module = symbol.module
        if isinstance(symbol, Class):
            self._classes[symbol] = None
        elif isinstance(symbol, Variable):
            statement = symbol.statement
            if (statement.end_lineno or 0) - statement.lineno < _LONGEST_TABLE and (module.is_support or level == 1):
                self.add(module, statement, "helper" if module.is_support else "background")
                self._note_class(module, symbol.value)
        elif module.is_support:
            if self.add(module, symbol.node, "helper") and level < _MOST_HELPER_LEVELS:
                self.read(symbol, level)
        else:
            if level == 1:
                self.add(module, symbol.node, "subject")
            for node in ast.walk(symbol.node):
                if type(node) is ast.Return:
                    self._note_class(module, node.value)
            self._note_class(module, symbol.node.returns)

    def _note_class(self, module: Module, value: ast.expr | None) -> None:
        made = value.func if type(value) is ast.Call else value
        symbol: Symbol | None = follow(named(module, made)) if made and last_name(made)[:1].isupper() else None
        if type(symbol) is Class:
            self._classes[symbol] = None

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
