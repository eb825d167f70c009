"""Puts the probes of a plan into a test module. Line numbers stay as they are."""

from __future__ import annotations

import ast
from collections import defaultdict
from typing import Any

from .probes import NAME


def instrument(tree: ast.Module, plan: list[dict[str, Any]]) -> ast.Module:
    """Each entry of the plan is a `Probe` of testcritic's own `plan`."""
    _Instrumenter(plan).visit(tree)
    return ast.fix_missing_locations(tree)


class _Instrumenter(ast.NodeTransformer):
    def __init__(self, plan: list[dict[str, Any]]) -> None:
        self._entries = defaultdict(list)
        for probe in plan:
            key = (probe["operation"] in ("step", "Watch"), *probe["span"])
            self._entries[key].append((probe["operation"], probe["number"], probe["argument"]))

    def visit(self, node: ast.AST) -> Any:
        self.generic_visit(node)
        if not isinstance(node, (ast.stmt, ast.expr)) or isinstance(node, (ast.Starred, ast.Slice)):
            return node
        # A definition starts at its first decorator.
        line = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        key = (isinstance(node, ast.stmt), line, node.col_offset, node.end_lineno, node.end_col_offset)
        entries = self._entries.pop(key, [])
        return _statement(node, entries) if isinstance(node, ast.stmt) else _expression(node, entries)


class _Keeper(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, (ast.Lambda, ast.GeneratorExp, ast.ListComp, ast.SetComp, ast.DictComp)):
            return node
        self.generic_visit(node)
        return _passed_through(_call("keep"), node) if isinstance(node, ast.Call) else node


def _statement(node: ast.stmt, entries: list[Any]) -> list[ast.stmt]:
    before: list[ast.stmt] = []
    if entries and isinstance(node, ast.Assert):
        node.test = _Keeper().visit(node.test)
    for operation, probe, argument in entries:
        if operation == "step":
            before.append(ast.copy_location(ast.Expr(_call("step", probe)), node))
        else:
            node = ast.copy_location(ast.With([ast.withitem(_call(operation, probe, argument))], [node]), node)
    return [*before, node]


def _expression(node: ast.expr, entries: list[Any]) -> ast.expr:
    written = node
    for operation, probe, argument in entries:
        if operation == "operand":
            node = ast.copy_location(ast.BoolOp(ast.Or(), [_call("step", probe), node]), node)
        elif operation != "receiver":
            node = _passed_through(_call(operation, probe, argument), node)
        elif isinstance(written, ast.Attribute):
            written.value = _passed_through(_call(operation, probe, written.attr), written.value)
    return node


def _passed_through(call: ast.Call, node: ast.expr) -> ast.expr:
    call.args.append(node)
    return ast.copy_location(call, node)


def _call(function: str, *constants: Any) -> ast.Call:
    callee = ast.Attribute(ast.Name(NAME, ast.Load()), function, ast.Load())
    return ast.Call(callee, [ast.Constant(constant) for constant in constants], [])
