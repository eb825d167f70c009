"""Lowers simple statements and branches."""

import ast

from testcritic.analysis import form
from testcritic.analysis.form import ASSERTION_ERROR, Node
from testcritic.languages.python import frameworks
from testcritic.languages.python.lowering import mocks
from testcritic.languages.python.lowering.blocks import CAUGHT
from testcritic.languages.python.lowering.calls import call
from testcritic.languages.python.lowering.checks import arguments_of, failure, mock_misuse, normalised, opaque_check
from testcritic.languages.python.lowering.expressions import other, parts
from testcritic.languages.python.lowering.inference import MOCK, type_of
from testcritic.languages.python.lowering.loops import bound_names
from testcritic.languages.python.lowering.scope import EXPRESSIONS, NOTHING, STATEMENTS, Assigned, Scope, lowers
from testcritic.languages.python.symbols import imports_in, last_name, span_of


def _nothing(scope: Scope, node: ast.stmt, body: list[Node]) -> None:
    pass


STATEMENTS.update({kind: _nothing for kind in ast.stmt.__subclasses__() if kind not in STATEMENTS})


@lowers(STATEMENTS, ast.Expr)
def expression_statement(scope: Scope, node: ast.Expr, body: list[Node]) -> None:
    expression = node.value
    if type(expression) is ast.Constant:
        return
    if type(expression) is ast.Await and type(expression.value) is ast.Call:
        value: Node = form.Await(call(scope, expression.value, is_statement=True))
    elif type(expression) is ast.Call:
        value = _call_statement(scope, expression)
    else:
        value = _attribute_statement(scope, expression) or scope.value(expression)
    is_plain = type(value) is form.Check or type(value) is form.Misuse or scope.watched
    if type(expression) is ast.Compare and _tries_each_operator(scope, expression):
        is_plain = True
    body.append(value if is_plain else form.Discard(span_of(node), value))


def _tries_each_operator(scope: Scope, comparison: ast.Compare) -> bool:
    """`a < b` and `a > b` cannot both be meant to hold, so they show that the operators exist."""

    def operands(node: ast.Compare) -> list[str]:
        return [ast.dump(operand) for operand in (node.left, *node.comparators)]

    dropped = [n.value for n in ast.walk(scope.function.node) if type(n) is ast.Expr and type(n.value) is ast.Compare]
    others = (other for other in dropped if type(other.ops[0]) is not type(comparison.ops[0]))
    return any(operands(other) == operands(comparison) for other in others)


def _call_statement(scope: Scope, node: ast.Call) -> Node:
    callee = node.func
    if type(callee) is ast.Attribute:
        if callee.attr == "match" and type(callee.value) is ast.Name and scope.locals.get(callee.value.id) is CAUGHT:
            return opaque_check(scope, node, ASSERTION_ERROR)
        if ("all" in callee.attr or "wait" in callee.attr) and (misuse := mock_misuse(scope, span_of(node), node)):
            return misuse
    value = call(scope, node, is_statement=True)
    if type(value) is form.Check and type(value.holds) is form.Other and not scope.watched:
        name = last_name(node)
        most = frameworks.MANAGER_ARGUMENTS.get(
            normalised(name), frameworks.MANAGER_ARGUMENTS.get(scope.dotted(callee))
        )
        runs_code = any(type(a) is ast.Starred for a in node.args) or any(
            k.arg in (None, "func") for k in node.keywords
        )
        if most is not None and len(node.args) <= most and not runs_code:
            return form.Misuse(value.span, "unentered-context", [name], arguments_of(scope, node))
    return value


def _attribute_statement(scope: Scope, node: ast.expr) -> Node | None:
    if type(node) is not ast.Attribute or scope.watched:
        return None
    if node.attr == "called" and type_of(scope, node.value) is MOCK:
        return form.Call(span_of(node), None, parts(scope, (node.value,), []), "bool", pure=True)
    return mock_misuse(scope, span_of(node), node)


@lowers(STATEMENTS, ast.Assign)
def assignment(scope: Scope, node: ast.Assign, body: list[Node]) -> None:
    first, *others = node.targets
    if others:
        # No Python name has a space in it.
        body.append(form.Assign("chained value", scope.value(node.value)))
        for target in node.targets:
            _assign(scope, target, form.Name("chained value"), body)
    elif type(first) is ast.Attribute and first.attr == "return_value":
        body.append(mocks.stub(scope, first.value, node.value))
    else:
        _assign(scope, first, EXPRESSIONS[type(node.value)](scope, node.value), body)
        if type(first) is ast.Name and first.id not in scope.globals:
            scope.locals[first.id] = Assigned(node.value)


