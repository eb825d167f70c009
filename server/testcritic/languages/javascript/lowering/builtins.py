"""What the language's own functions and methods are known to do."""

import re

from tree_sitter import Node

from testcritic.analysis import form
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.lowering import promises
from testcritic.languages.javascript.lowering.mocks import SPY_QUESTIONS
from testcritic.languages.javascript.lowering.unit import Unit
from testcritic.languages.javascript.resolver import External
from testcritic.languages.javascript.syntax import field, text
from testcritic.languages.javascript.waiting import CHAINING, is_deferred

_ERRORS = frozenset({"Error", "TypeError", "RangeError", "AssertionError"})
_QUESTIONS = frozenset(
    {("Array", "isArray"), ("Object", "is"), ("Number", "isInteger"), ("Number", "isNaN"), ("isDeepStrictEqual",)}
    | {("isEqual",), ("isMatch",)}
)
_QUESTION_METHODS = frozenset({"includes", "startsWith", "endsWith", "hasOwnProperty", *SPY_QUESTIONS})
_VIEWS = frozenset({("Object", "keys"), ("Object", "values"), ("Object", "entries")})
_PROMISES = frozenset({"all", "allSettled", "any", "race", "resolve", "reject"})
_GIVES_OUTCOME = frozenset({"return_statement", "arrow_function", "await_expression", "ternary_expression"})
_COMPARISON = re.compile(rb"[!=]==?(?!>)|(?<!=)[<>]")


def function(unit: Unit, call: Node, target: External) -> form.Node | None:
    path, span = target.path, syntax.span(call)
    if path in _QUESTIONS and target.module in ("", "util", "lodash", "lodash-es", "underscore"):
        return form.Call(span, None, unit.values(syntax.arguments(call)), "bool", pure=True)
    if target.module or not path:
        return None
    if path == ("console", "assert"):
        return unit.misuse(call, "console-assert", [], unit.values(syntax.arguments(call)))
    if path[0] == "console" and len(path) == 2:
        return form.Log(span, unit.values(syntax.arguments(call)), text(field(call, "arguments")))
    if path in _VIEWS or path == ("Array", "from"):
        return form.Other(unit.values(syntax.arguments(call)), "object")
    if path == ("Promise", "allSettled") and (settled := promises.settled(unit, call)):
        return settled
    if path == ("Promise", "reject") and _is_outcome(unit, call):
        thrown = form.Fail(span, unit.values(syntax.arguments(call)), form.RECORDED, stops=False, deliberate=False)
        return form.Other([thrown], "promise")
    if path[0] == "Promise" and len(path) == 2 and path[1] in _PROMISES:
        return form.Other(unit.values(syntax.arguments(call)), "promise")
    return constructed(unit, call) if len(path) == 1 and path[0] in _ERRORS else None


def _is_outcome(unit: Unit, promise: Node) -> bool:
    """The function ends with it, or one of its chains does. In any other closure it stands in for a dependency."""
    function = syntax.enclosing_function(promise)
    call = syntax.receiving_call(function) if function else None
    is_own = function == unit.function or (call is not None and syntax.method_call(call)[1] in CHAINING)
    return is_own and syntax.holder(promise).type in _GIVES_OUTCOME


def method(unit: Unit, call: Node, receiver: Node, name: str) -> form.Node | None:
    given, span = syntax.arguments(call), syntax.span(call)
    if name in _QUESTION_METHODS and given:
        # After a call it may be a step of a builder, as in `string().includes("@")`.
        return form.Call(span, None, unit.values([receiver, *given]), "bool", pure=receiver.type != "call_expression")
    if len(given) != 1 or given[0].type not in syntax.FUNCTIONS:
        return None
    callback = given[0]
    is_loop = name == "forEach" or (name == "map" and syntax.holder(call).type == "expression_statement")
    if is_loop and not is_deferred(callback, unit.module):
        over = form.Built("object", size=0) if _is_all_holes(receiver) else looped_over(unit, receiver)
        with unit.optional():
            return form.Loop(syntax.span(receiver), unit.inlined(callback), over=over)
    if name in ("every", "some") and field(callback, "body").type == "binary_expression":
        is_question = unit.module.mentions(_COMPARISON, field(callback, "body"))
        return form.Call(span, None, unit.values([receiver, callback]), "bool", pure=is_question)
    if name in ("filter", "map", "flatMap"):
        return form.Other(unit.values([receiver, callback]), "object")
    return None


def _is_all_holes(node: Node) -> bool:
    """`forEach` and `map` skip the holes of `Array(3)`."""
    is_array = node.type in ("new_expression", "call_expression") and text(syntax.callee(node)) == "Array"
    return is_array and [given.type for given in syntax.arguments(node)] == ["number"]


def looped_over(unit: Unit, node: Node) -> form.Node:
    """Only its size matters, and `Object.keys(x)` is empty when `x` is."""
    if node.type == "call_expression" and len(given := syntax.arguments(node)) == 1:
        target = unit.resolve(syntax.callee(node))
        if isinstance(target, External) and target.path in _VIEWS and not target.module:
            node = given[0]
    return form.Built("object", size=0) if _is_empty_table(unit, node) else unit.value(node)


def _is_empty_table(unit: Unit, node: Node) -> bool:
    """An outer `const cases = []` that is only mentioned here."""
    binding = unit.scope.find(text(node)) if node.type == "identifier" else None
    if binding is None or binding.kind != "const" or binding.value is None or unit.is_local(binding):
        return False
    value = syntax.unwrap(binding.value)
    if value.type not in ("array", "object") or syntax.children(value) or binding.uses != [node]:
        return False
    is_exported = any(parent.type == "export_statement" for parent in syntax.ancestors(value))
    return not is_exported and not unit.surroundings.has_empty_test


def constructed(unit: Unit, node: Node) -> form.Node:
    constructor, given = syntax.callee(node), syntax.arguments(node)
    target = unit.resolve(constructor)
    name = target.path[-1] if isinstance(target, External) and target.path else ""
    parts = unit.values([constructor, *given])
    if name in _ERRORS:
        return form.Call(syntax.span(node), None, parts, "error", pure=True)
    if name in ("Map", "Set", "Array") and not given and target == External("", (name,)):
        return form.Built("object", size=0)
    return form.Call(syntax.span(node), None, parts, "promise" if name == "Promise" else "object")
