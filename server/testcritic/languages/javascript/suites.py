"""Finds the suites, hooks and tests that a file declares."""

import re

from msgspec import Struct
from msgspec.structs import replace
from tree_sitter import Node

from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.resolver import CALLED, UNTRACED, Defined, External, Resolver, as_function
from testcritic.languages.javascript.runners import AVA, BY_MODULE, PLAYWRIGHT, UNKNOWN, Runner
from testcritic.languages.javascript.scopes import SCOPES, Module, Scope
from testcritic.languages.javascript.syntax import field, text
from testcritic.languages.javascript.vocabulary import CONTEXT, HOOKS, SUITES, TESTS

# Each of these is called, and what it returns declares the test.
_FACTORIES = frozenset({"each", "for", "skipIf", "runIf", "if", "todoIf", "failingIf", "extend", "prop"})
_MODIFIERS = _FACTORIES | {
    *(CALLED, "only", "skip", "todo", "fixme", "concurrent", "sequential", "serial", "parallel", "shuffle"),
    # "?" is computed, as in `it[onLinux ? "only" : "skip"]`.
    *("fails", "failing", "?"),
}
_SKIPS = frozenset({"skip", "todo", "fixme", "xit", "xtest", "xspecify", "xdescribe", "xcontext"})
# A project's own modifier, such as `it.skipIfNotTouch`.
_CONDITION = re.compile(r"(?:skip|only|run)(?:If|Unless|On|In|For|When)[A-Z]")
_CONDITIONS = frozenset({"skipIf", "runIf", "if", "todoIf"})
_TITLES = ("string", "template_string")
_NO_TITLE = "<anonymous>"
_DECLARES = re.compile(rb"\b(?:it|test|describe|suite)\b")
_NOT_CALLBACKS = frozenset({"object", "number", "string", "template_string", "undefined", "null", "array"})
_SUBTEST = re.compile(rb"(?:test|it|describe)(?:\.\w+)?\(\s*['\"`]|\bt\w?\.test\(|\.step\(")


class Role(Struct, frozen=True):
    """What calling something declares."""

    # "test", "suite", or the name of a hook.
    kind: str
    words: frozenset[str]
    library: str
    # Which arguments of a project's own wrapper are the title and the function.
    positions: tuple[int, int] | None = None


class Hook(Struct, frozen=True):
    name: str
    callback: Node
    scope: Scope


