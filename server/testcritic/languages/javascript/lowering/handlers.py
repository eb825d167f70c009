"""What `done` and counted checks add to a `try`, or to a promise's `catch`."""

from tree_sitter import Node

from testcritic.analysis import form
from testcritic.analysis.walk import contains
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.lowering.unit import Unit


def caught_name(unit: Unit, pattern: Node | None) -> str:
    binding = unit.scope.find(syntax.text(pattern)) if pattern and pattern.type == "identifier" else None
    return binding.id if binding else ""


def attempt(unit: Unit, statement: form.Try, tried: list[Node], caught: Node) -> form.Try:
    """Adds the failure that comes when the test does not finish, or runs too few checks."""
    (handler,) = statement.handlers
    ends_on_success = [call for call in unit.finishes if any(syntax.within(call, part) for part in tried)]
    ends_on_error = [call for call in unit.finishes if syntax.within(call, caught)]
    if ends_on_success and not ends_on_error:
        handler.body.append(_time_out(ends_on_success[0]))
    elif ends_on_error and not ends_on_success:
        statement.otherwise.append(_time_out(ends_on_error[0]))
    elif unit.lifetime and unit.lifetime.counts_checks and contains(handler.body, form.Check, form.Helper):
        statement.otherwise.append(_time_out(caught))
    is_forced = contains(statement.otherwise, form.Fail) or (handler.body and type(handler.body[-1]) is form.Exit)
    if is_forced and contains(handler.body, form.Check):
        # The handler must run, so a check for the error's presence sees code that rejects with nothing.
        handler.name = ""
    return statement


def _time_out(node: Node) -> form.Node:
    return form.Fail(syntax.span(node), throws=form.RECORDED, stops=False)
