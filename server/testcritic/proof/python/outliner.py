"""Outlines a Python test, and plans the probes that tell how far it got."""

import ast
from collections.abc import Iterator, Sequence

from testcritic.base.source import Span
from testcritic.excuses.names import is_about_trouble
from testcritic.languages.python.symbols import span_of
from testcritic.proof.outline import Arm, ArmKind, BranchMeaning, Step, StepKind
from testcritic.proof.python.origins import Origins
from testcritic.proof.python.plan import Operation, Plan
from testcritic.proof.python.syntax import Comprehension, Def, is_nothing, last_name, names_in, quoted
from testcritic.results.types import CheckSite

_NEVER_FIRES = -1
_LEAVING_CALLS = frozenset({"skip", "skipTest", "xfail", "importorskip", "exit", "assume", "reject", "SkipTest"})
# Whether these are raised depends on the machine.
_ENVIRONMENT_ERRORS = frozenset(
    {"ImportError", "ModuleNotFoundError", "NotImplementedError", "OSError", "IOError", "PermissionError"}
    | {"AttributeError", "NameError", "TimeoutError", "MemoryError", "UnicodeEncodeError", "LookupError"}
)
# Any other decorator may catch what the test raises.
_RUNNER_DECORATORS = frozenset({"mark", "patch", "skipIf", "skipUnless"})
_CATCHING_MANAGERS = ("raises", "assertRaises", "suppress")


