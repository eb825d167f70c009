"""What decorators and markers say about a test: that it is skipped, is a fixture, or needs no check."""

import ast
import os
from collections.abc import Iterator

from testcritic.languages.python.resolve import dotted_name, lineage
from testcritic.languages.python.symbols import Class, Def, Func, Module, Namespace, Variable, last_name

_SKIPS = ("pytest.mark.skip", "unittest.skip")
# Plugins such as CodSpeed time every test of a folder, with no marker.
_BENCHMARK_FOLDERS = frozenset({"benchmark", "benchmarks"})
_PASSIVE_MARKS = (
    *(f"pytest.mark.{name}" for name in ("parametrize", "skipif", "filterwarnings", "usefixtures", "slow")),
    *("unittest.mock.patch", "unittest.skipIf", "unittest.skipUnless"),
)
_NOT_FUNCTIONS = ("property", "cached_property", "nottest")
_EXEMPT_BY_DECORATOR = {
    "benchmark": "It is a benchmark.",
    "xfail": "It is marked as expected to fail.",
    "expectedFailure": "It is marked as expected to fail.",
    "timeout": "It has a time limit, which is what it checks.",
    "mpl_image_compare": "Its marker compares the figure that it returns.",
    "limit_memory": "Its marker limits the memory that it may use.",
}


def is_fixture(node: Def) -> bool:
    return any(last_name(decorator) in ("fixture", "yield_fixture") for decorator in node.decorator_list)


def is_plain_test(node: Def) -> bool:
    decorators = node.decorator_list
    return not decorators or not (is_fixture(node) or any(last_name(d) in _NOT_FUNCTIONS for d in decorators))


def is_abstract(cls: Class) -> bool:
    ancestry = lineage(cls)
    if "abc.ABC" not in ancestry.foreign and not any(base.node.keywords for base in ancestry.classes):
        return False
    methods = (symbol.node for symbol in ancestry.names.values() if type(symbol) is Func)
    return any(last_name(decorator) == "abstractmethod" for node in methods for decorator in node.decorator_list)


def _pytestmark(scope: Namespace) -> list[ast.expr]:
    marks = scope.names.get("pytestmark")
    if type(marks) is not Variable or marks.value is None:
        return []
    return list(marks.value.elts) if isinstance(marks.value, ast.List | ast.Tuple) else [marks.value]


def class_marks(classes: tuple[Class, ...]) -> Iterator[tuple[Module, ast.expr]]:
    for cls in classes:
        for base in lineage(cls).classes:
            for mark in (*base.node.decorator_list, *_pytestmark(base)):
                yield base.module, mark


def all_marks(function: Func, classes: tuple[Class, ...], module: Module) -> list[tuple[Module, ast.expr]]:
    own = [(function.module, decorator) for decorator in function.node.decorator_list]
    return [*own, *class_marks(classes), *((module, mark) for mark in _pytestmark(module))]


def leaves_the_call_alone(module: Module, mark: ast.expr) -> bool:
    """Whether a decorator or a mark is known not to run a coroutine or a generator that the test gives."""
    return dotted_name(module, mark).startswith(_PASSIVE_MARKS)


def _always_skips(module: Module, mark: ast.expr) -> bool:
    name = last_name(mark)
    if name == "skip":
        return dotted_name(module, mark) in _SKIPS
    if type(mark) is not ast.Call or not mark.args:
        return False
    if name == "parametrize":
        return len(mark.args) > 1 and isinstance(mark.args[1], ast.List | ast.Tuple) and not mark.args[1].elts
    condition = mark.args[0]
    if name in ("skipif", "skipIf", "skipUnless") and type(condition) is ast.Constant:
        return condition.value is (name != "skipUnless")
    return False


def module_is_skipped(module: Module) -> bool:
    calls = (s.value for s in module.tree.body if type(s) is ast.Expr and last_name(s.value) == "skip")
    if any(dotted_name(module, call) == "pytest.skip" for call in calls):
        return True
    marks = module.names.get("pytestmark")
    is_unconditional = type(marks) is Variable and marks.statement in module.tree.body
    return is_unconditional and any(_always_skips(module, mark) for mark in _pytestmark(module))


def is_skipped(function: Func, classes: tuple[Class, ...]) -> bool:
    for decorator in function.node.decorator_list:
        if _always_skips(function.module, decorator):
            return True
    if classes and classes[-1].skipped is None:
        classes[-1].skipped = any(_always_skips(module, mark) for module, mark in class_marks(classes))
    return bool(classes and classes[-1].skipped)


def exemption(function: Func, classes: tuple[Class, ...]) -> str:
    node = function.node
    for decorator in node.decorator_list:
        if last_name(decorator) in _EXEMPT_BY_DECORATOR:
            return _EXEMPT_BY_DECORATOR[last_name(decorator)]
    module = function.module
    if not _BENCHMARK_FOLDERS.isdisjoint(module.folder.removeprefix(module.workspace.root).split(os.sep)):
        return _EXEMPT_BY_DECORATOR["benchmark"]
    for parameter in node.args.args:
        if parameter.arg in ("benchmark", "aio_benchmark"):
            return _EXEMPT_BY_DECORATOR["benchmark"]
    if function.owner is not None and is_stub(node):
        others = (
            base for base in lineage(classes[-1] if classes else function.owner).classes if base is not function.owner
        )
        if any(node.name in base.names for base in others):
            return "It is an empty override, which switches an inherited test off."
    return ""


def is_stub(node: Def) -> bool:
    return all(map(_does_nothing, node.body))


def _does_nothing(statement: ast.stmt) -> bool:
    if type(statement) is ast.Expr or type(statement) is ast.Return:
        return statement.value is None or type(statement.value) is ast.Constant
    return type(statement) is ast.Pass
