"""Finds the suites, hooks and tests that a file declares."""

import re

from msgspec import Struct
from tree_sitter import Node

from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.resolver import CALLED, UNTRACED, Defined, External, Resolver
from testcritic.languages.javascript.scopes import SCOPES, Module, Scope
from testcritic.languages.javascript.syntax import field, text
from testcritic.languages.javascript.vocabulary import HOOKS, SUITES, TESTS

# Each of these is called, and what it returns declares the test.
_FACTORIES = frozenset({"each", "for", "skipIf", "runIf", "if", "todoIf", "extend"})
_MODIFIERS = _FACTORIES | {
    *(CALLED, "only", "skip", "todo", "fixme", "concurrent", "sequential", "serial", "parallel", "shuffle"),
    *("fails", "failing"),
}
_SKIPS = frozenset({"skip", "todo", "fixme", "xit", "xtest", "xspecify", "xdescribe", "xcontext"})
# A project's own modifier, such as `it.skipIfNotTouch`.
_CONDITION = re.compile(r"(?:skip|only|run)(?:If|Unless|On|In|For|When)[A-Z]")
_NOT_CALLBACKS = frozenset({"object", "number", "string", "template_string", "undefined", "null", "array"})
_SUBTEST = re.compile(rb"(?:test|it|describe)(?:\.\w+)?\(\s*['\"`]|\bt\w?\.test\(")


class Role(Struct, frozen=True):
    """What calling something declares."""

    # "test", "suite", or the name of a hook.
    kind: str
    words: frozenset[str]
    library: str


class Hook(Struct, frozen=True):
    name: str
    callback: Node
    scope: Scope


class Suite(Struct):
    prefix: str
    skipped: bool
    parent: "Suite | None"
    hooks: list[Hook] = []

    def all_hooks(self) -> list[Hook]:
        return [*self.parent.all_hooks(), *self.hooks] if self.parent else self.hooks


class Declared(Struct):
    """One `it(…)`."""

    call: Node
    title: str
    title_node: Node
    callback: Node | None
    scope: Scope
    suite: Suite
    role: Role
    skipped: bool
    has_subtests: bool = False