class Outliner:
    def __init__(self, path: str, checks: Sequence[CheckSite], plan: Plan, origins: Origins) -> None:
        self._path, self._checks, self._plan, self._origins = path, checks, plan, origins
        self._unplaced = {index for index, check in enumerate(checks) if check.kind != "implicit"}
        # A local function that is called from one place is outlined there, behind whatever guards the call.
        self._called_later: dict[Span, Arm] = {}
        # For each check: its syntax, its watch, and the probe and way that force it to fail.
        self.nodes: dict[int, ast.stmt | ast.expr] = {}
        self.watches: dict[int, int] = {}
        self.forcings: dict[int, tuple[int, bool]] = {}

    def outline(self, test: Def) -> Arm:
        decorators = [names_in(decorator) for decorator in test.decorator_list]
        is_property = any("given" in names for names in decorators)
        is_wrapped = not is_property and any(map(_RUNNER_DECORATORS.isdisjoint, decorators))
        return self._arm("trap" if is_wrapped else "block", test.body)

    def _probe(self, operation: Operation, node: ast.stmt | ast.expr, argument: int | str = -1) -> int:
        return self._plan.probe(self._path, operation, node, argument)

    def _arm(
        self, kind: ArmKind, body: Sequence[ast.stmt], sense: BranchMeaning = "unrelated", excuse: str = ""
    ) -> Arm:
        # A probe before a docstring would stop it from being one.
        statements = [one for one in body if not (isinstance(one, ast.Expr) and isinstance(one.value, ast.Constant))]
        steps = [self._step(statement) for statement in statements]
        return Arm(kind, steps[0].probe if steps else _NEVER_FIRES, steps, sense, excuse)

    def _step(self, node: ast.stmt) -> Step:
        step = Step(node.lineno, self._probe("step", node), _kind(node), arms=list(self._arms(node)))
        span = span_of(node)
        has_body = bool(step.arms)
        step.arms += [self._called_later.pop(call) for call in list(self._called_later) if span.contains(call)]
        for index in sorted(self._unplaced):
            if span.contains(self._checks[index].span):
                self._unplaced.remove(index)
                self._place(index, node, step, has_body)
        return step

    def _arms(self, node: ast.stmt) -> Iterator[Arm]:
        match node:
            case ast.If():
                yield self._branch(node.test, True, node.body)
                yield self._branch(node.test, False, node.orelse)
            case ast.For() | ast.AsyncFor() | ast.While():
                over = node.test if isinstance(node, ast.While) else node.iter
                excuse = f"{quoted(over)} was never true" if isinstance(node, ast.While) else self._emptiness(over)
                is_report = is_about_trouble(names_in(over)) and any(map(_denies, node.body))
                yield self._arm(
                    "loop", node.body, "anomaly" if is_report else self._origins.sense_of_loop(over), excuse
                )
                yield self._arm("handler", node.orelse, excuse="the loop was always left early")
            case ast.With() | ast.AsyncWith():
                managers = [item.context_expr for item in node.items if last_name(item.context_expr) != "subTest"]
                catches = any(last_name(manager).startswith(_CATCHING_MANAGERS) for manager in managers)
                sense = _sense_of_errors(managers) if catches else "unrelated"
                yield self._arm("trap" if managers else "block", node.body, sense)
            case ast.Try() | ast.TryStar():
                yield from self._arms_of_try(node)
            case ast.Match(subject=value):
                sense = "expected" if self._origins.is_from_subject(value) else "unrelated"
                for case in node.cases:
                    is_default = isinstance(case.pattern, ast.MatchAs) and case.pattern.pattern is None
                    excuse = f"{quoted(value)} never matched {quoted(case.pattern)}"
                    yield self._arm("branch", case.body, "anomaly" if is_default else sense, excuse)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                sense = "expected" if self._origins.is_handed_over(node) else "unrelated"
                arm = self._arm("callback", node.body, sense, f"`{node.name}` was never called")
                if call := self._origins.only_call(node):
                    self._called_later[span_of(call)] = arm
                else:
                    yield arm
            case ast.ClassDef():
                yield self._arm("block", node.body)

    def _branch(self, condition: ast.expr, holds: bool, body: Sequence[ast.stmt]) -> Arm:
        excuse = f"{quoted(condition)} was {'never' if holds else 'always'} true"
        arm = self._arm("branch", body, self._origins.sense(condition, holds), excuse)
        if arm.sense == "expected" and any(map(_denies, body)):
            arm.sense = "neutral"
        # Raising any other error is mostly the work of a stand-in, such as a validator that the test passes in.
        if any(isinstance(node, ast.Raise) and "AssertionError" not in names_in(node) for node in body):
            return arm
        arm.judges = self._origins.judges(condition, holds)
        for index in (index for step in arm.steps for index in step.checks):
            if self._checks[index].kind == "failure":
                self.forcings[index] = self._probe("guard", condition), holds
        return arm

    def _arms_of_try(self, node: ast.Try | ast.TryStar) -> Iterator[Arm]:
        caught = [handler.type for handler in node.handlers if handler.type]
        # A handler with checks or a skip of its own is an outcome that the author accepts.
        handlers = [self._handler(handler) for handler in node.handlers]
        is_handled = any(step.checks or step.kind == "leave" for arm in handlers for step in arm.steps)
        sense = "unrelated" if is_handled else _sense_of_errors(caught)
        yield self._arm("trap" if handlers else "block", node.body, sense)
        yield from handlers
        yield self._arm("handler", node.orelse, sense, "the `try` block always raised")
        yield self._arm("block", node.finalbody)

    def _handler(self, handler: ast.ExceptHandler) -> Arm:
        caught = [handler.type] if handler.type else []
        passes_on = any(isinstance(node, ast.Raise) for node in ast.walk(handler))
        is_special = passes_on or any("AssertionError" in names_in(node) for node in caught)
        sense: BranchMeaning = "unrelated" if is_special or _sense_of_errors(caught) == "unrelated" else "neutral"
        return self._arm(
            "handler", handler.body, sense, f"{quoted(caught[0]) if caught else 'an error'} was not raised"
        )

    def _emptiness(self, items: ast.expr) -> str:
        seen = self._plan.seen(self._probe("note", items))
        types = {value.name for value in seen if value.kind == "container"}
        return f"{quoted(items)} gave " + (f"an empty {types.pop()}" if len(types) == 1 else "nothing to loop over")

    def _place(self, index: int, statement: ast.stmt, step: Step, has_body: bool) -> None:
        check = self._checks[index]
        chain = _expressions_around(statement, check)
        node = chain[-1] if chain and span_of(chain[-1]) == check.span else statement
        self.nodes[index] = node
        is_with = isinstance(statement, ast.With | ast.AsyncWith)
        mode = "failure" if check.kind == "failure" else "block" if is_with else ""
        wrappers = [one for one in chain if isinstance(one, ast.Lambda | Comprehension | ast.IfExp | ast.BoolOp)]
        if not wrappers and (is_with or not has_body):
            self.watches[index] = self._probe("Watch", statement, mode)
            step.checks.append(index)
        elif isinstance(node, ast.Call):
            watch = self.watches[index] = self._probe("around", node.func, mode)
            step.arms.append(self._inner_arm(wrappers, Step(node.lineno, watch, checks=[index])))
        else:
            return
        # Another helper may fail in its own way, which the same handler would not catch.
        if check.kind != "failure" and (isinstance(node, ast.Assert) or last_name(node).startswith("assert")):
            self.forcings[index] = self.watches[index], True

    def _inner_arm(self, wrappers: Sequence[ast.expr], step: Step) -> Arm:
        match wrappers:
            case [ast.Lambda()]:
                return Arm("callback", step.probe, [step], "expected", "the lambda was never called")
            case [ast.ListComp(generators=[ast.comprehension(iter=items, ifs=[])])]:
                return Arm("loop", step.probe, [step], self._origins.sense_of_loop(items), self._emptiness(items))
        return Arm("branch", step.probe, [step], excuse="that part of the expression was not evaluated")


def _kind(node: ast.stmt) -> StepKind:
    match node:
        case ast.Return():
            return "return"
        case ast.Break() | ast.Continue():
            return "jump"
        case ast.Expr(value=ast.Call() as call) | ast.Raise(exc=ast.expr() as call) if (
            last_name(call) in _LEAVING_CALLS
        ):
            return "leave"
    return "plain"


def _denies(node: ast.stmt) -> bool:
    """As in `if rest: assert rest == []`, which fails whenever it runs."""
    match node:
        case ast.Assert(test=ast.UnaryOp(op=ast.Not())):
            return True
        case ast.Assert(test=ast.Compare(ops=[ast.Eq() | ast.Is()], comparators=[expected])):
            return is_nothing(expected)
        case ast.Expr(value=ast.Call(args=arguments) as call):
            return last_name(call) in ("assertFalse", "assertIsNone") or any(map(is_nothing, arguments))
    return False


def _sense_of_errors(caught: Sequence[ast.expr]) -> BranchMeaning:
    return "unrelated" if any(names_in(node) & _ENVIRONMENT_ERRORS for node in caught) else "expected"


def _expressions_around(statement: ast.stmt, check: CheckSite) -> list[ast.expr]:
    """Outermost first."""
    expressions = (node for node in ast.walk(statement) if isinstance(node, ast.expr))
    return [node for node in expressions if span_of(node).contains(check.span)]
