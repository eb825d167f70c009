"""Sorts a call: a check, a part of the runner, a helper, or code under test."""

import re

from tree_sitter import Node

from testcritic.analysis import form
from testcritic.languages.javascript import syntax, vocabulary
from testcritic.languages.javascript.lowering import (
    assertions,
    builtins,
    expectations,
    mocks,
    promises,
    runner,
    supertest,
)
from testcritic.languages.javascript.lowering.chains import root_name
from testcritic.languages.javascript.lowering.unit import Unit
from testcritic.languages.javascript.resolver import CONTEXT, EXECUTOR, Defined, External, Target, as_function
from testcritic.languages.javascript.syntax import field, text
from testcritic.languages.javascript.waiting import CHAINING

_EXPECTS_NO_ERROR = re.compile(r"(?i)not?_?throw|(?:no|without)_?error")
_MOCKS_MODULES = re.compile(rb"\b(?:jest|vi)\.\w*(?i:mock|spyOn)|sinon|proxyquire|mock\.m")
_RETURNS_VALUE = re.compile(rb"\breturn +[^;}\s]")
_TYPE_CHECK = re.compile(r"expectTypeOf|assertType$|expectType$")
_VERIFIES_MOCKS = re.compile(rb"sinon|nock|[mM]ock")


def call(unit: Unit, node: Node) -> form.Node:
    function = syntax.callee(node)
    is_method, name = function.type == "member_expression", syntax.called_name(node)
    if is_method and name in CHAINING:
        return promises.chain(unit, node)
    if _checks_a_type(node, function, name):
        # The type checker runs it, wherever it stands.
        unit.check_unless_other(node)
        return form.Other(_arguments(unit, node))
    target = unit.resolve(function)
    if isinstance(target, External) and (known := _of_library(unit, node, target)):
        return known
    if is_method and (known := _of_method(unit, node, syntax.unwrap(field(function, "object")), name)):
        return known
    if name and unit.surroundings.is_declared_check(function):
        return unit.opaque_check(node, _operands(unit, node, function))
    if unit.stubbed and (stub := mocks.stubbed_callee(unit, function, syntax.arguments(node))):
        return form.Call(syntax.span(node), stub, _arguments(unit, node))
    if defined := as_function(target):
        return _of_project(unit, node, function, defined, name)
    return _unread(unit, node, function, target, name)


def _checks_a_type(node: Node, function: Node, name: str) -> bool:
    if name.startswith("to"):
        return _TYPE_CHECK.match(text(function)) is not None
    return (
        name.startswith(("assert", "expect"))
        and bool(_TYPE_CHECK.match(name) or node.child_by_field_name("type_arguments"))
        and name != "expect"
    )


def _of_library(unit: Unit, node: Node, target: External) -> form.Node | None:
    path, first = target.path, target.path[:1]
    if first == ("expect",):
        return expectations.expectation(unit, node, External(target.module, (*path, "()")))
    if path[:2] == ("sinon", "assert"):
        return assertions.assertion(unit, node, path[2:], "sinon")
    if first == ("assert",) or (first == ("should",) and path[-1] != "should"):
        return assertions.assertion(unit, node, path[1:], target.module)
    if target.module in (CONTEXT, EXECUTOR) and (known := runner.callback(unit, node, target)):
        return known
    return mocks.made(unit, node, target) or runner.utility(unit, node, target) or builtins.function(unit, node, target)


def _of_method(unit: Unit, node: Node, receiver: Node, name: str) -> form.Node | None:
    if check := expectations.should(unit, node):
        return check
    if name in mocks.STUBBING:
        return mocks.stubbing(unit, node, receiver, name)
    if name in mocks.RECORDS:
        return mocks.record(unit, node)
    if name == "end" and (ended := supertest.ended(unit, node, receiver)):
        return ended
    if receiver.type == "this" and name == "skip":
        return form.Exit(syntax.span(node), "skip")
    # A class of the project may have a `map` or an `includes` of its own.
    return None if as_function(unit.resolve(syntax.callee(node))) else builtins.method(unit, node, receiver, name)


