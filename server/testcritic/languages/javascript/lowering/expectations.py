"""Lowers `expect(…)` and `should` chains."""

import re

from tree_sitter import Node

from testcritic.analysis import form
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.lowering import matchers, subjects
from testcritic.languages.javascript.lowering.chains import Link, is_dropped, links_of
from testcritic.languages.javascript.lowering.unit import Unit
from testcritic.languages.javascript.resolver import CALLED, UNTRACED, External

_JEST_MATCHER = re.compile(r"to[A-Z]")
_SHOULD = re.compile(rb"\.\s*should\b")


def expectation(unit: Unit, node: Node, target: External) -> form.Node:
    """`node` is a whole chain that starts at `expect`, and `target` is what it resolves to."""
    root, links = links_of(node)
    variant = target.path[1]
    start = root if root.type == "call_expression" and variant == CALLED else None
    while start is None and links:
        start = links.pop(0).call
    if start is None:
        if CALLED in target.path:
            return unit.opaque_check(node, [])
        is_forgotten = variant in ("hasAssertions", "fail") and is_dropped(node)
        return unit.misuse(node, "uncalled-matcher", [variant], []) if is_forgotten else form.Other()
    given = syntax.arguments(start)
    if variant in ("assertions", "hasAssertions"):
        unit.signals.append(node)
    elif variant in ("fail", "unreachable"):
        return form.Fail(syntax.span(node), unit.values(given))
    elif variant in (CALLED, "soft", "poll"):
        is_known = target.module in subjects.KNOWN_LIBRARIES or target.module == UNTRACED
        if is_known and given and variant != "poll" and _starts_at_expect(unit, start):
            return _Chain(unit, node, given, links, target.module, variant == "soft").lower()
        return unit.opaque_check(node, _all_values(unit, given, links), form.RECORDED)
    return form.Other(_all_values(unit, given, links))


def _starts_at_expect(unit: Unit, call: Node) -> bool:
    """And not at a variable that holds what `expect` returned."""
    target = unit.resolve(syntax.callee(call))
    return isinstance(target, External) and CALLED not in target.path


def should(unit: Unit, node: Node) -> form.Node | None:
    """None where the chain has no `should`."""
    links = links_of(node)[1] if unit.module.mentions(_SHOULD) else []
    index = next((index for index, link in enumerate(links) if link.name == "should" and not link.call), None)
    if index is None:
        return None
    return _Chain(unit, node, [links[index].receiver], links[index + 1 :], "should", is_soft=False).lower()


def _all_values(unit: Unit, given: list[Node], links: list[Link]) -> list[form.Node]:
    return unit.values([*given, *(argument for link in links for argument in link.arguments)])


def _needs_call(link: Link) -> bool:
    return not link.call and (link.name in matchers.CHAI_METHODS or _JEST_MATCHER.match(link.name) is not None)


