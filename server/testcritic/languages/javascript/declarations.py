"""Decides what calling something declares: a test, a suite or a hook."""

import re

from msgspec import Struct
from msgspec.structs import replace
from tree_sitter import Node

from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.resolver import CALLED, UNTRACED, Defined, External, Resolver, as_function
from testcritic.languages.javascript.runners import BY_MODULE, UNKNOWN, Runner
from testcritic.languages.javascript.scopes import Scope
from testcritic.languages.javascript.syntax import field, text
from testcritic.languages.javascript.vocabulary import CONTEXT, HOOKS, SUITES, TESTS

# Each of these is called, and what it returns declares the test.
_FACTORIES = frozenset({"each", "for", "skipIf", "runIf", "if", "todoIf", "failingIf", "extend", "prop"})
_MODIFIERS = _FACTORIES | {
    *(CALLED, "only", "skip", "todo", "fixme", "concurrent", "sequential", "serial", "parallel", "shuffle"),
    # "?" is computed, as in `it[onLinux ? "only" : "skip"]`.
    *("fails", "failing", "?"),
}
# A project's own modifier, such as `it.skipIfNotTouch`.
_CONDITION = re.compile(r"(?:skip|only|run)(?:If|Unless|On|In|For|When)[A-Z]")
_CONDITIONS = frozenset({"skipIf", "runIf", "if", "todoIf"})
_DECLARES = re.compile(rb"\b(?:it|test|describe|suite)\b")
_NOT_CALLBACKS = frozenset({"object", "number", "string", "template_string", "undefined", "null", "array"})


class Role(Struct, frozen=True):
    """What calling something declares."""

    # "test", "suite", or the name of a hook.
    kind: str
    words: frozenset[str]
    library: str
    # Which arguments of a project's own wrapper are the title and the function.
    positions: tuple[int, int] | None = None


class Roles:
    def __init__(self, resolver: Resolver) -> None:
        self.resolver = resolver
        # The runner that the file's tests are imported from.
        self.runner: Runner | None = None
        # The ids of the calls in wrappers that only pass a test on. The wrapper's own calls stand for them.
        self.forwarding: set[int] = set()
        self._wrappers: dict[int, Role | None] = {}
        self._roles: dict[tuple[Scope, bytes | None], Role | None] = {}

    def of(self, function: Node, scope: Scope) -> Role | None:
        key = scope, function.text
        if key not in self._roles:
            self._roles[key] = self._find_role(function, scope)
        return self._roles[key]

    def _find_role(self, function: Node, scope: Scope) -> Role | None:
        target = self.resolver.resolve(function, scope)
        if isinstance(target, External):
            runner = self.runner if target.module == CONTEXT else BY_MODULE.get(target.module)
            return _role(target.path, target.module, runner or UNKNOWN)
        if function.type == "identifier" and (defined := as_function(target)) and (role := self._wrapped(defined)):
            return role
        # The project's own wrapper of `it` or `describe`.
        path = tuple(syntax.dotted(function).replace(CALLED, f".{CALLED}").split("."))
        return _role(path, UNTRACED, UNKNOWN) if path[0] in TESTS or path[0] in SUITES else None

    def _wrapped(self, function: Defined) -> Role | None:
        """What a function declares if it hands a title and a function, as it got them, to `it` or `describe`."""
        key = function.node.id
        if key not in self._wrappers:
            self._wrappers[key] = None  # Ends a cycle.
            names = [text(pattern) for pattern in syntax.parameters(function.node)]
            is_possible = len(names) > 1 and function.mentions(_DECLARES)
            calls = (node for node in syntax.own_nodes(function.node) if node.type == "call_expression")
            roles = {call.id: self._forwarded(call, function, names) for call in calls} if is_possible else {}
            found = [role for role in roles.values() if role]
            if found and len({(role.kind, role.positions) for role in found}) == 1:
                # Which of its calls is made is only known at run time.
                words = frozenset.intersection(*(role.words for role in found))
                self._wrappers[key] = replace(found[0], words=words)
                self.forwarding.update(call for call, role in roles.items() if role)
        return self._wrappers[key]

    def _forwarded(self, call: Node, wrapper: Defined, parameters: list[str]) -> Role | None:
        given = syntax.arguments(call)
        body = callback_among(given)
        if body is None or text(body) not in parameters:
            return None
        title = next((index for index, name in enumerate(parameters) if name in re.split(r"\W", text(given[0]))), None)
        role = self.of(field(call, "function"), wrapper.scope.module.scope_at(call))
        if role is None or title is None or role.kind in HOOKS or not _FACTORIES.isdisjoint(role.words - _CONDITIONS):
            return None
        return None if role.positions else replace(role, positions=(title, parameters.index(text(body))))


def _role(path: tuple[str, ...], library: str, runner: Runner) -> Role | None:
    path = tuple(word for own in path for word in runner.synonyms.get(own, (own,)))
    if runner.has_flat_suites and library != CONTEXT:
        # `QUnit.skip(title, …)` and `QUnit.test.each(title, rows, …)`.
        path = ("test", *path) if path[:1] in (("only",), ("skip",), ("todo",), ("?",)) else path
        path = (*path, CALLED) if path[-1:] in (("each",), ("if",)) else path
    if len(path) == 2 and path[0] in TESTS and _CONDITION.match(path[1]):
        path = path[:1]
    # `test.describe` and `test.beforeEach`, also on what `test.extend(…)` returns.
    start = max((index for index, name in enumerate(path) if name in SUITES or name in HOOKS), default=0)
    if not path or path[-1] in _FACTORIES or not _MODIFIERS.issuperset(path[start + 1 :]):
        return None
    if start and not (path[0] in TESTS and _MODIFIERS.issuperset(path[1:start])):
        return None
    name = path[start]
    if CALLED in path and _FACTORIES.isdisjoint(path):
        return None
    kind = "test" if name in TESTS else "suite" if name in SUITES else name if name in HOOKS else None
    return Role(kind, frozenset(path), library) if kind else None


def callback_among(given: list[Node]) -> Node | None:
    for argument in reversed(given):
        if argument.type in syntax.FUNCTIONS:
            return argument
    others = [argument for argument in given[1:] if argument.type not in _NOT_CALLBACKS]
    return others[0] if others else None
