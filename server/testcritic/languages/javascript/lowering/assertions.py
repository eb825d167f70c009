"""Lowers `expect(…)` and `should` chains, and the functions of `assert`."""

import re

from tree_sitter import Node

from testcritic.analysis import form
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.lowering import matchers
from testcritic.languages.javascript.lowering.chains import Link, is_dropped, links_of
from testcritic.languages.javascript.lowering.unit import Unit
from testcritic.languages.javascript.resolver import CALLED, CONTEXT, UNTRACED, External
from testcritic.languages.javascript.syntax import field, text
from testcritic.languages.javascript.vocabulary import CHECKING_TEXT

_JEST_MATCHER = re.compile(r"to[A-Z]")
_ABOUT_CALLS = re.compile(r"(?:to(?:HaveBeen|Be)(?:Last|Nth)?C|(?:last|nth|not|always)C|c)all(?:ed|Count)")
_NAMES_A_FAILURE = re.compile(rb"(?i)assert|expected")
_THROW = re.compile(rb"\bthrow\b")
_FRESH = frozenset({"array", "object", "regex", "arrow_function", "function_expression"})
_FRESH_CLASSES = frozenset({"Array", "Date", "Error", "Map", "Set"})
# In any other library, `equal` may compare contents, or `true` may be a method.
_CHAI_AND_JEST = frozenset({"", "chai", "vitest", "@jest/globals", "expect", "bun:test", "@playwright/test", CONTEXT})
_THROWING_ASSERTS = _CHAI_AND_JEST | {"assert", "assert/strict", "power-assert"}


def expectation(unit: Unit, node: Node, target: External) -> form.Node:
    """`node` is a whole chain that starts at `expect`."""
    root, links = links_of(node)
    variant = target.path[1:2]
    start = root if root.type == "call_expression" and variant == (CALLED,) else None
    while start is None and links:
        start = links.pop(0).call
    if start is None:
        is_forgotten = variant in (("hasAssertions",), ("fail",)) and is_dropped(node)
        return unit.misuse(node, "uncalled-matcher", [variant[0]], []) if is_forgotten else form.Other()
    given = syntax.arguments(start)
    if variant in (("assertions",), ("hasAssertions",)):
        unit.signals.append(node)
    elif variant in (("fail",), ("unreachable",)):
        return form.Fail(syntax.span(node), unit.values(given))
    elif variant in ((CALLED,), ("soft",), ("poll",)):
        is_plain = given and variant != ("poll",) and _starts_at_expect(unit, start)
        if is_plain and target.module in _CHAI_AND_JEST | {UNTRACED}:
            return _Chain(unit, node, given, links, target.module, variant == ("soft",)).lower()
        return unit.opaque_check(node, _all_values(unit, given, links), form.RECORDED)
    return form.Other(_all_values(unit, given, links))


def _starts_at_expect(unit: Unit, call: Node) -> bool:
    """And not at a variable that holds what `expect` returned."""
    target = unit.resolve(syntax.callee(call))
    return isinstance(target, External) and CALLED not in target.path


def should(unit: Unit, node: Node) -> form.Node | None:
    """None where the chain has no `should`."""
    _, links = links_of(node)
    index = next((index for index, link in enumerate(links) if link.name == "should" and not link.call), None)
    if index is None:
        return None
    return _Chain(unit, node, [links[index].receiver], links[index + 1 :], "should", is_soft=False).lower()


def _all_values(unit: Unit, given: list[Node], links: list[Link]) -> list[form.Node]:
    return unit.values([*given, *(argument for link in links for argument in link.arguments)])


