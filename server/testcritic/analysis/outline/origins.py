"""Decides whether a value in a test rests on the code under test, on the environment, or only on the test itself."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from testcritic.analysis.outline.written import WrittenTest
from testcritic.excuses.names import is_about_environment
from testcritic.ir import form
from testcritic.ir.form import Node
from testcritic.ir.full_form import Expression
from testcritic.ir.walk import children

# subject: the code under test.  files: a listing of a folder.
Origin = Literal["subject", "environment", "files"]
# For a language with no compiler to say what a call reaches. Of a bare name: None if no run executed such a function of
# the code under test, and otherwise whether that function asks the environment.
Executed = Callable[[str], bool | None]
# The origins that some values show by themselves, and the variables that they read, each with whether it is read
# inside a literal. The test decides what a literal holds, whoever made the parts.
_Sources = tuple[set[Origin], set[tuple[str, bool]]]

_LISTINGS = frozenset(
    {"glob", "rglob", "iglob", "iterdir", "listdir", "scandir", "walk", "Glob", "ReadDir", "Readdirnames"}
)
# Neither half of these names says that they are about the environment.
_ENVIRONMENT = re.compile(r"os\.(name|sep)|flag\.[A-Z]\w*|\w+\.\w*Separator")
_LOADERS = frozenset({"import", "require", "import_module", "importorskip"})
_RUNNER_PARAMETERS = frozenset({"t", "self", "cls", "request"})


class Origins:
    """Ignores the order of statements, so that a variable has the origins of all that it is ever given."""

    def __init__(self, test: WrittenTest, executed: Executed) -> None:
        self._test, self._executed = test, executed
        self._values: dict[str, list[Node]] = defaultdict(list)
        # For each variable, the statements that bind it.
        self._bindings: dict[str, list[Node | form.Handler]] = defaultdict(list)
        # The variables that the code under test fills.
        self._filled = set(test.full.fixtures)
        self._items = dict(self._functions_over_items())
        # Each condition leads back through most of a long test, so a variable's values are read only once.
        self._sources: dict[str, _Sources] = {}
        for node in test.nodes:
            self._note_binding(node)
        self.subject_calls = [call for call, written in test.calls if self.is_subject(written)]
        for node in test.nodes:
            self._note_change(node)
        # It can change what it is handed, but hardly a row of the test's table.
        self._filled.update(name for call in self.subject_calls for name in self._handed(call) if self._is_own(name))

    def _functions_over_items(self) -> Iterator[tuple[int, Node]]:
        for node, written in self._test.expressions_in(self._test.nodes):
            match children(node) if written.shape == "each" else ():
                case [form.Attr(base=items), form.Function() as function, *_] if (
                    type(node) is form.Call and node.callee
                ):
                    yield id(function), items
                case [items, form.Function() as function] if not isinstance(items, form.Handler):
                    yield id(function), items

    def items_given_to(self, function: form.Function) -> Node | None:
        """`rows`, for the function in `rows.map((row) => …)`."""
        return self._items.get(id(function))

    def _note_binding(self, node: Node | form.Handler) -> None:
        match node:
            case form.Unpack(names, form.NewValue(literal=True, parts=parts)) if len(names) == len(parts):
                for name, part in zip(names, parts, strict=True):
                    self._bind([name], part, form.Assign(name, part))
            case form.Unpack(names, value):
                self._bind(names, value, node)
            case form.Assign(name, value) | form.With(name=name, manager=value):
                self._bind([name], value, node)
            case form.OpaqueValue([form.Name(), value, form.AddressOf(name)]):
                # `name := value`, in the midst of an expression.
                self._bind([name], value, node)
            case form.Loop(over=over) if over is not None:
                self._bind([*node.names, *(one.name for one in self.loop_variables(node))], over, node)
            case form.Function(parameters=names) if items := self.items_given_to(node):
                self._bind(names, items, form.Loop(node.span, []))
            case form.Function(parameters=names):
                self._filled.update(name for name in names if name.partition("#")[0] not in _RUNNER_PARAMETERS)

    def _bind(self, names: Sequence[str], value: Node, statement: Node) -> None:
        for name in names:
            self._values[name].append(value)
            self._bindings[name].append(statement)

    def loop_variables(self, loop: form.Loop) -> list[form.Assign]:
        return [node for node in loop.body if type(node) is form.Assign and not self._test.full.statement(node)]

    def _note_change(self, node: Node | form.Handler) -> None:
        match node:
            case form.Store(base, field, value):
                name = self._test.root(base.parts[0] if type(base) is form.OpaqueValue and base.parts else base)
                self._values[name if self._is_own(name) else f"{name}.{field}"].append(value)
            case form.Call(callee=form.Attr(base=form.Name(id=name) as receiver), arguments=arguments):
                if self._is_own(name) and not self._is_module(receiver):
                    self._values[name] += arguments

    def _is_module(self, node: Node) -> bool:
        """The test has loaded it. It keeps nothing of what its functions are given."""
        value = self.resolved(node)
        return self._test.described(value.value if type(value) is form.Await else value).name in _LOADERS

    def _is_own(self, name: str) -> bool:
        """The test makes its value, which is no parameter, element of a loop, or copy of either."""
        bindings = self._bindings.get(name, ())
        return not self.is_element(name) and any(
            isinstance(one, form.Assign | form.Unpack) and type(one.value) is not form.Name for one in bindings
        )

    def is_element(self, name: str) -> bool:
        return any(type(one) is form.Loop for one in self._bindings.get(name, ()))

    def _handed(self, node: Node | form.Handler) -> Iterator[str]:
        match node:
            case form.Name(kind="bool" | "int" | "uint" | "float" | "str") | form.Attr(plain=True) | form.Length():
                # Only a copy is handed over.
                return
            case form.Name(id=name) | form.AddressOf(name=name):
                yield name
        for child in children(node):
            if not self._test.full.statement(child):
                yield from self._handed(child)

    def is_subject(self, written: Expression) -> bool:
        """A function of the project. A compiler counts the tests' helpers too, which mostly call one."""
        return written.is_project_function or self._executed(written.name) is not None

    def definition(self, node: Node, or_part: bool = False) -> Node | None:
        """The one value that this variable is ever given. With `or_part`, it may be one of several results of that."""
        node = self._test.operand(node)
        match self._bindings.get(node.id) if type(node) is form.Name else None:
            case [form.Assign(value=value)] if self._test.span(value):
                return self._test.operand(value)
            case [form.Unpack(value=value)] if or_part and self._test.span(value):
                return self._test.operand(value)
        return None

    def resolved(self, node: Node, or_part: bool = False) -> Node:
        return self.definition(node, or_part) or self._test.operand(node)

    def of(self, *nodes: Node) -> set[Origin]:
        found: set[Origin] = set()
        waiting, seen = [(self._read(nodes), False)], set[tuple[str, bool]]()
        while waiting:
            (origins, variables), is_in_literal = waiting.pop()
            found |= origins - {"subject"} if is_in_literal else origins
            for name, is_inside in {(name, is_in_literal or is_inside) for name, is_inside in variables} - seen:
                seen.add((name, is_inside))
                if name not in self._sources:
                    self._sources[name] = self._read(self._values.get(name, ()))
                waiting.append((self._sources[name], is_inside))
        return found

    def calls_behind(self, node: Node | form.Handler, seen: set[str] | None = None) -> list[Node]:
        """The calls whose results the value is, or is a part of."""
        seen = set() if seen is None else seen
        if isinstance(node, form.Function | form.Handler):
            return []
        if type(node) is form.Call and self._test.described(node).shape == "call":
            return [node]
        inner = self._given(node.id, seen) if type(node) is form.Name else children(node)
        return [call for part in inner for call in self.calls_behind(part, seen)]

    def is_from_subject(self, *nodes: Node) -> bool:
        found = self.of(*nodes)
        return "subject" in found and "environment" not in found

    def _read(self, nodes: Sequence[Node | form.Handler]) -> _Sources:
        origins, variables = set[Origin](), set[tuple[str, bool]]()
        waiting = [(node, False) for node in nodes]
        while waiting:
            node, is_in_literal = waiting.pop()
            if isinstance(node, form.Function | form.Handler):
                continue
            written = self._test.expression(node)
            is_in_literal |= written is not None and written.shape == "literal"
            found = self._of_symbol(written, type(node) is form.Name) if written and written.symbol else set()
            match node:
                case form.MockCalls():
                    found.add("subject")
                case form.Name(id=name) | form.AddressOf(name=name):
                    variables.add((name, is_in_literal))
                    if name in self._filled:
                        found.add("subject")
                case form.Attr() if written:
                    variables.add((written.symbol, is_in_literal))
            origins |= found - {"subject"} if is_in_literal else found
            waiting += ((child, is_in_literal) for child in children(node))
        return origins, variables

    def _given(self, name: str, seen: set[str]) -> list[Node | form.Handler]:
        if name in seen:
            return []
        seen.add(name)
        return list(self._values.get(name, ()))

    def _of_symbol(self, written: Expression, is_variable: bool) -> set[Origin]:
        declared = self._test.full.declarations.get(written.symbol, [])
        # Its library helps to say what it is, as in `testing.Short`. What the project is called says nothing.
        qualified = ".".join(written.symbol.rpartition("/")[2].split(".")[-2:])
        names = [written.name if declared or self.is_subject(written) else qualified, *declared]
        is_subject = not is_variable and self.is_subject(written)
        asks_environment = is_subject and self._executed(written.name)
        if written.symbol in self._test.full.environment:
            return {"environment"}
        if asks_environment or is_about_environment(names) or any(map(_ENVIRONMENT.fullmatch, names)):
            return {"environment"}
        if is_subject or written.symbol in self._test.full.fixtures:
            return {"subject"}
        called = [written.name] if written.shape == "call" else declared
        if any(self._executed(name) is not None for name in called):
            return {"subject"}
        return set() if _LISTINGS.isdisjoint(called) else {"files"}
