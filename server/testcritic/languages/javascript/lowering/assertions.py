"""Lowers the assertions that are plain functions, such as those of `assert`."""

from msgspec.structs import replace
from tree_sitter import Node

from testcritic.ir import form
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.libraries import common_names, table_of
from testcritic.languages.javascript.lowering import matchers, subjects
from testcritic.languages.javascript.lowering.lowerer import FunctionLowerer
from testcritic.languages.javascript.vocabulary import CONTEXT


def assertion(lowerer: FunctionLowerer, call: Node, path: tuple[str, ...], library: str) -> form.Node:
    """`path` is what follows `assert`."""
    name, given = path[-1] if path else "ok", syntax.arguments(call)
    table = table_of(library)
    throws, stops = (table.throws, table.stops) if table else (form.RECORDED, False)
    claim = (table or common_names()).checks.get(name)
    given = given[table.skip_arguments :] if table else given
    if claim and claim.means == "failure":
        return form.Fail(syntax.span(call), lowerer.values(given), throws, stops)
    if name == "ok" and _marks_a_place(lowerer, given, library):
        return passed(lowerer, call)
    if given and len(path) <= 1 and all(argument.type != "spread_element" for argument in given):
        subject, *others = given
        if library == "sinon" and matchers.ABOUT_CALLS.match(name):
            return lowerer.check(call, form.MockCalls(lowerer.value(subject), lowerer.values(others)))
        if claim and table is None:
            claim = replace(claim, reads_as_equality=False)
        if claim and (known := subjects.lower(lowerer, subjects.Assertion(call, name, claim, subject, others, throws))):
            return known
    return lowerer.opaque_check(call, lowerer.values(given), throws)


def _marks_a_place(lowerer: FunctionLowerer, given: list[Node], library: str) -> bool:
    """`t.assert.ok("booted")` is how `t.pass("booted")` is written where there is no `pass`."""
    kinds = ["string" if argument.type == "template_string" else argument.type for argument in given]
    is_worded = kinds in (["true", "string"], ["string"])
    lifetime = lowerer.lifetime
    if lifetime is None or not (is_worded or kinds == ["true"]):
        return False
    is_awaited = lowerer.optional_depth > 0 and not lifetime.is_done_at_once
    return is_awaited or (library == CONTEXT and (is_worded or lifetime.counts_checks))


def passed(lowerer: FunctionLowerer, call: Node) -> form.Node:
    """It claims nothing about a value, and at most that this place is reached."""
    if lowerer.lifetime and lowerer.lifetime.counts_checks:
        return lowerer.check(call, form.Not(form.OpaqueValue()), form.RECORDED)
    if lowerer.optional_depth:
        lowerer.signals.append(call)
    return form.OpaqueValue()
