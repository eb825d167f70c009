"""Lowers statements."""

import re
from collections.abc import Callable

from tree_sitter import Node

from testcritic.analysis import form
from testcritic.analysis.walk import contains
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.lowering import builtins, detached, expressions, subjects, variables
from testcritic.languages.javascript.lowering.handlers import attempt, caught_name
from testcritic.languages.javascript.lowering.unit import Unit
from testcritic.languages.javascript.syntax import children, field, text
from testcritic.languages.javascript.vocabulary import TIMERS

Body = list[form.Node]

_FORBIDS = re.compile(rb"(?i)\b(?:should|must)(?: ?n[o']?t| never)\b|\bno \w+ should\b|unexpected call|unreachable")


def lower(unit: Unit, node: Node) -> Body:
    lowering = _LOWERINGS.get(node.type)
    return lowering(unit, node) if lowering else []


def sequence(unit: Unit, statements: list[Node]) -> Body:
    """A function declaration can be called from above."""
    declared = [node for node in statements if node.type in syntax.FUNCTION_DECLARATIONS]
    body = [variables.assign(unit, field(node, "name"), unit.value(node)) for node in declared]
    for node in statements:
        body += lower(unit, node)
    return body


def _block(unit: Unit, node: Node) -> Body:
    with unit.inside(node):
        return sequence(unit, node.named_children)


def _declaration(unit: Unit, node: Node) -> Body:
    body: Body = []
    for declarator in children(node):
        name, value = field(declarator, "name"), declarator.child_by_field_name("value")
        if value is not None:
            body.append(variables.assign(unit, name, _initial(unit, name, syntax.unwrap(value))))
        elif node.type != "variable_declaration" or syntax.holder(syntax.holder(node)).type in syntax.FUNCTIONS:
            # A `var` in a loop keeps the value of the last round.
            body.append(variables.assign(unit, name, form.Const(None)))
    return body


def _initial(unit: Unit, name: Node, value: Node) -> form.Node:
    """A promise in a variable that nothing reads is as good as dropped, and keeping a timer's id waits for nothing."""
    is_lost = syntax.called_name(value) in TIMERS
    if syntax.method_call(value)[1] in ("then", "catch", "map") and (binding := unit.scope.find(text(name))):
        is_lost = not binding.uses
    return (detached.lower(unit, value) if is_lost else None) or unit.value(value)


def _if(unit: Unit, node: Node) -> Body:
    condition, alternative = syntax.unwrap(field(node, "condition")), node.child_by_field_name("alternative")
    test = unit.value(condition)
    with unit.optional():
        then = lower(unit, field(node, "consequence"))
        otherwise = lower(unit, children(alternative)[0]) if alternative else []
    if contains([*then, *otherwise], form.Fail) and subjects.narrows(unit, node, condition):
        test = form.Other([test])
    return [expressions.branch(unit, condition, test, then, otherwise)]


def _switch(unit: Unit, node: Node) -> Body:
    """Each case may run or not, which also covers falling through."""
    subject, cases = syntax.unwrap(field(node, "value")), field(node, "body")
    body: Body = [form.Other([unit.value(subject)])]
    with unit.inside(cases), unit.optional():
        for case in children(cases):
            test = form.Other(unit.values(case.children_by_field_name("value")))
            steps = sequence(unit, case.children_by_field_name("body"))
            body.append(expressions.branch(unit, subject, test, steps, []))
    return [*body, form.Label()]


def _for(unit: Unit, node: Node) -> Body:
    with unit.inside(node):
        start, condition, step = (_clause(node, name) for name in ("initializer", "condition", "increment"))
        before = [] if start is None else lower(unit, start) or [unit.value(start)]
        test = unit.value(condition) if condition else None
        body = _rounds(unit, node)
        steps = [unit.value(step)] if step else []
        return [*before, form.Loop(syntax.span(condition or node), body, condition=test, step=steps)]


def _clause(loop: Node, name: str) -> Node | None:
    clause = loop.child_by_field_name(name)
    if clause is None or clause.type in ("empty_statement", ";"):
        return None
    return children(clause)[0] if clause.type == "expression_statement" else clause


def _for_each(unit: Unit, node: Node) -> Body:
    source = syntax.unwrap(field(node, "right"))
    over = builtins.looped_over(unit, source)
    with unit.inside(node):
        return [
            form.Loop(
                syntax.span(source), [*variables.unknown(unit, field(node, "left")), *_rounds(unit, node)], over=over
            )
        ]