class Suite(Struct):
    prefix: str
    skipped: bool
    parent: "Suite | None"
    hooks: list[Hook] = []
    # The last suite in it that has no function, and so takes the tests that follow.
    open: "Suite | None" = None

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
        # The runner that the file's tests are imported from.
        self.runner: Runner | None = None
        self._wrappers: dict[int, Role | None] = {}
        self._roles: dict[tuple[Scope, bytes | None], Role | None] = {}
        # Named functions wait until it is known which suites call them.
        self._named: list[tuple[Node, Scope, Suite]] = []
        self._callers: dict[int, list[Suite]] = {}

    def collect(self) -> list[Declared]:
        self._enter(self.module.root, self.module.scope, Suite("", False, None))
        while self._named:
            called = (index for index, (node, _, _) in enumerate(self._named) if node.id in self._callers)
            function, scope, suite = self._named.pop(next(called, 0))
            callers = self._callers.get(function.id, ())
            if function.id not in self.callbacks and not self._wrappers.get(function.id):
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
                self._named.append((child, scope, suite.open or suite))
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
                self._callers.setdefault(target.node.id, []).append(suite.open or suite)
            # What a macro's parameters are is known only once a test names it.
            return syntax.called_name(call) == "macro"
        given = syntax.arguments(call)
        if role.positions:
            given = [given[index] for index in role.positions] if max(role.positions) < len(given) else []
        if not given:
            return False
        self.runner = self.runner or BY_MODULE.get(role.library)
        if role.kind in HOOKS:
            self._add_hook(suite, role.kind, _callback(given) or given[0], scope)
            return True
        title_node = option(given[:1], "name") or given[0]
        callback = self._body(given, role, scope)
        is_written = callback is not None and callback.type in syntax.FUNCTIONS
        if not is_written and not (role.library != UNTRACED and _is_title(given, role)):
            return False
        if role.kind == "test" and callback == given[0] and self.runner is PLAYWRIGHT:
            # `test.skip(({ browserName }) => …)` holds a condition.
            return False
        title = self._title(callback if callback and title_node.type == "object" else title_node)
        suite = suite if role.kind == "suite" else suite.open or suite
        skipped = suite.skipped or not _SKIPS.isdisjoint(role.words) or (self.runner is not AVA and _skips(given))
        if role.kind == "suite":
            is_unnamed = title == _NO_TITLE and self.runner is PLAYWRIGHT
            inner = Suite(suite.prefix if is_unnamed else f"{suite.prefix}{title} > ", skipped, suite)
            if self.runner and self.runner.has_flat_suites:
                self._open(suite, inner, given, callback, scope)
            self._enter(callback, scope, inner)
        else:
            self._add(Declared(call, title, title_node, callback, scope, suite, role, skipped or callback is None))
        return True

    def _body(self, given: list[Node], role: Role, scope: Scope) -> Node | None:
        """AVA passes whatever follows a test's function on to it."""
        if BY_MODULE.get(role.library) is AVA:
            has_title = not as_function(self.resolver.resolve(given[0], scope))
            return next(iter(given[has_title:]), None)
        return _callback(given) or option(given, "fn")

    def _add_hook(self, suite: Suite, name: str, callback: Node, scope: Scope) -> None:
        suite.hooks.append(Hook(name, callback, scope))
        self._register(callback, scope)

    def _open(self, parent: Suite, suite: Suite, given: list[Node], callback: Node | None, scope: Scope) -> None:
        """A module of QUnit's has its hooks in an object, or gets them as its function's parameter."""
        for name in sorted(HOOKS):
            if hook := option(given, name):
                self._add_hook(suite, name, hook, scope)
        if callback and (function := as_function(self.resolver.resolve(callback, scope))):
            self.resolver.callbacks[function.node.id] = 1
            parent.open = None if parent.parent else parent.open
        else:
            parent.open = suite

    def _enter(self, callback: Node | None, scope: Scope, suite: Suite) -> None:
        if callback is None:
            return
        if callback.type != "identifier":
            self._walk(callback, scope, suite)
            suite.open = None
        elif isinstance(target := self.resolver.resolve(callback, scope), Defined):
            self._callers.setdefault(target.node.id, []).append(suite)

    def _add(self, test: Declared) -> None:
        self.tests.append(test)
        callback = test.callback
        if callback is None:
            return
        self._register(callback, test.scope, takes_row=not {"each", "prop"}.isdisjoint(test.role.words))
        if test.role.library not in ("", "vitest") and self.module.mentions(_SUBTEST, callback):
            count = len(self.tests)
            self._walk(callback, test.scope, Suite(f"{test.suite.prefix}{test.title} > ", test.skipped, test.suite))
            test.has_subtests = len(self.tests) > count

    def _register(self, callback: Node, scope: Scope, takes_row: bool = False) -> None:
        target = self.resolver.resolve(callback, scope) if callback.type == "identifier" else None
        function = target.node if isinstance(target, Defined) else callback
        self.callbacks.add(function.id)
        if self.runner and self.runner.passes_checks:
            self.resolver.callbacks[function.id] = 1
        elif not takes_row:
            self.resolver.callbacks[function.id] = 2

    def _role_of(self, function: Node, scope: Scope) -> Role | None:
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
            roles = [self._forwarded(call, function, names) for call in calls] if is_possible else []
            found = [role for role in roles if role]
            if found and len({(role.kind, role.positions) for role in found}) == 1:
                # Which of its calls is made is only known at run time.
                words = frozenset.intersection(*(role.words for role in found))
                self._wrappers[key] = replace(found[0], words=words)
        return self._wrappers[key]

    def _forwarded(self, call: Node, wrapper: Defined, parameters: list[str]) -> Role | None:
        given = syntax.arguments(call)
        passed = [parameters.index(text(argument)) for argument in given[1:] if text(argument) in parameters]
        if not passed or any(argument.type in syntax.FUNCTIONS for argument in given):
            return None
        title = next((index for index, name in enumerate(parameters) if name in re.split(r"\W", text(given[0]))), None)
        role = self._role_of(field(call, "function"), wrapper.scope.module.scope_at(call))
        if role is None or title is None or role.kind in HOOKS or not _FACTORIES.isdisjoint(role.words - _CONDITIONS):
            return None
        return None if role.positions else replace(role, positions=(title, passed[0]))

    def _title(self, node: Node) -> str:
        kind = node.type
        if kind in syntax.FUNCTIONS or kind == "object":
            name = node.child_by_field_name("name")
            return text(name) if name else _NO_TITLE
        written = self.module.written(node)
        if kind in ("string", "template_string"):
            return syntax.unescape(written[1:-1])
        return syntax.string_value(node) or " ".join(written.split())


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


def _callback(given: list[Node]) -> Node | None:
    for argument in reversed(given):
        if argument.type in syntax.FUNCTIONS:
            return argument
    others = [argument for argument in given[1:] if argument.type not in _NOT_CALLBACKS]
    return others[0] if others else None


def _is_title(given: list[Node], role: Role) -> bool:
    """Playwright's `test.skip(onWindows, "why")` declares nothing."""
    return given[0].type in _TITLES or role.words.isdisjoint((*_SKIPS, "failing"))


def _skips(given: list[Node]) -> bool:
    values = (option(given, name) for name in ("skip", "todo", "ignore"))
    return any(value and (value.type == "true" or syntax.string_value(value)) for value in values)


def option(given: list[Node], name: str) -> Node | None:
    """The value of an entry in any of the arguments that are written as objects."""
    entries = (entry for options in given if options.type == "object" for entry in syntax.children(options))
    entry = next((entry for entry in entries if syntax.member_name(entry) == name), None)
    return entry and syntax.unwrap(entry.child_by_field_name("value") or entry)
