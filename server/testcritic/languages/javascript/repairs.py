"""The mechanical edits for findings in JavaScript and TypeScript files."""

import re
from collections.abc import Callable

from tree_sitter import Node

from testcritic.base.source import Edit, Span
from testcritic.ir.frontend import Repair
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.file_context import FileContext
from testcritic.languages.javascript.libraries import asynchronous_words, common_names
from testcritic.languages.javascript.lowering.chains import links_of
from testcritic.languages.javascript.lowering.results import is_boolean
from testcritic.languages.javascript.resolver import Defined, External, Target, as_function
from testcritic.languages.javascript.syntax import field, text
from testcritic.languages.javascript.waiting import CHAINING, is_deferred
from testcritic.results.types import Fix

_CHAI_STYLE = re.compile(rb"\)\s*\.to\.")
_JEST_STYLE = re.compile(rb"\)\s*\.(?:not\.)?to(?:Be|Equal|Have|Throw|Match|Contain)\w*\(")
_JEST_LIKE = frozenset({"vitest", "@jest/globals", "expect", "bun:test", "@playwright/test", "@std/expect"})
_EXPECT_PACKAGE = re.compile(r'"(chai|jest|vitest|jasmine)"\s*:')
_EXPECTS = re.compile(rb"\bexpect\(")
_ASSERTS_OK = re.compile(rb"(?<![.\w])assert\.ok\(")
# Matchers that need no argument: those that every `expect` of their style has, and those that only some have.
_EVERYWHERE = re.compile(
    r"toBe(?:Truthy|Falsy|Null|Undefined|Defined|NaN)|toThrow|toHaveBeenCalled|throws?|hasAssertions"
)
_SOMEWHERE = re.compile(
    r"toBe(?:True|False|Called|InTheDocument|Visible|Disabled|Enabled|Checked)"
    r"|to(?:ThrowError|HaveBeenCalledOnce|HaveReturned)"
)
_FINDS_ELEMENT = re.compile(r"\b(?:queryBy\w+|querySelector|getElementById)\(\)$")
_GIVE_ARRAYS = frozenset({"Object.keys()", "Object.values()", "Object.entries()", "Array.from()", "Array.of()"})
_BY_CONTENTS = {
    "toBe": "toEqual", "toContain": "toContainEqual", "equal": "eql", "equals": "eql", "eq": "eql",
    "notEqual": "notDeepEqual", "notStrictEqual": "notDeepStrictEqual",
}  # fmt: skip


def repair(context: FileContext, wanted: Repair, span: Span, cause: Span | None) -> Fix | None:
    place = cause if wanted == "wait" and cause else span
    start, end = (place.line - 1, place.column), (place.end_line - 1, place.end_column)
    node = context.module.root.named_descendant_for_point_range(start, end)
    if wanted not in _REPAIRS or node is None or syntax.span(node) != place:
        return None
    return _REPAIRS[wanted](context, node)


def _before(node: Node, inserted: str) -> Edit:
    span = syntax.span(node)
    return Edit(Span(span.line, span.column, span.line, span.column), inserted)


def _after(node: Node, inserted: str) -> Edit:
    span = syntax.span(node)
    return Edit(Span(span.end_line, span.end_column, span.end_line, span.end_column), inserted)


def _resolved(context: FileContext, node: Node) -> Target:
    return context.resolver.resolve(node, context.module.scope_at(node))


def _library_of(context: FileContext, name: str, node: Node) -> str:
    """The package that a name at `node` is imported from, or ""."""
    binding = context.module.scope_at(node).find(name)
    target = context.resolver.bound(binding) if binding else None
    return target.module if isinstance(target, External) else ""


def _is_true(context: FileContext, node: Node) -> str:
    """The matcher for `true` in the style of this file's `expect`, or "" where nothing shows which style that is."""
    module, library = context.module, _library_of(context, "expect", node)
    if library == "chai" or library in _JEST_LIKE:
        is_chai = {library == "chai"}
    elif not (is_chai := {style is _CHAI_STYLE for style in (_CHAI_STYLE, _JEST_STYLE) if module.mentions(style)}):
        named = map(_EXPECT_PACKAGE.findall, context.manifests())
        is_chai = {package == "chai" for package in next(filter(None, named), ())}
    return "" if len(is_chai) != 1 else ".to.equal(true)" if is_chai.pop() else ".toBe(true)"