class _Chain:
    def __init__(
        self, unit: Unit, node: Node, given: list[Node], links: list[Link], library: str, is_soft: bool
    ) -> None:
        self.unit, self.node, self.given, self.links, self.library = unit, node, given, links, library
        self.names = {link.name for link in links}
        self.negated = "not" in self.names
        self.is_awaited = not matchers.ASYNCHRONOUS.isdisjoint(self.names)
        is_jasmine = not library and "to" not in self.names and unit.surroundings.expect_runner == "jasmine"
        self.throws = form.RECORDED if is_soft or is_jasmine else form.ASSERTION_ERROR

    def lower(self) -> form.Node:
        unit, subject = self.unit, self.given[0]
        claims = [link for link in self.links if link.call or link.name not in matchers.CONNECTIVES]
        if not claims or (claims == self.links[-1:] and _needs_call(claims[0])):
            return self._unfinished(claims[0].name if claims else "")
        measures = len(claims) == 2 and claims[0].name in ("length", "lengthOf") and not claims[0].call
        if len(claims) > 1 + measures or len(self.given) > 2 or "nested" in self.names:
            return self._opaque()
        name, expected = claims[-1].name, claims[-1].arguments
        if name in matchers.THROWING or "rejects" in self.names:
            if not self.negated:
                return subjects.expects_error(unit, self.node, subject, expected, self.throws)
            return (None if self.is_awaited else subjects.expects_no_error(unit, self.node, subject)) or self._opaque()
        if matchers.ABOUT_CALLS.match(name):
            return self._check(form.Calls(unit.value(subject), unit.values(expected)))
        if name in matchers.OF_TYPE and expected and subjects.says_nothing(unit, subject, expected[0]):
            return self._check(unit.value(subject))
        if not expected:
            return self._about_subject(name)
        if "deep" in self.names and matchers.BINARY.get(name) is matchers.same:
            name = "eql"
        return self._comparison(name, expected, measures)

    def _check(self, holds: form.Node) -> form.Check:
        return self.unit.check(self.node, form.Not(holds) if self.negated else holds, self.throws)

    def _parts(self) -> list[form.Node]:
        return _all_values(self.unit, self.given, self.links)

    def _opaque(self) -> form.Node:
        return self._check(form.Other(self._parts()))

    def _unfinished(self, matcher: str) -> form.Node:
        unit, checks = self.unit, self.unit.checks
        parts = self._parts()
        if not is_dropped(self.node):
            return form.Other(parts) if self.library == "should" else unit.opaque_check(self.node, parts)
        # `expect(screen.getByText("…"))` fails without a matcher, and `expect(a, "to be", b)` needs none.
        phrase = syntax.string_value(self.given[1]) if len(self.given) > 1 else None
        is_phrased = len(self.given) > 2 or (phrase or "").startswith(("to ", "not "))
        if unit.checks > checks or is_phrased or (self.library == UNTRACED and not self.links):
            return unit.opaque_check(self.node, parts)
        if matcher:
            return unit.misuse(self.node, "uncalled-matcher", [matcher], parts)
        return unit.misuse(self.node, "missing-matcher", ["should" if self.library == "should" else "expect(…)"], parts)

    def _about_subject(self, name: str) -> form.Node:
        if name not in matchers.UNARY:
            return self._opaque()
        wants_defined = name in (("toBeUndefined", "undefined") if self.negated else ("toBeDefined",))
        if wants_defined and (lookup := subjects.null_lookup(self.unit, self.given[0])):
            return self.unit.misuse(self.node, "null-is-defined", [lookup], self._parts())
        before: list[form.Node] = []
        subject = subjects.tested_for_presence(self.unit, self.given[0], before, self.is_awaited)
        check = self._check(matchers.UNARY[name](form.Await(subject) if self.is_awaited else subject, form.Other()))
        check.stops &= name not in matchers.LOOSE
        return subjects.after(before, check)

    def _searches_text(self, name: str) -> bool:
        """An array may hold an empty string or not, so `toContain` needs a subject that is known to be text."""
        is_search = matchers.BINARY.get(name) is matchers.contains and subjects.is_text(self.unit, self.given[0])
        return is_search or name == "toMatch"

    def _comparison(self, name: str, expected: list[Node], measures: bool) -> form.Node:
        unit, subject, condition = self.unit, self.given[0], matchers.BINARY.get(name)
        if syntax.string_value(expected[0]) == "" and self._searches_text(name):
            return self._check(form.Compare("in", form.Const(""), form.Other([unit.value(subject)], "str")))
        if condition is None or expected[0].type == "spread_element":
            return self._opaque()
        if self.negated and (condition is matchers.same or (name == "toContain" and expected[0].type != "regex")):
            sides = [expected[0]] if self.is_awaited or name == "toContain" else [expected[0], subject]
            if any(subjects.is_fresh(unit, side) for side in sides):
                return unit.misuse(self.node, "fresh-literal", [name], self._parts())
        actual = form.Await(unit.value(subject)) if self.is_awaited else unit.value(subject)
        return self._check(condition(form.Length(actual) if measures else actual, unit.value(expected[0])))
