"""Lowers supertest's requests, whose `.expect(…)` hands its failure to a promise or a callback."""

import re

from tree_sitter import Node

from testcritic.ir import form
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.lowering.chains import links_of
from testcritic.languages.javascript.lowering.lowerer import FunctionLowerer

_IMPORTS_IT = re.compile(rb"['\"]supertest['\"]")
_METHODS = frozenset({"get", "post", "put", "patch", "delete", "del", "head", "options"})
_ARGUMENTS = re.compile(rb"\barguments\b")


def is_request(lowerer: FunctionLowerer, node: Node) -> bool:
    if not lowerer.module.mentions(_IMPORTS_IT):
        return False
    names = [link.name for link in links_of(node)[1] if link.call]
    return "expect" in names[1:] or (names[-1:] == ["end"] and not _METHODS.isdisjoint(names))


def ended(lowerer: FunctionLowerer, call: Node, request: Node) -> form.Node | None:
    """`….expect(200).end(callback)`. None unless the callback ignores the error that it is given."""
    given = syntax.arguments(call)
    if len(given) != 1 or given[0].type not in syntax.FUNCTIONS or not is_request(lowerer, call):
        return None
    callback = given[0]
    if not _ignores_error(lowerer, callback):
        return None
    header = syntax.span(syntax.field(syntax.callee(call), "property"), _parameter_list(callback))
    sent = form.Try([lowerer.value(request)], [form.Handler(header, [form.ANY_ERROR])])
    return form.OpaqueValue([sent, lowerer.value(callback)])


def _parameter_list(function: Node) -> Node:
    return function.child_by_field_name("parameter") or syntax.field(function, "parameters")


def _ignores_error(lowerer: FunctionLowerer, callback: Node) -> bool:
    if lowerer.module.mentions(_ARGUMENTS, callback):
        return False
    errors = [lowerer.scope.enter(callback).bindings.get(syntax.text(name)) for name in syntax.parameters(callback)[:1]]
    return all(error is not None and not error.uses for error in errors)