def _of_project(unit: Unit, node: Node, function: Node, target: Defined, name: str) -> form.Node:
    span, module = syntax.span(node), target.scope.module
    if module is unit.module and syntax.within(target.node, unit.function):
        unit.helper_calls += 1
        return form.Call(span, unit.value(function), _arguments(unit, node))
    part = unit.surroundings.part_played(module, name)
    if part == "helper":
        unit.helper_calls += 1
        if _EXPECTS_NO_ERROR.search(name):
            unit.check_unless_other(node)
        helper = unit.surroundings.helper(target, function, name)
        lowered = form.Call(span, helper, _arguments(unit, node))
        # The receiver may hold callbacks that the method runs.
        is_own = function.type == "member_expression" and _starts_locally(unit, function)
        return form.Other([unit.value(function), lowered]) if is_own else lowered
    if part == "maybe" or (part == "other" and _only_guards(target)):
        unit.maybe_helpers.append(unit.surroundings.helper(target, function, name))
    is_async = syntax.is_async(target.node) and not syntax.is_generator(target.node)
    is_promise = is_async and not unit.module.mentions(_MOCKS_MODULES)
    return form.Call(span, unit.value(function), _arguments(unit, node), "promise" if is_promise else "")


def _only_guards(function: Defined) -> bool:
    if function.node.type == "method_definition":
        return False
    return function.mentions(vocabulary.THROW_TEXT) and not function.mentions(_RETURNS_VALUE)


def _starts_locally(unit: Unit, function: Node) -> bool:
    root = root_name(function)
    binding = unit.scope.find(text(root)) if root.type == "identifier" else None
    return root.type != "identifier" or (binding is not None and unit.is_local(binding))


def _unread(unit: Unit, node: Node, function: Node, target: Target, name: str) -> form.Node:
    """A call of something whose source is not at hand."""
    if _is_known_check(unit, node, function, name):
        return unit.opaque_check(node, _operands(unit, node, function))
    if _may_check(unit, function, target, name):
        unit.helper_calls += 1
        what = f"`{name or 'a function'}`, whose source cannot be read"
        return form.Unknown(syntax.span(node), what, _operands(unit, node, function))
    kind: form.Kind = "object" if vocabulary.LISTING_QUERY.match(name) else ""
    return form.Call(syntax.span(node), unit.value(function), _arguments(unit, node), kind)


def _is_known_check(unit: Unit, node: Node, function: Node, name: str) -> bool:
    if vocabulary.THROWING_QUERY.match(name) or name in ("expectAsync", "waitUntil"):
        return True
    if function.type != "member_expression":
        return False
    if name in ("verify", "done", "verifyAll") and not syntax.arguments(node):
        return unit.module.mentions(_VERIFIES_MOCKS)
    return name in ("expect", "should") or vocabulary.MATCHER_NAME.match(name) is not None


def _may_check(unit: Unit, function: Node, target: Target, name: str) -> bool:
    if vocabulary.ASSERTING_NAME.match(name):
        return True
    if isinstance(target, Defined):
        # A function that some call has built.
        return False
    is_checking = vocabulary.CHECKING_NAME.match(name) is not None
    if function.type == "identifier" and is_checking:
        return True
    if isinstance(target, External):
        if target.module in vocabulary.PLAIN_PACKAGES or target.module.startswith("@testing-library"):
            return False
        if target.module:
            is_tester = any(part.endswith("Tester") for part in target.path)
            return is_checking or is_tester or vocabulary.TEST_WORD.search(target.module) is not None
        is_plain = target.path[0] in vocabulary.PLAIN_GLOBALS or target.path[0][0].isupper()
        return not is_plain and (len(target.path) == 1 or is_checking or target.path[0] == "cy")
    return False


def _arguments(unit: Unit, node: Node) -> list[form.Node]:
    return unit.values(syntax.arguments(node))


def _operands(unit: Unit, node: Node, function: Node) -> list[form.Node]:
    return [unit.value(function), *_arguments(unit, node)]
