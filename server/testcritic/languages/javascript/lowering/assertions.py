"""Lowers the functions of `assert`, from Node, chai and sinon."""

from tree_sitter import Node

from testcritic.analysis import form
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.lowering import matchers, subjects
from testcritic.languages.javascript.lowering.unit import Unit
from testcritic.languages.javascript.resolver import CONTEXT


def assertion(unit: Unit, call: Node, path: tuple[str, ...], library: str) -> form.Node:
    """`path` is what follows `assert`."""
    name, given = path[-1] if path else "ok", syntax.arguments(call)
    is_known = library in subjects.KNOWN_LIBRARIES
    throws = form.ASSERTION_ERROR if is_known else form.RECORDED
    if name == "fail":
        return form.Fail(syntax.span(call), unit.values(given), throws, stops=is_known)
    if name == "ok" and _marks_a_place(unit, given, library):
        return passed(unit, call)
    is_plain = given and len(path) <= 1 and all(argument.type != "spread_element" for argument in given)
    modelled = _modelled(unit, call, name, given, library, throws) if is_plain else None
    return modelled or unit.opaque_check(call, unit.values(given), throws)


def _modelled(unit: Unit, call: Node, name: str, given: list[Node], library: str, throws: str) -> form.Node | None:
    subject, *others = given
    if name in matchers.THROWING:
        return subjects.expects_error(unit, call, subject, others, throws)
    if name == "doesNotThrow":
        return subjects.expects_no_error(unit, call, subject)
    if library == "sinon" and matchers.ABOUT_CALLS.match(name):
        return unit.check(call, form.Calls(unit.value(subject), unit.values(others)))
    if name in matchers.OF_TYPE and others and subjects.says_nothing(unit, subject, others[0]):
        return unit.check(call, unit.value(subject), throws)
    if name in matchers.UNARY:
        return _about_subject(unit, call, name, given, throws)
    condition = matchers.BINARY.get(name) if others else None
    if condition is None:
        return None
    is_fresh = condition is matchers.different and any(subjects.is_fresh(unit, side) for side in given[:2])
    if is_fresh and library in subjects.KNOWN_LIBRARIES:
        return unit.misuse(call, "fresh-literal", [name], unit.values(given))
    check = unit.check(call, condition(*unit.values(given[:2])), throws)
    check.stops &= name not in matchers.LOOSE
    return check


def _about_subject(unit: Unit, call: Node, name: str, given: list[Node], throws: str) -> form.Node:
    before: list[form.Node] = []
    condition = matchers.UNARY[name]
    holds = condition(subjects.tested_for_presence(unit, given[0], before), form.Other())
    has_message = len(given) > 1 and (condition is matchers.truthy or name == "isTrue")
    check = unit.check(call, holds, throws, _as_message(unit.value(given[1])) if has_message else None)
    check.stops &= name not in matchers.LOOSE
    check.narrows = subjects.narrows(unit, syntax.holder(call), given[0])
    return subjects.after(before, check)


def _as_message(value: form.Node) -> form.Node:
    """The analysis takes a list or a number there for an operand."""
    if type(value) is form.Built and value.literal:
        return form.Built("list", value.parts, value.size, literal=True)
    return value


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
    if unit.lifetime and unit.lifetime.counts_checks:
        return unit.check(call, form.Not(form.Other()), form.RECORDED)
    if unit.optional_depth:
        unit.signals.append(call)
    return form.Other()
