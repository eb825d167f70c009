"""Where the values in a Python test come from, and what its conditions say about the code under test."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal

from testcritic.excuses.names import is_about_environment, is_about_trouble
from testcritic.languages.python.symbols import span_of
from testcritic.proof.outline import BranchMeaning
from testcritic.proof.python.subject import Module, Subject
from testcritic.proof.python.syntax import Def, arguments_of, first_name, is_nothing, last_name, names_in

# files: a listing of a folder.
Origin = Literal["subject", "environment", "files"]

_LISTINGS = frozenset({"glob", "rglob", "iglob", "iterdir", "listdir", "scandir", "walk"})
_MOCK_RECORDS = frozenset({"called", "call_count", "call_args", "call_args_list", "mock_calls", "await_args_list"})
_RECOGNISERS = frozenset({"isinstance", "issubclass", "startswith", "endswith", "isclose", "allclose"})
_RUNNER_FIXTURES = frozenset({"self", "cls", "request", "pytestconfig", "recwarn"})


class Origins:
    """Ignores the order of statements, so that a name has the origins of all that it is ever given."""

    def __init__(self, test: Def, module: Module, subject: Subject) -> None:
        self._test, self._subject = test, subject
        self._constants = module.constants
        self._values: dict[str, list[ast.expr]] = defaultdict(list)
        # What a name is given by a plain assignment, and None for any other binding.
        self._bindings: dict[str, list[ast.expr | None]] = defaultdict(list)
        self._from_subject = _fixtures(test) | _instance_attributes(module)
        self._collect(test)

    def _collect(self, test: Def) -> None:
        plain: dict[ast.AST, ast.expr] = {}
        handed: set[str] = set()
        for node in ast.walk(test):
            match node:
                case ast.Assign(targets=[*_, target], value=value) | ast.AnnAssign(target, _, ast.expr() as value):
                    for one, given in _pairs(target, value):
                        plain[one] = given
                        self._give(one, given)
                case ast.For(target, value) | ast.AsyncFor(target, value) | ast.comprehension(target, value):
                    self._give(target, value)
                case ast.NamedExpr(target, value) | ast.AugAssign(target, _, value):
                    self._give(target, value)
                case ast.withitem(value, ast.expr() as target):
                    self._give(target, value)
                case ast.Name(id=name, ctx=ast.Store()):
                    self._bindings[name].append(plain.get(node))
                case ast.Call(func=callee) if last_name(callee) in self._subject.by_name:
                    handed |= {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
                case ast.Call(func=ast.Attribute(value=ast.Name(id=name))):
                    self._values[name] += arguments_of(node)
                case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda() if node is not test:
                    self._from_subject |= {argument.arg for argument in node.args.args} - _RUNNER_FIXTURES
        # The code under test can change what it is handed, but hardly a row of the test's table.
        self._from_subject |= {name for name in handed if any(self._bindings.get(name, ()))}

    def _give(self, target: ast.expr, value: ast.expr) -> None:
        for part in ast.walk(target):
            if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
                self._values[part.id].append(value)

    def definition(self, node: ast.expr) -> ast.expr | None:
        """The one value that this variable is ever given."""
        bindings = self._bindings.get(node.id, ()) if isinstance(node, ast.Name) else ()
        return bindings[0] if len(bindings) == 1 else None

    def resolved(self, node: ast.expr) -> ast.expr:
        return self.definition(node) or node

    def of(self, node: ast.AST, seen: set[str] | None = None) -> set[Origin]:
        seen = set() if seen is None else seen
        name = last_name(node)
        if is_about_environment([name]) or (isinstance(node, ast.Attribute) and is_about_environment(names_in(node))):
            return {"environment"}
        if isinstance(node, ast.Call | ast.Attribute) and (functions := self._subject.by_name.get(name)):
            return {"environment"} if any(function.asks_environment for function in functions) else {"subject"}
        if isinstance(node, ast.Attribute) and name in _MOCK_RECORDS:
            return {"subject"}
        if isinstance(node, ast.Name):
            return self._of_variable(name, seen)
        found: set[Origin] = set().union(*(self.of(child, seen) for child in ast.iter_child_nodes(node)))
        if isinstance(node, ast.List | ast.Tuple | ast.Dict):
            return found - {"subject"}
        if isinstance(node, ast.Attribute) and f"{first_name(node)}.{name}" in self._from_subject:
            return found | {"subject"}
        return found | {"files"} if isinstance(node, ast.Call) and name in _LISTINGS else found

    def _of_variable(self, name: str, seen: set[str]) -> set[Origin]:
        if name in seen:
            return set()
        seen.add(name)
        values = self._values.get(name) or ([self._constants[name]] if name in self._constants else [])
        found: set[Origin] = set().union(*(self.of(value, seen) for value in values))
        return found | {"subject"} if name in self._from_subject else found

    def is_handed_over(self, function: Def) -> bool:
        """Something else is meant to call it. One that the test calls, or passes only in a branch, proves nothing."""
        classes = (node for node in ast.walk(self._test) if isinstance(node, ast.ClassDef))
        owner = next((node.name for node in classes if function in node.body), None)
        nodes = list(_unconditional_nodes(self._test))
        callees = {node.func for node in nodes if isinstance(node, ast.Call)}
        uses = [node for node in nodes if isinstance(node, ast.Name) and node.id == (owner or function.name)]
        return bool(uses) if owner else bool(function.decorator_list) or not callees.issuperset(uses)

    def only_call(self, function: Def) -> ast.Call | None:
        """The one use of a local function, if that is a call further down."""
        nodes = list(ast.walk(self._test))
        uses = [node for node in nodes if isinstance(node, ast.Name) and node.id == function.name]
        if len(uses) != 1 or function.decorator_list or uses[0].lineno <= span_of(function).end_line:
            return None
        return next((node for node in nodes if isinstance(node, ast.Call) and node.func is uses[0]), None)

    def is_from_subject(self, node: ast.AST) -> bool:
        found = self.of(node)
        return "subject" in found and "environment" not in found

    def sense_of_loop(self, items: ast.expr) -> BranchMeaning:
        found = self.of(items)
        return "expected" if found and "environment" not in found else "unrelated"

    def sense(self, condition: ast.expr, holds: bool) -> BranchMeaning:
        """Of the arm that runs when the condition is true, or with `holds` False, when it is false."""
        return _sense(self.resolved(condition), holds) if self.is_from_subject(condition) else "unrelated"

    def judges(self, condition: ast.expr, holds: bool) -> Literal["", "value", "mismatch"]:
        sense = self.sense(condition, holds)
        return "" if sense == "unrelated" else "mismatch" if sense == "anomaly" else "value"


def _sense(condition: ast.expr, holds: bool) -> BranchMeaning:
    match condition:
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return _sense(operand, not holds)
        case ast.BoolOp(op=operator, values=parts):
            senses = {_sense(part, holds) for part in parts}
            needs_all = isinstance(operator, ast.And) == holds
            if "anomaly" in senses:
                return "anomaly"
            return "expected" if senses == {"expected"} or (needs_all and "expected" in senses) else "neutral"
        case ast.Compare(left, [operator], [right]) if not (is_nothing(left) or is_nothing(right)):
            if isinstance(operator, ast.Eq | ast.Is | ast.In | ast.NotEq | ast.IsNot | ast.NotIn):
                return "expected" if isinstance(operator, ast.Eq | ast.Is | ast.In) == holds else "anomaly"
        case ast.Call() if last_name(condition) in _RECOGNISERS:
            return "expected" if holds else "anomaly"
    return "expected" if _means_presence(condition, holds) and not is_about_trouble(names_in(condition)) else "neutral"


def _means_presence(condition: ast.expr, holds: bool) -> bool:
    """There is something, or a property holds: `user`, `user is not None`, `len(rows) > 0`, `cart.is_full()`."""
    if not isinstance(condition, ast.Compare):
        return holds
    match condition:
        case ast.Compare(_, [ast.IsNot() | ast.NotEq() | ast.Gt()], [right]) if is_nothing(right):
            return holds
        case ast.Compare(_, [ast.Is() | ast.Eq()], [right]) if is_nothing(right):
            return not holds
    return False


def _pairs(target: ast.expr, value: ast.expr) -> Iterable[tuple[ast.expr, ast.expr]]:
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple) and len(target.elts) == len(value.elts):
        return zip(target.elts, value.elts, strict=True)
    return [(target, value)]


def _unconditional_nodes(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.If | ast.IfExp | ast.ExceptHandler | ast.match_case):
            yield child
            yield from _unconditional_nodes(child)


def _fixtures(test: Def) -> set[str]:
    """The test's arguments, less those that a decorator names as parameters."""
    constants = (part for decorator in test.decorator_list for part in ast.walk(decorator))
    texts = (part.value for part in constants if isinstance(part, ast.Constant) and isinstance(part.value, str))
    parameters = {name.strip() for text in texts for name in text.split(",")}
    return {argument.arg for argument in test.args.args} - parameters - _RUNNER_FIXTURES


def _instance_attributes(module: Module) -> set[str]:
    """Those that a `setUp` builds. Others are switches, which a subclass may set differently."""
    return {
        ast.unparse(node.targets[0])
        for function in module.functions
        if function.node.name.lower().startswith("setup")
        for node in function.node.body
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Call)
    }
