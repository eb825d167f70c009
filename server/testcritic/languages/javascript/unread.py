"""Finds the tests that a file declares in forms that cannot be listed."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from tree_sitter import Node

from testcritic.languages.base import Unread
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.resolver import External, Resolver, as_function
from testcritic.languages.javascript.scopes import Module
from testcritic.languages.javascript.suites import Declared
from testcritic.languages.javascript.syntax import children, field, text
from testcritic.languages.javascript.vocabulary import CHECKING_TEXT, CONTEXT_CHECKS, HOOKS, SUITES, TESTS

# By the global or the package that a declaration comes from.
_FRAMEWORKS = {
    **{"QUnit": "QUnit", "qunit": "QUnit", "Deno": "Deno.test", "uvu": "uvu", "Scenario": "CodeceptJS"},
    **{"RuleTester": "ESLint's RuleTester", "vows": "Vows", "@hapi/lab": "lab", "ospec": "ospec"},
}
_DECLARING_WORDS = TESTS | {"suite", "Scenario", "scenario", "spec"}
_DECLARING_NAME = re.compile(r"(?:it|test|should)[A-Z_]|.*(?:It|Test)$")
# `test.step("…", …)` and `it.before.each(…)` declare no test.
_OTHER_WORDS = HOOKS | {"step", "extend", "use", "macro", "mock", "on", "once"}
_CHECK = re.compile(
    rf"(?:chai\.)?(?:assert\w*(?:\.\w+)*|expect)$|.*\.should\.|(?:t|tap)\.(?:{'|'.join(CONTEXT_CHECKS)})$"
)
_TITLES = ("string", "template_string")


def find_unread(module: Module, resolver: Resolver, listed: list[Declared]) -> list[Unread]:
    finder = _Finder(module, resolver, listed)
    found = list(finder.search(module.root, is_loading=True))
    return found if found or listed else list(finder.script_checks(module.root))


class _Finder:
    def __init__(self, module: Module, resolver: Resolver, listed: list[Declared]) -> None:
        self._module, self._resolver = module, resolver
        self._listed = {test.call.id for test in listed}
        self._starts = [test.call.start_byte for test in listed]
        self._entered: set[int] = set()

    def search(self, node: Node, is_loading: bool) -> Iterator[Unread]:
        """`is_loading` is False inside a function that may only run once some test does."""
        for child in node.named_children:
            kind = child.type
            if child.id in self._listed or self._module.data.find(b"(", child.start_byte, child.end_byte) < 0:
                continue
            if kind == "call_expression":
                words = syntax.dotted(syntax.callee(child)).replace("()", "").split(".")
                if not _OTHER_WORDS.isdisjoint(words):
                    continue
                if (
                    SUITES.isdisjoint(words)
                    and not self._holds_listed(child)
                    and self._is_test(child, words, is_loading)
                ):
                    yield Unread(syntax.span(child).line, self._form_of(child, words))
                    continue
            elif form := None if self._starts else _member_form(child):
                yield Unread(syntax.span(child).line, form)
            is_deferred = kind in syntax.FUNCTIONS and syntax.receiving_call(child) is None
            yield from self.search(child, is_loading and not is_deferred)

    def _holds_listed(self, node: Node) -> bool:
        return bisect_left(self._starts, node.start_byte) < bisect_left(self._starts, node.end_byte)

    def _is_test(self, call: Node, words: list[str], is_loading: bool) -> bool:
        given = syntax.arguments(call)
        if not given or syntax.holder(call).type not in ("expression_statement", "await_expression", "arrow_function"):
            return False
        callback = next((argument for argument in given if argument.type in syntax.FUNCTIONS), None)
        if callback is None and given[0].type not in (*_TITLES, "object"):
            return False
        target = self._resolver.callable(syntax.callee(call), self._module.scope_at(call))
        wrapper = as_function(target)
        # The `it(…)` inside it stands for every call.
        if wrapper and wrapper.scope.module is self._module and self._holds_listed(wrapper.node):
            return False
        names = {*words, *(target.path if isinstance(target, External) else ())}
        title = text(given[0]) if given[0].type in _TITLES else ""
        if callback is None:
            is_table = words[-1] == "run" and any(name.lower().endswith("tester") for name in names)
            has_body = len(given) > 1 if title else "fn" in map(syntax.member_name, children(given[0]))
            return has_body and (is_table or words[-1] in TESTS) and is_loading
        if not _DECLARING_WORDS.isdisjoint(names) and (title or words[-1] in TESTS or words[0] in _FRAMEWORKS):
            return is_loading or words[0] != "t"
        if not is_loading or callback == given[0]:
            return False
        is_named = _DECLARING_NAME.match(words[-1]) is not None
        if self._module.mentions(CHECKING_TEXT, callback):
            return is_named or " " in title or (bool(title) and len(words) == 1)
        return " " in title and (is_named or (not self._starts and len(words) == 1))

    def _form_of(self, call: Node, words: list[str]) -> str:
        target = self._resolver.callable(syntax.callee(call), self._module.scope_at(call))
        origins = (target.module, *target.path) if isinstance(target, External) else ()
        known = (_FRAMEWORKS[name] for name in (*origins, *words) if name in _FRAMEWORKS)
        return next(known, f"`{'.'.join(words[-2:])}(…)`")

    def script_checks(self, node: Node) -> Iterator[Unread]:
        """In a file with no tests: checks that run when it is loaded, as `node --test` allows."""
        self._entered.add(node.id)
        for call in (part for part in syntax.own_nodes(node) if part.type == "call_expression"):
            callee = syntax.callee(call)
            if _CHECK.match(syntax.dotted(callee)):
                yield Unread(syntax.span(call).line, "checks outside any test function")
            called = as_function(self._resolver.resolve(callee, self._module.scope_at(call)))
            bodies = [called.node] if called and called.scope.module is self._module else []
            if syntax.called_name(call) in ("then", "forEach"):
                bodies += [argument for argument in syntax.arguments(call) if argument.type in syntax.FUNCTIONS]
            for body in bodies:
                if body.id not in self._entered:
                    yield from self.script_checks(body)


def _member_form(node: Node) -> str | None:
    """How a member of a class, an object or `exports` is a test, if it is."""
    if node.type == "decorator":
        return "`@test`" if text(node).lower().partition("(")[0] in ("@test", "@it") else None
    if node.type == "assignment_expression" and text(node).startswith(("exports", "module.exports")):
        key, function = text(field(node, "left")).partition("exports")[2], field(node, "right")
    elif node.type in ("pair", "method_definition"):
        key, function = syntax.member_name(node) or "", node.child_by_field_name("value") or node
    else:
        return None
    is_titled = " " in key or re.match(r"\W*test[A-Z_]", key) is not None
    is_test = (
        is_titled and function.type in syntax.FUNCTIONS and re.search(r"assert|expect|should|test\.", text(function))
    )
    return "an object of functions" if is_test else None
