"""The source that a reader of one test needs: its hooks, and what it names, one function at a time."""

import os
from collections.abc import Iterator
from typing import Literal

from tree_sitter import Node

from testcritic.ir.frontend import Snippet
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.file_context import FileContext
from testcritic.languages.javascript.resolver import Defined
from testcritic.languages.javascript.scopes import SCOPES, Binding, Module, Scope
from testcritic.languages.javascript.suites import Declared
from testcritic.languages.javascript.syntax import text

_Role = Literal["test", "helper", "subject", "background"]
_DEFINITIONS = ("_statement", "_declaration", "_definition", "pair")
# A longer class is cut down to its header and the methods that the test's code names.
_WHOLE_CLASS_LINES = 60


class Slicer:
    def __init__(self, context: FileContext) -> None:
        self._context = context
        self._snippets: list[Snippet] = []
        self._taken: list[tuple[Module, Node]] = []
        self._pending: list[tuple[Node, Scope, _Role]] = []
        self._headers: set[Binding] = set()
        # The properties that test code names, and those that the code under test reads from `this`.
        self._named: set[str] = {"constructor"}
        self._named_inside: set[str] = set()
        # Long classes, and functions that may have methods on their prototypes.
        self._owners: dict[tuple[Module, int], tuple[Defined, _Role]] = {}

    def slice(self, test: Declared) -> list[Snippet]:
        module = test.scope.module
        self._take(test.call, module, "test")
        for hook in test.suite.all_hooks():
            self._take(_definition(hook.callback), module, "helper")
        while self._pending:
            while self._pending:
                self._read(*self._pending.pop(0))
            self._take_named_methods()
        return self._snippets

    def _take(self, node: Node, module: Module, role: _Role) -> None:
        if any(other is module and syntax.within(node, taken) for other, taken in self._taken):
            return
        self._taken.append((module, node))
        span = syntax.span(node)
        if self._add(module, span.line, module.source.whole_lines(span), role) and role != "background":
            self._pending.append((node, module.scope_at(node), role))

    def _add(self, module: Module, line: int, lines: str, role: _Role) -> bool:
        root = os.path.join(os.path.realpath(self._context.project.root), "")
        if role != "test" and not os.path.realpath(module.path).startswith(root):
            return False
        if not any((known.path, known.line, known.text) == (module.path, line, lines) for known in self._snippets):
            self._snippets.append(Snippet(module.path, line, lines, role))
        return True

    def _read(self, node: Node, scope: Scope, role: _Role) -> None:
        for use, inner in _uses(node, scope):
            if use.type == "member_expression":
                self._note_property(use, role)
            else:
                self._take_declaration(text(use), inner, role)
            target = self._context.resolver.callable(use, inner)
            if isinstance(target, Defined):
                self._take_target(target, text(use), role)

    def _note_property(self, member: Node, user: _Role) -> None:
        if user != "subject":
            self._named.add(text(syntax.field(member, "property")))
        elif syntax.field(member, "object").type == "this":
            self._named_inside.add(text(syntax.field(member, "property")))

    def _take_declaration(self, name: str, scope: Scope, user: _Role) -> None:
        binding = scope.find(name)
        if binding is None or binding.kind == "function" or (user == "subject" and _is_import(binding)):
            return
        role: _Role = "background" if user == "subject" else "helper"
        if binding.kind in ("parameter", "loop"):
            if binding not in self._headers:
                self._headers.add(binding)
                self._take_header(_definition(binding.node), binding.node, scope.module, role)
        else:
            self._take(_definition(binding.node), scope.module, role)

    def _take_header(self, statement: Node, name: Node, module: Module, role: _Role) -> None:
        """A loop that declares tests, down to the line that binds `name`: it holds or names their table."""
        if not any(other is module and syntax.within(name, taken) for other, taken in self._taken):
            source = _looped_over(statement)
            span = syntax.span(statement, source if source and source.end_byte > name.end_byte else name)
            if self._add(module, span.line, module.source.whole_lines(span), role) and source:
                self._pending.append((source, module.scope_at(source), role))

    def _take_target(self, target: Defined, name: str, user: _Role) -> None:
        module, node = target.scope.module, target.node
        is_helper = self._context.part_played(module, name) == "helper"
        role: _Role = "background" if user == "subject" else "helper" if is_helper else "subject"
        span = syntax.span(node)
        if node.type in syntax.CLASSES and span.end_line - span.line > _WHOLE_CLASS_LINES:
            if role != "background":
                self._add(module, span.line, module.source.lines[span.line - 1], role)
                self._owners[module, node.id] = target, role
        elif node.type != "object" or span.end_line - span.line <= _WHOLE_CLASS_LINES:
            self._take(node if node.type in syntax.FUNCTIONS else _definition(node), module, role)
            if node.type in syntax.FUNCTION_DECLARATIONS and role != "background":
                self._owners[module, node.id] = target, role

    def _take_named_methods(self) -> None:
        for target, role in self._owners.values():
            for name, method in _methods(target):
                if name in self._named:
                    self._take(method, target.scope.module, role)
                elif name in self._named_inside:
                    self._take(method, target.scope.module, "background")


def _is_import(binding: Binding) -> bool:
    return binding.kind == "import" or (binding.value is not None and text(binding.value).startswith("require("))


def _definition(node: Node) -> Node:
    """The statement or member that it is part of."""
    return next((outer for outer in (node, *syntax.ancestors(node)) if outer.type.endswith(_DEFINITIONS)), node)


def _looped_over(statement: Node) -> Node | None:
    if statement.type == "for_in_statement":
        return syntax.field(statement, "right")
    if statement.type == "expression_statement":
        return syntax.callee(call) if (call := syntax.children(statement)[0]).type == "call_expression" else None
    return None


def _uses(node: Node, scope: Scope) -> Iterator[tuple[Node, Scope]]:
    if node.type in SCOPES:
        scope = scope.enter(node)
    if node.type in syntax.IDENTIFIERS or node.type == "member_expression":
        yield node, scope
    if node.type != "import_statement":
        for child in node.named_children:
            yield from _uses(child, scope)


def _methods(owner: Defined) -> Iterator[tuple[str | None, Node]]:
    """Of a class, or on a function's prototype."""
    if owner.node.type in syntax.CLASSES:
        yield from ((syntax.member_name(item), item) for item in syntax.children(syntax.field(owner.node, "body")))
        return
    module = owner.scope.module
    for use in module.identifiers(text(syntax.field(owner.node, "name")), module.root, rb"\.prototype\.\w+\s*=[^=]"):
        statement = _definition(use)
        yield text(statement).partition("=")[0].strip().rpartition(".")[2], statement
