"""Lowers what drives a browser: Playwright's locators and Cypress's commands."""

import re

from tree_sitter import Node

from testcritic.ir import form
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.libraries import playwright
from testcritic.languages.javascript.lowering import matchers
from testcritic.languages.javascript.lowering.chains import origin
from testcritic.languages.javascript.lowering.lowerer import FunctionLowerer
from testcritic.languages.javascript.resolver import External, as_function
from testcritic.languages.javascript.runners import PLAYWRIGHT
from testcritic.languages.javascript.vocabulary import CONTEXT

BUILT_IN_FIXTURES = frozenset({"page", "context", "browser", "request", "playwright"})
_VITEST_BROWSER = re.compile(rb"['\"](?:@vitest/browser|vitest/browser|vitest-browser-)")
_TESTING_LIBRARY = re.compile(rb"testing-library")
_LOCATES = re.compile(r"(?:locator|frameLocator|getBy(?:Role|Text|Label|Placeholder|AltText|Title|TestId))$")
_NARROWS = frozenset({"first", "last", "nth", "filter", "and", "or"})
_QUESTIONS = frozenset({"isVisible", "isHidden", "isEnabled", "isDisabled", "isChecked", "isEditable"})
_MAY_GIVE_NULL = frozenset({"$", "textContent", "getAttribute"})
_READS = _MAY_GIVE_NULL | {"count", "innerText", "innerHTML", "inputValue", "allTextContents", "title"}

# Cypress retries these until they find something, or fails on a bad status.
_DEMANDING_COMMANDS = frozenset({"get", "contains", "find", "its", "request", "visit", "readFile", "exec", "task"})
_PLAIN_COMMANDS = frozenset(
    """
    as clearAllCookies clearCookie clearCookies clearLocalStorage clock debug document fixture getCookie getCookies go
    hash intercept location log on once pause reload screenshot scrollTo setCookie spy stub tick title url viewport
    wait window wrap writeFile
    """.split()  # noqa: SIM905 - as a list it would take a line for each word
)


def locator(lowerer: FunctionLowerer, call: Node, receiver: Node, name: str) -> form.Node | None:
    """None unless the call makes a locator, asks one something, or waits for the page."""
    is_wait = name in playwright.LIBRARY.checks
    if not (is_wait or _LOCATES.match(name) or name in _NARROWS or name in _QUESTIONS or name in _READS):
        return None
    if as_function(lowerer.resolve(syntax.callee(call))):
        return None
    span, given = syntax.span(call), [receiver, *syntax.arguments(call)]
    if is_wait:
        # Puppeteer has the same waits. Other libraries' `waitFor` takes a function, and only runs its checks.
        has_limit = name != "waitFor" or lowerer.context.runner is PLAYWRIGHT
        return lowerer.opaque_check(call, lowerer.values(given)) if has_limit else None
    if not _has_locators(lowerer):
        return None
    is_awaited = syntax.holder(call).type == "await_expression"
    is_statement = syntax.holder(syntax.holder(call) if is_awaited else call).type == "expression_statement"
    if _is_locator(lowerer, call):
        parts = lowerer.values(given)
        return lowerer.near_check(call, "use", name, parts) if is_statement else form.OpaqueValue(parts, "object")
    is_of_page = lowerer.resolve(receiver) == External(CONTEXT, ("page",))
    if name in _NARROWS or lowerer.context.runner is not PLAYWRIGHT:
        return None
    if not is_of_page and not _is_locator(lowerer, receiver):
        return None
    if is_statement and name in _QUESTIONS:
        return form.Call(span, None, lowerer.values(given), "bool", pure=True)
    if is_awaited and name in _MAY_GIVE_NULL:
        return form.Call(span, None, lowerer.values(given), "nullable", symbol=name)
    return form.Call(span, None, lowerer.values(given), "promise")


def _has_locators(lowerer: FunctionLowerer) -> bool:
    """Testing Library's queries have the same names, and throw."""
    module = lowerer.module
    is_lazy = lowerer.context.runner is PLAYWRIGHT or module.mentions(_VITEST_BROWSER)
    return is_lazy and not module.mentions(_TESTING_LIBRARY)


def _is_locator(lowerer: FunctionLowerer, node: Node) -> bool:
    receiver, name = syntax.method_call(origin(lowerer, node))
    return _LOCATES.match(name) is not None or (name in _NARROWS and _is_locator(lowerer, receiver))


def command(lowerer: FunctionLowerer, call: Node) -> form.Node | None:
    """A link of a `cy` chain. It is only queued, so no `catch` sees its failure. None for any other command."""
    name, given = syntax.called_name(call), syntax.arguments(call)
    chainer = (syntax.string_value(given[0]) or "") if given else ""
    if name not in ("should", "and") and name not in _DEMANDING_COMMANDS and name not in _PLAIN_COMMANDS:
        return None
    parts = lowerer.values([syntax.callee(call), *given])
    if name in ("should", "and"):
        if matchers.CONNECTIVES.issuperset(chainer.split(".")) and not chainer.endswith((".a", ".an")):
            return lowerer.near_check(call, "matcher", f'{name}("{chainer}")', parts)
        return lowerer.opaque_check(call, parts, form.RECORDED)
    if name in _DEMANDING_COMMANDS or (name == "wait" and given and given[0].type != "number"):
        lowerer.way_to_fail(call)
    return form.Call(syntax.span(call), None, parts, "object")