def _while(unit: Unit, node: Node) -> Body:
    condition = syntax.unwrap(field(node, "condition"))
    test, body = unit.value(condition), _rounds(unit, node)
    if node.type == "do_statement":
        return [form.Loop(syntax.span(condition), body, step=[form.Other([test])])]
    return [form.Loop(syntax.span(condition), body, condition=test)]


def _rounds(unit: Unit, loop: Node) -> Body:
    with unit.optional():
        return lower(unit, field(loop, "body"))


def _try(unit: Unit, node: Node) -> Body:
    tried, clause = field(node, "body"), node.child_by_field_name("handler")
    statement = form.Try(_block(unit, tried))
    if clause is not None:
        block = field(clause, "body")
        with unit.inside(clause), unit.optional():
            name = caught_name(unit, clause.child_by_field_name("parameter"))
            if statement.body and type(statement.body[-1]) is form.Fail and statement.body[-1].throws:
                unit.own_errors.add(name)
            header = syntax.span(clause, clause.children[-2])
            statement.handlers.append(form.Handler(header, [form.ANY_ERROR], _block(unit, block), name))
        attempt(unit, statement, [tried], clause)
    if final := node.child_by_field_name("finalizer"):
        statement.final = _block(unit, field(final, "body"))
    return [statement]


def _return(unit: Unit, node: Node) -> Body:
    return returned(unit, node, next(iter(children(node)), None))


def returned(unit: Unit, place: Node, value: Node | None) -> Body:
    span = syntax.span(place)
    if value is None:
        return [form.Exit(span, "return")]
    lowered = unit.value(value)
    is_ignored = _is_ignored_by_runner(unit, syntax.unwrap(value))
    if is_ignored and type(lowered) is form.Name:
        # To the analysis, a handler that reads its error keeps it.
        return [form.Exit(span, "return")]
    if is_ignored or type(lowered) in (form.Exit, form.Log):
        return [lowered, form.Exit(span, "return")]
    return [form.Exit(span, "return", lowered)]


def _is_ignored_by_runner(unit: Unit, value: Node) -> bool:
    """A runner neither calls a function that a test returns, nor throws an error that it returns."""
    if unit.lifetime is None or not unit.lifetime.has_known_runner or syntax.enclosing_function(value) != unit.function:
        return False
    binding = unit.scope.find(text(value)) if value.type == "identifier" else None
    return value.type in syntax.FUNCTIONS or (binding is not None and binding.scope.node.type == "catch_clause")


def _throw(unit: Unit, node: Node) -> Body:
    error = children(node)[0]
    if unit.test and unit.module.mentions(_FORBIDS, error) and syntax.enclosing_function(node) != unit.function:
        # By its words it marks a callback that must not be called, and is no stand-in for a failing dependency.
        unit.signals.append(node)
    is_assertion = error.type == "new_expression" and text(syntax.callee(error)).endswith("AssertionError")
    return [form.Fail(syntax.span(node), [unit.value(error)], "Error", deliberate=is_assertion)]


def _jump(unit: Unit, node: Node) -> Body:
    span = syntax.span(node)
    if node.child_by_field_name("label"):
        return [form.Exit(span, "goto")]
    if node.type == "continue_statement":
        return [form.Exit(span, "continue")]
    owners = (parent.type for parent in syntax.ancestors(node) if parent.type in (*syntax.LOOPS, "switch_body"))
    return [form.Exit(span, "goto" if next(owners, "") == "switch_body" else "break")]


def _class(unit: Unit, node: Node) -> Body:
    return [variables.assign(unit, field(node, "name"), unit.value(field(node, "body"))), *_heritage(unit, node)]


def _heritage(unit: Unit, node: Node) -> Body:
    return unit.values(child for child in children(node) if child.type in ("class_heritage", "decorator"))


_LOWERINGS: dict[str, Callable[[Unit, Node], Body]] = {
    **dict.fromkeys(syntax.DECLARATIONS, _declaration),
    **dict.fromkeys(("class_declaration", "abstract_class_declaration"), _class),
    "expression_statement": lambda unit, node: [unit.effect(children(node)[0])],
    "statement_block": _block,
    "if_statement": _if,
    "switch_statement": _switch,
    "for_statement": _for,
    "for_in_statement": _for_each,
    "while_statement": _while,
    "do_statement": _while,
    "try_statement": _try,
    "return_statement": _return,
    "throw_statement": _throw,
    "break_statement": _jump,
    "continue_statement": _jump,
    "labeled_statement": lambda unit, node: [*lower(unit, field(node, "body")), form.Label()],
    "with_statement": lambda unit, node: [form.Unknown(syntax.span(node), "a `with` statement"), form.Label()],
}
