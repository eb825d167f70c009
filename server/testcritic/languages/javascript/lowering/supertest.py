"""Lowers supertest's requests, whose `.expect(…)` hands its failure to a promise or a callback."""

import re

from tree_sitter import Node

from testcritic.analysis import form
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.lowering.chains import links_of
from testcritic.languages.javascript.lowering.unit import Unit

_IMPORTS_IT = re.compile(rb"['\"]supertest['\"]")
_METHODS = frozenset({"get", "post", "put", "patch", "delete", "del", "head", "options"})
_ARGUMENTS = re.compile(rb"\barguments\b")


def is_request(unit: Unit, node: Node) -> bool:
    if not unit.module.mentions(_IMPORTS_IT):
        return False
    names = [link.name for link in links_of(node)[1] if link.call]
    return "expect" in names[1:] or (names[-1:] == ["end"] and not _METHODS.isdisjoint(names))


def ended(unit: Unit, call: Node, request: Node) -> form.Node | None:
    """`….expect(200).end(callback)`. None unless the callback ignores the error that it is given."""
    given = syntax.arguments(call)
    if len(given) != 1 or given[0].type not in syntax.FUNCTIONS or not is_request(unit, call):
        return None
    callback = given[0]
    if not _ignores_error(unit, callback):
        return None
    header = syntax.span(syntax.field(syntax.callee(call), "property"), _parameter_list(callback))
    sent = form.Try([unit.value(request)], [form.Handler(header, [form.ANY_ERROR])])
    return form.Other([sent, unit.value(callback)])


def _parameter_list(function: Node) -> Node:
    return function.child_by_field_name("parameter") or syntax.field(function, "parameters")


def _ignores_error(unit: Unit, callback: Node) -> bool:
    if unit.module.mentions(_ARGUMENTS, callback):
        return False
    errors = [unit.scope.enter(callback).bindings.get(syntax.text(name)) for name in syntax.parameters(callback)[:1]]
    return all(error is not None and not error.uses for error in errors)