@lowers(STATEMENTS, ast.AnnAssign)
def annotated_assignment(scope: Scope, node: ast.AnnAssign, body: list[Node]) -> None:
    if node.value is not None:
        assignment(scope, ast.Assign([node.target], node.value), body)


@lowers(STATEMENTS, ast.AugAssign)
def augmented_assignment(scope: Scope, node: ast.AugAssign, body: list[Node]) -> None:
    _assign(scope, node.target, form.Other([scope.value(node.target), scope.value(node.value)]), body)


@lowers(STATEMENTS, ast.Delete)
def deletion(scope: Scope, node: ast.Delete, body: list[Node]) -> None:
    for target in node.targets:
        _assign(scope, target, other(scope, (target,)), body)


def _assign(scope: Scope, target: ast.expr, value: Node, body: list[Node]) -> None:
    if type(target) is ast.Name and target.id not in scope.globals:
        scope.locals[target.id] = None
        if scope.patched:
            scope.patched = {path for path in scope.patched if not path.startswith(f"{target.id}.")}
        body.append(form.Assign(target.id, value))
    elif type(target) is ast.Attribute:
        if scope.patched:
            scope.patched.discard(scope.path(target))
        body.append(form.Store(scope.value(target.value), target.attr, value))
    elif type(target) is ast.Subscript:
        body.append(form.Store(other(scope, (target.value, target.slice)), "", value))
    elif isinstance(target, ast.Tuple | ast.List):
        if all(type(element) is ast.Name and element.id not in scope.globals for element in target.elts):
            body.append(form.Unpack(bound_names(scope, target), value))
            return
        body.append(form.Other([value]))
        for element in target.elts:
            _assign(scope, element.value if type(element) is ast.Starred else element, NOTHING, body)
    else:
        body.append(form.Store(NOTHING, "", value))


@lowers(STATEMENTS, ast.Global)
def global_declaration(scope: Scope, node: ast.Global, body: list[Node]) -> None:
    scope.globals.update(node.names)


@lowers(STATEMENTS, ast.Import, ast.ImportFrom)
def local_import(scope: Scope, node: ast.Import | ast.ImportFrom, body: list[Node]) -> None:
    imported = dict(imports_in(scope.module, node))
    scope.locals.update(imported)
    body.append(form.Unpack(list(imported), NOTHING))


@lowers(STATEMENTS, ast.If)
def branch(scope: Scope, node: ast.If, body: list[Node]) -> None:
    span, condition = span_of(node.test), scope.value(node.test)
    platform = frameworks.PLATFORM_CONDITION.search(scope.module.source.whole_lines(span)) is not None
    body.append(form.Branch(span, condition, scope.block(node.body), scope.block(node.orelse), platform))


@lowers(STATEMENTS, ast.Match)
def match(scope: Scope, node: ast.Match, body: list[Node]) -> None:
    body.append(form.Other([scope.value(node.subject)]))
    for case in node.cases:
        captures = (getattr(inner, "name", None) or getattr(inner, "rest", None) for inner in ast.walk(case.pattern))
        names = [name for name in captures if name]
        scope.locals.update(dict.fromkeys(names))
        body.append(form.Unpack(names, NOTHING))
        arm = form.Branch(span_of(case.pattern), other(scope, (case.guard,)), scope.block(case.body), [])
        body.append(arm)
        body = arm.otherwise


@lowers(STATEMENTS, ast.Return)
def return_statement(scope: Scope, node: ast.Return, body: list[Node]) -> None:
    value, result = node.value, None
    if value is not None:
        result = call(scope, value, is_statement=True) if type(value) is ast.Call else scope.value(value)
    body.append(form.Exit(span_of(node), "return", result))


@lowers(STATEMENTS, ast.Break, ast.Continue)
def jump(scope: Scope, node: ast.Break | ast.Continue, body: list[Node]) -> None:
    body.append(form.Exit(span_of(node), "break" if type(node) is ast.Break else "continue"))


@lowers(STATEMENTS, ast.Raise)
def raise_statement(scope: Scope, node: ast.Raise, body: list[Node]) -> None:
    span, name, given = span_of(node), last_name(node.exc), parts(scope, (node.exc, node.cause), [])
    if name in ("SkipTest", "Skipped", "skip") and not scope.subtests:
        body.append(form.Exit(span, "skip"))
    elif name in (ASSERTION_ERROR, "failureException"):
        body.append(failure(scope, span, given, ASSERTION_ERROR))
    else:
        body.append(form.Fail(span, given, name or "Exception", deliberate=False))
