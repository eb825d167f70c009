"""Puts the probes of a plan into a test module. Line numbers stay as they are."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from .probes import NAME

# With the function that each calls.
_BEFORE_STATEMENT = {"block": "step", "statement": "step", "callers": "callers"}
_BEFORE_EXPRESSION = ("operand", "element")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_COMPREHENSIONS = (ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp)


def instrument(tree: ast.Module, plan: list[dict[str, Any]]) -> ast.Module:
    """Each entry of the plan is a `Probe` of testcritic's own `plan`."""
    _Instrumenter(plan).visit(tree)
    return tree


def instrument_unseen(
    tree: ast.Module, plan: list[dict[str, Any]], rewrite: Callable[[ast.Module], None] | None
) -> ast.Module:
    """For a test that runs in its user's own command. `rewrite` is what pytest does to its assertions."""
    instrumenter = _UnseenInstrumenter(plan, is_rewritten=rewrite is not None)
    instrumenter.visit(tree)
    if rewrite:
        rewrite(tree)
    nodes = list(ast.walk(tree)) if instrumenter.conditions else []
    given = {
        (_place(node), getattr(node.targets[0], "id", "")): node.value for node in nodes if type(node) is ast.Assign
    }
    for node in nodes:
        # An assertion has become `if not CONDITION: …; raise`, whose message is now free of the probe.
        if isinstance(node, ast.If) and isinstance(node.test, ast.UnaryOp) and _raises(node.body):
            on_condition, on_callee = instrumenter.conditions.get(_place(node), ([], []))
            # The result of a call is first put in a variable.
            if isinstance(call := given.get((_place(node), getattr(node.test.operand, "id", "?"))), ast.Call):
                call.func = _expression_in(node, call.func, on_callee)
            node.test.operand = _expression_in(node, node.test.operand, on_condition)
    return tree


def _expression_in(statement: ast.stmt, node: ast.expr, entries: list[Any]) -> ast.expr:
    return ast.fix_missing_locations(_expression(ast.copy_location(node, statement), entries)) if entries else node


def _place(statement: ast.stmt) -> tuple[int, int]:
    return statement.lineno, statement.col_offset


def _first_line(node: ast.stmt | ast.expr) -> int:
    """A definition starts at its first decorator."""
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))


def _raises(block: list[ast.stmt]) -> bool:
    return isinstance(block[-1], ast.Raise)


class _Instrumenter(ast.NodeTransformer):
    def __init__(self, plan: list[dict[str, Any]]) -> None:
        self._entries = defaultdict(list)
        for probe in plan:
            key = (probe["operation"] in (*_BEFORE_STATEMENT, "Watch", "raised"), *probe["span"])
            self._entries[key].append((probe["operation"], probe["number"], probe["argument"]))
        self._lines = {probe["span"][0] for probe in plan}

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, _FUNCTIONS) and self._lines.isdisjoint(
            range(_first_line(node), (node.end_lineno or 0) + 1)
        ):
            return node
        self.generic_visit(node)
        if not isinstance(node, (ast.stmt, ast.expr)) or isinstance(node, (ast.Starred, ast.Slice)):
            return node
        entries = self._take(node)
        if not entries:
            return node
        if isinstance(node, ast.expr):
            return ast.fix_missing_locations(_expression(node, entries))
        return [ast.fix_missing_locations(one) for one in _statement(node, entries)]

    def _take(self, node: ast.stmt | ast.expr) -> list[Any]:
        key = (isinstance(node, ast.stmt), _first_line(node), node.col_offset, node.end_lineno, node.end_col_offset)
        return self._entries.pop(key, [])


class _UnseenInstrumenter(_Instrumenter):
    """Keeps out of pytest's failure messages, and lets a closure be sent to a process that has no agent."""

    def __init__(self, plan: list[dict[str, Any]], is_rewritten: bool) -> None:
        super().__init__(plan)
        self._is_rewritten, self._depth = is_rewritten, 0
        # By the position of an assertion: the entries for its condition, and for the function that gives that.
        self.conditions: dict[tuple[int, int], tuple[list[Any], list[Any]]] = {}

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.Assert) and self._is_rewritten:
            on_callee = self._take(node.test.func) if isinstance(node.test, ast.Call) else []
            self.conditions[_place(node)] = self._take(node.test), on_callee
            self._drop_values(node.test)
        is_function = isinstance(node, _FUNCTIONS)
        self._depth += is_function
        visited = super().visit(node)
        self._depth -= is_function
        return (
            [*map(_if_agent, visited[:-1]), visited[-1]] if isinstance(visited, list) and self._depth > 1 else visited
        )

    def _take(self, node: ast.stmt | ast.expr) -> list[Any]:
        is_kept = self._depth < 2 or isinstance(node, ast.stmt)
        return [entry for entry in super()._take(node) if is_kept or entry[0] == "operand"]

    def _drop_values(self, node: ast.AST) -> None:
        if not isinstance(node, _COMPREHENSIONS):
            if isinstance(node, ast.expr):
                key = (False, node.lineno, node.col_offset, node.end_lineno, node.end_col_offset)
                self._entries[key] = [entry for entry in self._entries[key] if entry[0] == "operand"]
            for child in ast.iter_child_nodes(node):
                self._drop_values(child)


def _if_agent(step: ast.stmt) -> ast.stmt:
    handler = ast.ExceptHandler(ast.Name("NameError", ast.Load()), None, [ast.Pass()])
    return ast.fix_missing_locations(ast.copy_location(ast.Try([step], [handler], [], []), step))


class _Keeper(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, (ast.Lambda, *_COMPREHENSIONS)):
            return node
        self.generic_visit(node)
        return _passed_through(_call("keep"), node) if isinstance(node, ast.Call) else node


def _statement(node: ast.stmt, entries: list[Any]) -> list[ast.stmt]:
    before: list[ast.stmt] = []
    if isinstance(node, ast.Assert) and any(entry[0] == "Watch" for entry in entries):
        node.test = _Keeper().visit(node.test)
    for operation, probe, argument in entries:
        if operation in _BEFORE_STATEMENT:
            before.append(ast.copy_location(ast.Expr(_call(_BEFORE_STATEMENT[operation], probe)), node))
        else:
            node = ast.copy_location(ast.With([ast.withitem(_call(operation.title(), probe, argument))], [node]), node)
    return [*before, node]


def _expression(node: ast.expr, entries: list[Any]) -> ast.expr:
    written = node
    for operation, probe, argument in entries:
        if operation in _BEFORE_EXPRESSION:
            node = ast.copy_location(ast.BoolOp(ast.Or(), [_call("step", probe), node]), node)
        elif operation != "receiver" and isinstance(getattr(written, "ctx", ast.Load()), ast.Load):
            node = _passed_through(_call(operation, probe, argument), node)
        elif operation == "receiver" and isinstance(written, ast.Attribute):
            written.value = _passed_through(_call(operation, probe, written.attr), written.value)
    return node


def _passed_through(call: ast.Call, node: ast.expr) -> ast.expr:
    call.args.append(node)
    return ast.copy_location(call, node)


def _call(function: str, *constants: Any) -> ast.Call:
    callee = ast.Attribute(ast.Name(NAME, ast.Load()), function, ast.Load())
    return ast.Call(callee, [ast.Constant(constant) for constant in constants], [])
