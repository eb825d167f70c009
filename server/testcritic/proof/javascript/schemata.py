"""Rewrites a file of code under test once, with every breakage behind a switch. agent/switches.cjs throws them."""

import re
from functools import lru_cache

from msgspec import Struct
from tree_sitter import Node

from testcritic.base.source import Edit, Span
from testcritic.base.wording import quoted
from testcritic.excuses.names import is_about_environment
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.scopes import Module
from testcritic.languages.javascript.syntax import children, field, text
from testcritic.proof.javascript.rewrite import PROBE, Rewrite
from testcritic.proof.records import ECHO, IDLES, WRONG_VALUE, Mutation

THROWS = "throws an error"
# The ways in which a value can be wrong. agent/values.cjs has the same numbers.
_NEAR, _EMPTY, _FAR, _LARGE, _NOTHING = range(5)
# Those that are tried, by the subtlety of the place.
_VARIANTS = {0: (_NEAR, _EMPTY, _FAR, _LARGE, _NOTHING), 1: (_NEAR, _EMPTY, _NOTHING), 2: (_NEAR,)}
_OTHER_OPERATOR = {
    "<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "==", "===": "!==", "!==": "===",
    "+": "-", "-": "+", "*": "+", "/": "*", "%": "/", "&": "|", "|": "&", "^": "|", "<<": ">>", ">>": "<<",
}  # fmt: skip
_LEFT_ALONE = re.compile(r"(^|_)type(_|$)(?!assertion)|^(import|ambient|enum|interface|decorator)|signature$")
# Compilers read the arguments of these.
_READ_BY_TOOLS = re.compile(r"(import|require|eval|URL|Worker|jest|vi|module|Symbol|Object\.defineProperty)\b")
_EXPORT = re.compile(r"(?:module\.)?exports\.([a-zA-Z$][\w$]*) = (?!exports\.|void )")
_COPYING = re.compile(r"([\w$.]+)\.slice\(0?\)|[\[{] ?\.\.\.([\w$.]+) ?[\]}]")
_ACTIONS = ("call_expression", "await_expression", "yield_expression", "update_expression", "unary_expression")
_ASSIGNMENTS = ("assignment_expression", "augmented_assignment_expression")
_PLACES = ("member_expression", "subscript_expression")
_CONDITIONS = ("binary_expression", "unary_expression")
_PASSED = ("identifier", "string", "template_string", "object", "call_expression", *_PLACES)
_DATA = ("number", "string", "array", "object", "true", "false")
_WITHOUT_TWIN = (*syntax.FUNCTIONS, "class", "this", "regex")


class Change(Struct, frozen=True):
    # A variant of a wrong value, another operator, or a word that the agent knows.
    how: int | str
    words: str
    subtlety: int
    shown: str


_THROWING = Change("throw", THROWS, 3, "{ throw new Error(); }")


class Site(Struct, frozen=True):
    span: Span
    # The function that it is in. Outside any, the variable that it gives a value to.
    name: str
    function: Node | None
    changes: tuple[Change, ...]

    def asks_environment(self) -> bool:
        return self.function is not None and _asks_environment(self.function)