def _add_matcher(context: FileContext, node: Node) -> Fix | None:
    """Only a comparison says what was expected."""
    given = syntax.arguments(node) if node.type == "call_expression" else []
    matcher = _is_true(context, node) if len(given) == 1 and is_boolean(given[0]) else ""
    return Fix(f"Add `{matcher}`", (_after(node, matcher),), safe=True) if matcher else None


def _call_matcher(context: FileContext, node: Node) -> Fix | None:
    module, name, parent = context.module, text(field(node, "property")), syntax.holder(node).type
    is_used = _SOMEWHERE.fullmatch(name) and module.mentions(re.compile(rb"\.%s\(" % name.encode()))
    if parent == "assignment_expression" or not (_EVERYWHERE.fullmatch(name) or is_used):
        return None
    root, links = links_of(node)
    is_asynchronous = not asynchronous_words().isdisjoint(link.name for link in links)
    gives_promise = is_asynchronous or (is_used and _library_of(context, "expect", node) == "@playwright/test")
    if gives_promise and parent == "expression_statement":
        return None
    subject = syntax.arguments(root)[:1] if syntax.called_name(root) == "expect" else []
    if "throw" in name.lower() and not is_asynchronous and not any(_can_throw(context, one) for one in subject):
        return None
    if ("Called" in name or "Returned" in name) and not any(_is_spy(context, one) for one in subject):
        return None
    return Fix(f"Call `{name}()`", (_after(node, "()"),), safe=True)


def _can_throw(context: FileContext, node: Node) -> bool:
    """A matcher for exceptions calls its subject with no argument, and sees no rejection."""
    function = as_function(_resolved(context, node))
    return function is not None and not syntax.is_async(function.node) and not syntax.parameters(function.node)


def _is_spy(context: FileContext, node: Node) -> bool:
    """Whether the file makes a spy of that name. A matcher for calls throws on any other value."""
    name = re.escape(text(node).rpartition(".")[2]).encode()
    assigned = rb"\b%s\s*(?::[^=\n]*=|[:=])\s*(?:\w+\.)?(?:fn|spyOn|createSpy)\b" % name
    return context.module.mentions(re.compile(rb"%s|\bspyOn\([^\n]*['\"]%s['\"]" % (assigned, name)))


def _compare_contents(context: FileContext, node: Node) -> Fix | None:
    """A guess, since the point may be that the value is a copy."""
    function = syntax.callee(node)
    name = function.child_by_field_name("property")
    better = _BY_CONTENTS.get(text(name)) if name else None
    library = getattr(_resolved(context, function), "module", "")
    if better == "notDeepStrictEqual" and library in ("", "chai", "vitest"):
        better = "notDeepEqual"
    return Fix(f"Use `{better}`", (Edit(syntax.span(name), better),)) if name and better else None


def _reject_null(context: FileContext, node: Node) -> Fix | None:
    name = syntax.callee(node).child_by_field_name("property") if node.type == "call_expression" else None
    better = {"toBeDefined": "not.toBeNull", "toBeUndefined": "toBeNull"}.get(text(name)) if name else None
    if name is None or better is None:
        return None
    # A stored value may be checked for `null` next, and other libraries' `getAttribute` gives `undefined`.
    subjects = syntax.arguments(links_of(node)[0])[:1]
    safe = any(one.type == "call_expression" and _FINDS_ELEMENT.search(syntax.dotted(one)) for one in subjects)
    return Fix("Check that it is not `null`", (Edit(syntax.span(name), better),), safe)


def _assert_result(context: FileContext, node: Node) -> Fix | None:
    module = context.module
    if syntax.holder(node).type != "expression_statement" or not is_boolean(node) or module.mentions(_EXPECTS, node):
        return None
    has_ok = _library_of(context, "assert", node) in ("assert", "assert/strict", "chai")
    if has_ok or (module.mentions(_ASSERTS_OK) and module.scope_at(node).find("assert")):
        return Fix("Assert the result", (_before(node, "assert.ok("), _after(node, ")")))
    if module.mentions(_EXPECTS) and (matcher := _is_true(context, node)):
        return Fix("Assert the result", (_before(node, "expect("), _after(node, f"){matcher}")))
    return None


def _throw(context: FileContext, node: Node) -> Fix | None:
    """Only under a condition: anywhere else it would fail every run."""
    statement = syntax.holder(node)
    around = next(parent for parent in syntax.ancestors(statement) if parent.type != "statement_block")
    is_guarded = around.type in ("if_statement", "else_clause", "switch_case", "switch_default", "catch_clause")
    is_statement = statement.type == "expression_statement"
    return Fix("Throw the error", (_before(statement, "throw "),)) if is_statement and is_guarded else None