class _Chain:
    def __init__(
        self, unit: Unit, node: Node, given: list[Node], links: list[Link], library: str, is_soft: bool
    ) -> None:
        self.unit, self.node, self.given, self.links, self.library = unit, node, given, links, library
        self.names = [link.name for link in links]
        records = is_soft or (library == "" and "to" not in self.names and unit.surroundings.expect_runner == "jasmine")
        self.throws = form.RECORDED if records else form.ASSERTION_ERROR

    def lower(self) -> form.Node:
        links, names = self.links, self.names
        claims = [link for link in links if link.call or link.name not in matchers.CONNECTIVES]
        if not claims or (len(claims) == 1 and _needs_call(claims[0]) and claims[0] is links[-1]):
            return self._unfinished(claims[0].name if claims else "")
        negated = "not" in names
        measures = len(claims) == 2 and claims[0].name in ("length", "lengthOf") and not claims[0].call
        if len(claims) > 1 + measures or len(self.given) > 2 or "nested" in names:
            return self._opaque(negated)
        name, expected = claims[-1].name, claims[-1].arguments
        if name in matchers.THROWING or ("rejects" in names and not negated):
            return self._throwing(expected, negated)
        if "rejects" in names:
            return self._opaque(negated)
        if _ABOUT_CALLS.match(name):
            calls = form.Calls(self.unit.value(self.given[0]), self.unit.values(expected))
            return self.unit.check(self.node, form.Not(calls) if negated else calls, self.throws)
        if "deep" in names and matchers.BINARY.get(name) is matchers.same:
            name = "eql"
        return self._modelled(name, expected, negated, measures)

    def _unfinished(self, matcher: str) -> form.Node:
        unit, checks = self.unit, self.unit.checks
        parts = _all_values(unit, self.given, self.links)
        # `expect(screen.getByText("…"))` fails without a matcher, and `expect(a, "to be", b)` needs none.
        may_work = unit.checks > checks or len(self.given) > 2 or (self.library == UNTRACED and not self.links)
        if not is_dropped(self.node) and self.library == "should":
            return form.Other(parts)
        if (
            may_work
            or not is_dropped(self.node)
            or (len(self.given) == 2 and text(self.given[1])[1:4] in ("to ", "not"))
        ):
            return unit.opaque_check(self.node, parts)
        if matcher:
            return unit.misuse(self.node, "uncalled-matcher", [matcher], parts)
        return unit.misuse(self.node, "missing-matcher", ["should" if self.library == "should" else "expect(…)"], parts)

    def _opaque(self, negated: bool) -> form.Node:
        holds = form.Other(_all_values(self.unit, self.given, self.links))
        return self.unit.check(self.node, form.Not(holds) if negated else holds, self.throws)

    def _throwing(self, expected: list[Node], negated: bool) -> form.Node:
        is_async = not matchers.ASYNCHRONOUS.isdisjoint(self.names)
        if not negated:
            return _expects_error(self.unit, self.node, self.given[0], expected, self.throws)
        return (None if is_async else _async_never_throws(self.unit, self.node, self.given[0])) or self._opaque(True)

    def _modelled(self, name: str, expected: list[Node], negated: bool, measures: bool) -> form.Node:
        unit, subject = self.unit, self.given[0]
        condition = matchers.BINARY.get(name) if expected else matchers.UNARY.get(name)
        if condition is None or (expected and expected[0].type == "spread_element"):
            return self._opaque(negated)
        by_identity = condition is matchers.same or (name == "toContain" and expected[0].type != "regex")
        is_awaited = not matchers.ASYNCHRONOUS.isdisjoint(self.names)
        sides = [*expected[:1], *([] if is_awaited or name == "toContain" else [subject])]
        if negated and by_identity and any(_is_fresh(unit, side) for side in sides):
            return unit.misuse(self.node, "fresh-literal", [name], _all_values(unit, self.given, self.links))
        actual = unit.value(subject)
        actual = form.Await(actual) if is_awaited else actual
        wanted, *others = unit.values([*expected, *self.given[1:]]) or [form.Other()]
        holds = condition(form.Length(actual) if measures else actual, wanted)
        check = unit.check(self.node, form.Not(holds) if negated else holds, self.throws)
        _loosened(check, name in ("exist", "exists"))
        rest = [other for other in ([*others] if expected else [wanted, *others]) if type(other) is form.Call]
        return form.Other([*rest, check]) if rest else check


def _needs_call(link: Link) -> bool:
    return not link.call and (link.name in matchers.CHAI_METHODS or _JEST_MATCHER.match(link.name) is not None)