class Schemata:
    def __init__(self, module: Module, path: str) -> None:
        """`path` is what the agent will call the file."""
        self.sites: list[Site] = []
        self._file = Rewrite(module)
        pending: list[tuple[Node, str, Node | None]] = [(module.root, "", None)]
        while pending:
            node, self._name, self._function = pending.pop()
            if _LEFT_ALONE.search(node.type) or _is_read_by_tools(node):
                continue
            if node.type in syntax.FUNCTIONS:
                self._name, self._function = _name_of(node) or self._name or "<anonymous>", node
                self._break_body(field(node, "body"))
            self._break(node) if self._function else self._break_constant(node)
            keys = (node.child_by_field_name("key"), node.child_by_field_name("name"))
            pending += [(child, self._name, self._function) for child in children(node)[::-1] if child not in keys]
        self.text = self._file.unchecked_text(path)

    def mutations(self, path: str, number: int, is_early: bool) -> list[Mutation]:
        """`is_early` says that the site is reached only as the test file loads."""
        site = self.sites[number]
        subject = f"`{site.name}()`" if site.function else f"`{site.name}`"
        return [
            Mutation(
                path,
                f"{number} {one.how} {is_early:d}",
                site.span.line,
                site.name,
                f"{subject} {one.words}",
                one.subtlety,
                shown=Edit(site.span, one.shown),
            )
            for one in site.changes
        ]

    def _break_body(self, body: Node) -> None:
        if (body.type == "statement_block" and not children(body)) or self._is_constructing():
            return
        number = self._site(body, Change("not", IDLES, 3, "{}"), _THROWING)
        if body.type == "statement_block":
            self._file.at_start(body, f"if (!{PROBE}({number}, true)) return")
        else:
            self._file.wrap(body, f" {PROBE}({number}, true) ? (", ") : undefined")
            self._returned(body)

    def _is_constructing(self) -> bool:
        return self._function is not None and syntax.member_name(self._function) == "constructor"

    def _break_constant(self, node: Node) -> None:
        value = node.child_by_field_name("value") if node.type == "variable_declarator" else None
        if value and syntax.unwrap(value).type in _DATA and field(node, "name").type == "identifier":
            name, self._name = self._name, text(field(node, "name"))
            self._wrong(value, f"is {WRONG_VALUE}", 1)
            self._name = name
        elif node.type == "expression_statement" and (export := _EXPORT.match(text(node))):
            name, self._name = self._name, export[1]
            self._skip(node, "is not exported", 1)
            self._name = name

    def _break(self, node: Node) -> None:
        value, first = node.child_by_field_name("value"), next(iter(children(node)), None)
        match node.type:
            case "return_statement" if first:
                self._returned(first)
            case "yield_expression" if first:
                self._wrong(first, f"yields {WRONG_VALUE}", 0)
            case "if_statement" | "ternary_expression":
                self._flip(field(node, "condition"), 1)
            case "while_statement" | "for_statement" | "do_statement" if test := _condition_of(node):
                self._switch(test, Change("false", f"skips its loop on {_quoted(test)}", 1, "false"))
            case "for_in_statement":
                items = field(node, "right")
                self._switch(items, Change("nothing", f"skips its loop over {_quoted(items)}", 1, "[]"))
            case "throw_statement" if first:
                name = text(syntax.callee(first)) if first.type == "new_expression" else ""
                self._skip(node, f"does not throw `{name}`" if name else "does not throw its error", 0)
            case "expression_statement" if first and self._is_effect(first):
                self._skip(node, f"skips {_quoted(first)}", 1)
            case "variable_declarator" if value:
                self._wrong(value, f"sets {_quoted(field(node, 'name'))} to {WRONG_VALUE}", 2)
            case "assignment_expression":
                target = field(node, "left")
                subtlety = 1 if target.type in _PLACES else 2
                self._wrong(field(node, "right"), f"sets {_quoted(target)} to {WRONG_VALUE}", subtlety)
            case "augmented_assignment_expression":
                self._wrong(field(node, "right"), f"updates {_quoted(field(node, 'left'))} with {WRONG_VALUE}", 1)
            case "binary_expression":
                self._swap_operator(node)
            case "jsx_expression" if first and first.type in _PASSED:
                self._wrong(first, f"renders {WRONG_VALUE} for {_quoted(first)}", 1)
            case "call_expression" | "array" | "object" if copying := _COPYING.fullmatch(text(node)):
                original = copying[1] or copying[2]
                change = Change("original", f"does not copy `{original}`", 2, original)
                self._switch(node, change, rest=f", () => {original}")
            case "arguments":
                for argument in (one for one in children(node) if one.type in _PASSED):
                    self._wrong(argument, f"passes {WRONG_VALUE} for {_quoted(argument)}", 2)
            case "true" | "false":
                other = str(node.type == "false").lower()
                self._switch(node, Change("not", f"has {other} for {node.type}", 3, other))
            case "number" if re.fullmatch(r"(0|[1-9]\d{0,14})(\.\d+)?", text(node)):
                other = str(float(text(node)) + 1).removesuffix(".0")
                self._switch(node, Change("next", f"has {other} for {text(node)}", 3, other))

    def _is_effect(self, expression: Node) -> bool:
        if expression.type in _ASSIGNMENTS:
            is_plain = expression.type == _ASSIGNMENTS[0]
            return not is_plain or (field(expression, "left").type in _PLACES and not self._is_constructing())
        return expression.type in _ACTIONS and not re.match(r"super\s*\(|console\.|debug\(", text(expression))

    def _returned(self, value: Node) -> None:
        assert self._function is not None
        first = next((text(one) for one in syntax.parameters(self._function)[:1] if one.type == "identifier"), "")
        echo = [Change("argument", ECHO, 2, first)] if first and first != text(value) else []
        self._wrong(value, f"returns {WRONG_VALUE}", 0, *echo, rest=f", () => {first}" if echo else "")

    def _wrong(self, value: Node, words: str, subtlety: int, *others: Change, rest: str = "") -> None:
        if syntax.unwrap(value).type not in _WITHOUT_TWIN:
            changes = (Change(how, words, subtlety + min(how, _LARGE), WRONG_VALUE) for how in _VARIANTS[subtlety])
            self._switch(value, *changes, *others, rest=rest)

    def _flip(self, test: Node, subtlety: int) -> None:
        test = children(test)[0] if test.type == "parenthesized_expression" else test
        self._switch(test, Change("not", f"inverts {_quoted(test)}", subtlety, f"!({text(test)})"))

    def _switch(self, node: Node, *changes: Change, rest: str = "") -> None:
        self._file.wrap(node, f" {PROBE}({self._site(node, *changes)}, (", f"){rest})")

    def _skip(self, node: Node, words: str, subtlety: int) -> None:
        self._file.wrap(node, f"{{if ({PROBE}({self._site(node, Change('not', words, subtlety, ''))}, true)) ", "}")

    def _swap_operator(self, node: Node) -> None:
        token = field(node, "operator")
        if token.type in ("&&", "||") and syntax.unwrap(field(node, "left")).type in _CONDITIONS:
            self._flip(field(node, "left"), 2)
        elif other := _OTHER_OPERATOR.get(token.type):
            number = self._site(token, Change(other, f"has `{other}` for `{token.type}` in {_quoted(node)}", 2, other))
            self._file.wrap(node, f" {PROBE}({number}, ", f', "{token.type}")')
            self._file.replace(token, ",")

    def _site(self, node: Node, *changes: Change) -> int:
        self.sites.append(Site(syntax.span(node), self._name, self._function, changes))
        return len(self.sites) - 1


