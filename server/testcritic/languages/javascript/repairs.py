"""The edits that revive a check, where only one edit makes sense."""

import re
from collections.abc import Callable

from tree_sitter import Node

from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.lowering import matchers
from testcritic.languages.javascript.lowering.chains import links_of
from testcritic.languages.javascript.resolver import as_function
from testcritic.languages.javascript.scopes import Module
from testcritic.languages.javascript.surroundings import Surroundings
from testcritic.languages.javascript.syntax import field, text
from testcritic.languages.javascript.vocabulary import TIMERS
from testcritic.languages.javascript.waiting import CHAINING, is_deferred
from testcritic.source import Edit, Span
from testcritic.verdicts import Fix

_CHAI_STYLE = re.compile(rb"['\"]chai['\"]|\)\s*\.to\.")
_JEST_STYLE = re.compile(rb"\bexpect\(")
_NEEDS_NO_ARGUMENT = re.compile(
    r"toBe(?:Truthy|Falsy|True|False|Null|Undefined|Defined|NaN|Called|InTheDocument|Visible|Disabled|Enabled|Checked)$"
    r"|to(?:Throw|ThrowError|HaveBeenCalled|HaveBeenCalledOnce|HaveReturned|MatchSnapshot)$|throws?$|hasAssertions$"
)
_BY_CONTENTS = {
    "toBe": "toEqual", "toContain": "toContainEqual", "equal": "eql", "equals": "eql", "eq": "eql",
    "notEqual": "notDeepEqual", "notStrictEqual": "notDeepStrictEqual",
}  # fmt: skip


def repair(surroundings: Surroundings, rule: str, span: Span, cause: Span | None) -> Fix | None:
    place = cause if rule == "detached-check" and cause else span
    start, end = (place.line - 1, place.column), (place.end_line - 1, place.end_column)
    node = surroundings.module.root.named_descendant_for_point_range(start, end)
    if rule not in _REPAIRS or node is None or syntax.span(node) != place:
        return None
    return _REPAIRS[rule](surroundings, node)


def _before(node: Node, inserted: str) -> Edit:
    span = syntax.span(node)
    return Edit(Span(span.line, span.column, span.line, span.column), inserted)


def _after(node: Node, inserted: str) -> Edit:
    span = syntax.span(node)
    return Edit(Span(span.end_line, span.end_column, span.end_line, span.end_column), inserted)


def _is_true(module: Module) -> str:
    return ".to.equal(true)" if module.mentions(_CHAI_STYLE) else ".toBe(true)"


def _add_matcher(surroundings: Surroundings, node: Node) -> Fix | None:
    """Only a comparison says what was expected."""
    module = surroundings.module
    given = syntax.arguments(node) if node.type == "call_expression" else []
    operator = given[0].child_by_field_name("operator") if len(given) == 1 else None
    if operator is None or operator.type not in ("===", "!==", "==", "!=", "<", "<=", ">", ">=", "!", "instanceof"):
        return None
    return Fix(f"Add `{_is_true(module)}`", (_after(node, _is_true(module)),))


def _call_matcher(surroundings: Surroundings, node: Node) -> Fix | None:
    is_statement = syntax.holder(node).type != "assignment_expression"
    name = text(field(node, "property"))
    return Fix(f"Call `{name}()`", (_after(node, "()"),)) if is_statement and _NEEDS_NO_ARGUMENT.match(name) else None


def _compare_contents(surroundings: Surroundings, node: Node) -> Fix | None:
    function = syntax.callee(node)
    name = function.child_by_field_name("property")
    better = _BY_CONTENTS.get(text(name)) if name else None
    return Fix(f"Use `{better}`", (Edit(syntax.span(name), better),)) if name and better else None


def _reject_null(surroundings: Surroundings, node: Node) -> Fix | None:
    name = syntax.callee(node).child_by_field_name("property") if node.type == "call_expression" else None
    better = {"toBeDefined": "not.toBeNull", "toBeUndefined": "toBeNull"}.get(text(name)) if name else None
    return Fix("Check that it is not `null`", (Edit(syntax.span(name), better),)) if name and better else None


def _assert_result(surroundings: Surroundings, node: Node) -> Fix | None:
    module = surroundings.module
    if syntax.holder(node).type != "expression_statement" or _JEST_STYLE.search(node.text or b""):
        return None
    if module.scope_at(node).find("assert"):
        return Fix("Assert the result", (_before(node, "assert.ok("), _after(node, ")")))
    if module.mentions(_JEST_STYLE):
        return Fix("Assert the result", (_before(node, "expect("), _after(node, f"){_is_true(module)}")))
    return None


def _throw(surroundings: Surroundings, node: Node) -> Fix | None:
    is_statement = syntax.holder(node).type == "expression_statement"
    return Fix("Throw the error", (_before(node, "throw "),)) if is_statement else None


def _wait(surroundings: Surroundings, node: Node) -> Fix | None:
    is_loop = syntax.method_call(node)[1] in ("forEach", "map")
    function, parent = syntax.enclosing_function(node), syntax.holder(node)
    if not (is_loop or _gives_a_promise(surroundings, node)) or function is None:
        return None
    if parent.type not in ("expression_statement", "await_expression") or not _can_await(function):
        return None
    wait = "" if parent.type == "await_expression" else "await "
    edits = [] if syntax.is_async(function) else [_before(function, "async ")]
    if not is_loop:
        return Fix("Await it", (*edits, _before(node, wait)))
    rename = Edit(syntax.span(field(syntax.callee(node), "property")), "map")
    return Fix("Await every callback", (*edits, _before(node, f"{wait}Promise.all("), rename, _after(node, ")")))


def _gives_a_promise(surroundings: Surroundings, node: Node) -> bool:
    """The other detached work is a timer, or takes a callback."""
    names = [link.name for link in links_of(node)[1]]
    if not {"expect", *CHAINING, *matchers.ASYNCHRONOUS}.isdisjoint(names):
        return names[-1] != "end"
    if node.type != "call_expression":
        return False
    target = surroundings.resolver.callable(syntax.callee(node), surroundings.module.scope_at(node))
    if function := as_function(target):
        return is_deferred(function.node, function.scope.module)
    name = syntax.called_name(node)
    takes_callback = name in TIMERS or any(given.type in syntax.FUNCTIONS for given in syntax.arguments(node))
    return name in ("waitFor", "all") or not takes_callback


def _can_await(function: Node) -> bool:
    """Only the test's own function: runners refuse one that is async and takes `done`."""
    if syntax.is_async(function):
        return True
    call = syntax.receiving_call(function)
    is_titled = call is not None and syntax.arguments(call)[0].type in ("string", "template_string")
    takes_done = any(
        text(pattern) not in ("t", "ctx") and pattern.type == "identifier" for pattern in syntax.parameters(function)
    )
    return is_titled and not takes_done and syntax.method_call(call or function)[1] not in ("on", "once")


_REPAIRS: dict[str, Callable[[Surroundings, Node], Fix | None]] = {
    "missing-matcher": _add_matcher,
    "uncalled-matcher": _call_matcher,
    "fresh-literal": _compare_contents,
    "null-is-defined": _reject_null,
    "dropped-result": _assert_result,
    "dropped-error": _throw,
    "detached-check": _wait,
}
