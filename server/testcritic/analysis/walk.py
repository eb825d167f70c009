"""Generic questions about a piece of the neutral form."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from testcritic.analysis import form
from testcritic.analysis.form import Node

# In the order in which they run. A loop's condition also runs after its body.
_CHILD_FIELDS = (
    *("base", "index", "parts", "of", "left", "right", "operand", "operands", "callee", "mock", "arguments", "value"),
    *("holds", "message", "over", "manager", "body", "step", "condition", "then", "handlers", "otherwise", "final"),
)
_NODE_TYPES: list[type[Struct]] = [*form.Form.__subclasses__(), form.Handler]
_CHILDREN = {
    kind: [field for field in reversed(_CHILD_FIELDS) if field in kind.__struct_fields__ and kind is not form.Const]
    for kind in _NODE_TYPES
}


def walk(nodes: Sequence[Node]) -> Iterator[Node | form.Handler]:
    """Every node, closures included, each before its children."""
    stack: list[Node | form.Handler] = list(reversed(nodes))
    while stack:
        node = stack.pop()
        yield node
        for field in _CHILDREN[type(node)]:
            child = getattr(node, field)
            if type(child) is list:
                stack += reversed(child)
            elif child is not None:
                stack.append(child)


class Usage:
    """The variables that some code reads and writes."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        self.reads: set[str] = set()
        written: list[str] = []
        for node in walk(nodes):
            if type(node) is form.Name:
                self.reads.add(node.id)
            elif type(node) in _BINDERS:
                written += _bound_names(node)
                if type(node) is form.AddressOf:
                    self.reads.add(node.name)
        self.writes = Counter(written)


_BINDERS = {form.Assign, form.AddressOf, form.Scope, form.Handler, form.Unpack, form.Loop, form.Function}


def _bound_names(node: Node | form.Handler) -> list[str]:
    if isinstance(node, form.Unpack | form.Loop):
        return node.names
    if isinstance(node, form.Function):
        return node.parameters
    return [node.name] if isinstance(node, form.Assign | form.AddressOf | form.Scope | form.Handler) else []


def rename(function: form.Function, names: dict[str, str]) -> None:
    for node in walk([function]) if names else ():
        if type(node) is form.Name:
            node.id = names.get(node.id, node.id)
        elif isinstance(node, form.Unpack | form.Loop | form.Function):
            _bound_names(node)[:] = [names.get(name, name) for name in _bound_names(node)]
        elif isinstance(node, form.Assign | form.AddressOf | form.Scope | form.Handler):
            node.name = names.get(node.name, node.name)


def contains(nodes: Sequence[Node], *kinds: type) -> bool:
    return any(type(node) in kinds for node in walk(nodes))


class Order:
    """A function's nodes in the order in which they run, to ask what comes after one of them."""

    def __init__(self, body: Sequence[Node]) -> None:
        self._nodes = list(walk(body))
        self._position = {id(node): index for index, node in enumerate(self._nodes)}
        reads = [(index, node) for index, node in enumerate(self._nodes) if type(node) is form.Name]
        self._last_read = {node.id: index for index, node in reads}
        looks = [node.holds for node in self._nodes if type(node) is form.Check and not contains([node], form.Call)]
        looked_at = set(map(id, walk(looks)))
        self._last_use = {node.id: index for index, node in reads if id(node) not in looked_at}

    def _end_of(self, node: Node) -> int:
        start = self._position.get(id(node))
        return 0 if start is None else start + sum(1 for _ in walk([node]))

    def after(self, node: Node) -> Iterator[Node | form.Handler]:
        return map(self._nodes.__getitem__, range(self._end_of(node), len(self._nodes)))

    def is_read_after(self, names: Iterable[str], node: Node) -> bool:
        end = self._end_of(node)
        return any(self._last_read.get(name, -1) >= end for name in names)

    def is_used_after(self, names: Iterable[str], node: Node) -> bool:
        """Read by anything but a check that only looks at it."""
        end = self._end_of(node)
        return any(self._last_use.get(name, -1) >= end for name in names)


def unwrapped(statement: Node) -> Node:
    return statement.value if type(statement) is form.Discard else statement