def _quoted(node: Node) -> str:
    return quoted(text(node)[:200])


def _condition_of(loop: Node) -> Node | None:
    test = loop.child_by_field_name("condition")
    while test and test.type in ("parenthesized_expression", "expression_statement"):
        test = children(test)[0]
    return test if test and test.type != "empty_statement" else None


def _is_read_by_tools(node: Node) -> bool:
    if node.type != "arguments" or not node.parent or any(one.type in syntax.FUNCTIONS for one in children(node)):
        return False
    return bool(_READ_BY_TOOLS.match(text(syntax.callee(node.parent))[:30]))


def _name_of(function: Node) -> str:
    """Its own, or that of what it is assigned to. A method's starts with that of its class."""
    holder = syntax.holder(function)
    named = function if function.child_by_field_name("name") else holder
    target = named.child_by_field_name("left") if named.type == "assignment_expression" else named
    name = target and (text(target) if target.type == "identifier" else syntax.member_name(target))
    owner = named.parent.parent if named.parent and named.parent.type == "class_body" else None
    class_name = owner and syntax.member_name(owner)
    if not name or not re.fullmatch(r"[\w$#]+", name):
        return ""
    return name if not class_name else class_name if name == "constructor" else f"{class_name}.{name}"


@lru_cache(maxsize=1024)
def _asks_environment(function: Node) -> bool:
    return is_about_environment({text(one) for one in syntax.own_nodes(function) if one.type.endswith("identifier")})