class Collector:
    def __init__(self, module: Module, resolver: Resolver) -> None:
        self.module = module
        self.resolver = resolver
        self.tests: list[Declared] = []
        # The ids of the functions that the runner calls, one at a time.
        self.callbacks: set[int] = set()
        self._roles: dict[tuple[Scope, bytes | None], Role | None] = {}
        # Named functions wait until it is known which suites call them.
        self._named: list[tuple[Node, Scope, Suite]] = []
        self._callers: dict[int, list[Suite]] = {}

    def collect(self) -> list[Declared]:
        self._walk(self.module.root, self.module.scope, Suite("", False, None))
        while self._named:
            called = (index for index, (node, _, _) in enumerate(self._named) if node.id in self._callers)
            function, scope, suite = self._named.pop(next(called, 0))
            callers = self._callers.get(function.id, ())
            if function.id not in self.callbacks:
                self._walk(function, scope, callers[0] if len(callers) == 1 else suite)
        return sorted(self.tests, key=lambda test: test.call.start_byte)

    def _walk(self, node: Node, scope: Scope, suite: Suite) -> None:
        if node.type in SCOPES:
            scope = scope.enter(node)
        for child in node.named_children:
            kind = child.type
            if kind == "expression_statement":
                child = child.named_children[0]
                kind = child.type
            if kind == "call_expression" and self._declares(child, scope, suite):
                continue
            if not self._may_declare(child):
                continue
            if kind in syntax.FUNCTION_DECLARATIONS or (
                kind in syntax.FUNCTIONS and node.type == "variable_declarator"
            ):
                self._named.append((child, scope, suite))
            else:
                self._walk(child, scope, suite)

    def _may_declare(self, node: Node) -> bool:
        """Tables of data are most of some files, and hold no call."""
        return self.module.data.find(b"(", node.start_byte, node.end_byte) >= 0

    def _declares(self, call: Node, scope: Scope, suite: Suite) -> bool:
        function = field(call, "function")
        role = self._role_of(function, scope)
        if role is None:
            if function.type == "identifier" and isinstance(target := self.resolver.resolve(function, scope), Defined):
                self._callers.setdefault(target.node.id, []).append(suite)
            return False
        given = syntax.arguments(call)
        if not given:
            return False
        if role.kind in HOOKS:
            suite.hooks.append(Hook(role.kind, given[0], scope))
            self._register(given[0], scope)
            return True
        callback = _callback(given)
        is_written = callback is not None and callback.type in syntax.FUNCTIONS
        if not is_written and not (role.library != UNTRACED and _is_title(given[0], role)):
            return False
        title = self._title(given[0])
        skipped = suite.skipped or not _SKIPS.isdisjoint(role.words) or (len(given) > 1 and _skips(given))
        if role.kind == "suite":
            self._enter(callback, scope, Suite(f"{suite.prefix}{title} > ", skipped, suite))
        else:
            self._add(Declared(call, title, given[0], callback, scope, suite, role, skipped or callback is None))
        return True

    def _enter(self, callback: Node | None, scope: Scope, suite: Suite) -> None:
        if callback is None:
            return
        if callback.type != "identifier":
            self._walk(callback, scope, suite)
        elif isinstance(target := self.resolver.resolve(callback, scope), Defined):
            self._callers.setdefault(target.node.id, []).append(suite)

    def _add(self, test: Declared) -> None:
        self.tests.append(test)
        callback = test.callback
        if callback is None:
            return
        self._register(callback, test.scope, takes_row="each" in test.role.words)
        if test.role.library not in ("", "vitest") and self.module.mentions(_SUBTEST, callback):
            count = len(self.tests)
            self._walk(callback, test.scope, Suite(f"{test.suite.prefix}{test.title} > ", test.skipped, test.suite))
            test.has_subtests = len(self.tests) > count

    def _register(self, callback: Node, scope: Scope, takes_row: bool = False) -> None:
        target = self.resolver.resolve(callback, scope) if callback.type == "identifier" else None
        function = target.node if isinstance(target, Defined) else callback
        self.callbacks.add(function.id)
        if not takes_row:
            self.resolver.callbacks.add(function.id)

    def _role_of(self, function: Node, scope: Scope) -> Role | None:
        key = scope, function.text
        if key not in self._roles:
            self._roles[key] = self._find_role(function, scope)
        return self._roles[key]

    def _find_role(self, function: Node, scope: Scope) -> Role | None:
        target = self.resolver.resolve(function, scope)
        if isinstance(target, External):
            return _role(target.path, target.module)
        # The project's own wrapper of `it` or `describe`.
        path = tuple(syntax.dotted(function).replace(CALLED, f".{CALLED}").split("."))
        return _role(path, UNTRACED) if path[0] in TESTS or path[0] in SUITES else None

    def _title(self, node: Node) -> str:
        kind = node.type
        if kind in syntax.FUNCTIONS or kind == "object":
            name = node.child_by_field_name("name")
            return text(name) if name else "<anonymous>"
        written = self.module.written(node)
        if kind in ("string", "template_string"):
            return syntax.unescape(written[1:-1])
        return syntax.string_value(node) or " ".join(written.split())


def _role(path: tuple[str, ...], library: str) -> Role | None:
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


def _callback(given: list[Node]) -> Node | None:
    for argument in reversed(given):
        if argument.type in syntax.FUNCTIONS:
            return argument
    others = [argument for argument in given[1:] if argument.type not in _NOT_CALLBACKS]
    return others[0] if others else None


def _is_title(node: Node, role: Role) -> bool:
    """Playwright's `test.skip(onWindows, "why")` declares nothing."""
    return node.type in ("string", "template_string") or _SKIPS.isdisjoint(role.words)


def _skips(given: list[Node]) -> bool:
    for options in given:
        for option in syntax.children(options) if options.type == "object" else ():
            if option.type == "pair" and syntax.member_name(option) in ("skip", "todo"):
                value = field(option, "value")
                if value.type == "true" or syntax.string_value(value):
                    return True
    return False