def _wait(context: FileContext, node: Node) -> Fix | None:
    receiver, method = syntax.method_call(node)
    is_loop = method in ("forEach", "map")
    function, parent = syntax.enclosing_function(node), syntax.holder(node)
    if function is None or parent.type not in ("expression_statement", "await_expression"):
        return None
    is_test = any(test.callback == function for test in context.declared)
    if not (syntax.is_async(function) or (is_test and _can_be_async(function))):
        return None
    later = _statements_after(node, function)
    # Later code may be what settles the promise, and a wait before it would never end.
    if not all(map(_is_check, later)):
        return None
    wait = "" if parent.type == "await_expression" else "await "
    edits = [] if syntax.is_async(function) else [_before(function, "async ")]
    if is_loop and _is_array(context, receiver):
        rename = Edit(syntax.span(field(syntax.callee(node), "property")), "map")
        return Fix("Await every callback", (*edits, _before(node, f"{wait}Promise.all("), rename, _after(node, ")")))
    if is_loop or not wait or not _gives_a_promise(context, node):
        return None
    # Any other promise may be meant never to settle, and any other later check to see the state before it does.
    safe = is_test and all(map(_expects_settling, (node, *later)))
    return Fix("Await it", (*edits, _before(node, wait)), safe)


def _statements_after(node: Node, function: Node) -> list[Node]:
    """Those of the function that follow it, without the wrapping of an expression statement."""
    steps = (step for step in (node, *syntax.ancestors(node)) if syntax.within(step, field(function, "body")))
    blocks = (step for step in steps if step.type in ("statement_block", "switch_case", "switch_default"))
    later = (one for block in blocks for one in syntax.children(block) if one.start_byte >= node.end_byte)
    return [syntax.children(one)[0] if one.type == "expression_statement" else one for one in later]


def _is_check(node: Node) -> bool:
    root = links_of(syntax.children(node)[0] if node.type == "await_expression" else node)[0]
    return (syntax.called_name(root) or text(root)) in ("expect", "assert")


def _expects_settling(node: Node) -> bool:
    """`expect(…).resolves` or `.rejects`, which says that the promise settles."""
    root, links = links_of(syntax.children(node)[0] if node.type == "await_expression" else node)
    return syntax.called_name(root) == "expect" and any(link.name in ("resolves", "rejects") for link in links)


def _is_array(context: FileContext, node: Node) -> bool:
    """A `Set`, a `Map` and a `NodeList` have `forEach` too, but no `map`."""
    target = _resolved(context, node) if node.type == "identifier" else None
    value = syntax.unwrap(target.node) if isinstance(target, Defined) else node
    return value.type == "array" or syntax.dotted(value) in _GIVE_ARRAYS


def _gives_a_promise(context: FileContext, node: Node) -> bool:
    """The other detached work is a timer, or takes a callback."""
    names = [link.name for link in links_of(node)[1]]
    if not {"expect", *CHAINING, *asynchronous_words(_library_of(context, "expect", node))}.isdisjoint(names):
        return names[-1] != "end"
    if node.type != "call_expression":
        return False
    target = context.resolver.callable(syntax.callee(node), context.module.scope_at(node))
    if function := as_function(target):
        return is_deferred(function.node, function.scope.module)
    if isinstance(target, External) and target.path:
        claim = (context.table_of(target.module) or common_names()).checks.get(target.path[-1])
        if (claim and claim.is_async) or target.path[0] == "expectAsync":
            return True
    return syntax.called_name(node) in ("waitFor", "all")


def _can_be_async(test: Node) -> bool:
    """Runners refuse a function that is async and takes `done`, and TypeScript one that is declared `void`."""
    if test.child_by_field_name("return_type") is not None:
        return False
    names = (text(pattern) for pattern in syntax.parameters(test) if pattern.type == "identifier")
    return not syntax.is_generator(test) and all(name in ("t", "ctx") for name in names)


_REPAIRS: dict[Repair, Callable[[FileContext, Node], Fix | None]] = {
    "add matcher": _add_matcher,
    "call assertion": _call_matcher,
    "compare contents": _compare_contents,
    "reject null": _reject_null,
    "assert result": _assert_result,
    "raise error": _throw,
    "wait": _wait,
}