def assertion(unit: Unit, call: Node, path: tuple[str, ...], library: str) -> form.Node:
    """`path` is what follows `assert`."""
    name, given = path[-1] if path else "ok", syntax.arguments(call)
    throws = form.ASSERTION_ERROR if library in _THROWING_ASSERTS or library == "sinon" else form.RECORDED
    if name == "fail":
        return form.Fail(syntax.span(call), unit.values(given), throws, throws != form.RECORDED)
    if name == "ok" and _marks_a_place(unit, given, library):
        return passed(unit, call)
    if not given or len(path) > 1 or any(argument.type == "spread_element" for argument in given):
        return unit.opaque_check(call, unit.values(given), throws)
    if name in matchers.THROWING:
        return _expects_error(unit, call, given[0], given[1:], throws)
    if name == "doesNotThrow" and (misuse := _async_never_throws(unit, call, given[0])):
        return misuse
    condition = matchers.BINARY.get(name) if len(given) > 1 else None
    if condition is matchers.different and library in _THROWING_ASSERTS and any(_is_fresh(unit, s) for s in given[:2]):
        return unit.misuse(call, "fresh-literal", [name], unit.values(given))
    subject, *others = unit.values(given)
    if library == "sinon" and _ABOUT_CALLS.match(name):
        return unit.check(call, form.Calls(subject, others))
    if condition is not None:
        holds, others = condition(subject, others[0]), others[1:]
    elif name in matchers.UNARY:
        holds = matchers.UNARY[name](subject, form.Other())
    else:
        return unit.opaque_check(call, [subject, *others], throws)
    if others and matchers.UNARY.get(name) is matchers.truthy:
        return unit.check(call, holds, throws, _as_message(others[0]))
    return _loosened(unit.check(call, holds, throws), name in ("equal", "notEqual", "ifError", "notExists"))


def _loosened(check: form.Check, is_loose: bool) -> form.Check:
    """A check that takes null for undefined settles nothing for a later one that tells them apart."""
    check.stops &= not is_loose
    return check


def _marks_a_place(unit: Unit, given: list[Node], library: str) -> bool:
    """`t.assert.ok("booted")` is how `t.pass("booted")` is written where there is no `pass`."""
    kinds = ["string" if argument.type == "template_string" else argument.type for argument in given]
    is_worded = kinds in (["true", "string"], ["string"])
    lifetime = unit.lifetime
    if lifetime is None or not (is_worded or kinds == ["true"]):
        return False
    is_awaited = unit.optional_depth > 0 and not lifetime.is_done_at_once
    return is_awaited or (library == CONTEXT and (is_worded or lifetime.counts_checks))


def passed(unit: Unit, call: Node) -> form.Node:
    """It claims nothing about a value, and at most that this place is reached."""
    if unit.optional_depth or (unit.lifetime and unit.lifetime.counts_checks):
        unit.signals.append(call)
    return form.Other()


def _as_message(value: form.Node) -> form.Node:
    """The analysis takes a list or a number there for an operand."""
    is_literal = type(value) is form.Built and value.literal
    return (
        form.Built("list", value.parts, value.size, literal=True) if is_literal and type(value) is form.Built else value
    )


def _expects_error(unit: Unit, node: Node, subject: Node, expected: list[Node], throws: str) -> form.Node:
    module = unit.module
    if subject.type not in syntax.FUNCTIONS or not (
        module.mentions(CHECKING_TEXT, subject) or module.mentions(_THROW, subject)
    ):
        return unit.opaque_check(node, unit.values([subject, *expected]), throws)
    manager = unit.opaque_check(node, unit.values(expected), throws)
    body = unit.inlined(subject, awaited=True)
    expects_failure = all(type(statement) is form.Check for statement in body) or any(
        module.mentions(_NAMES_A_FAILURE, argument) for argument in expected
    )
    return form.Scope(syntax.span(node), manager, body, suppresses="yes", expects_failure=expects_failure)


def _async_never_throws(unit: Unit, node: Node, subject: Node) -> form.Node | None:
    if subject.type in syntax.FUNCTIONS and syntax.is_async(subject):
        return unit.misuse(node, "async-never-throws", [], [unit.value(subject)])
    return None


def _is_fresh(unit: Unit, node: Node) -> bool:
    """No other code can hold this object."""
    if node.type == "new_expression":
        name = text(field(node, "constructor"))
        return name in _FRESH_CLASSES and unit.scope.find(name) is None
    binding = unit.scope.find(text(node)) if node.type == "identifier" else None
    if binding and unit.is_local(binding) and binding.value and not binding.path and len(binding.uses) == 1:
        return syntax.unwrap(binding.value).type in _FRESH
    return node.type in _FRESH
