"""Questions about how one test is written, asked of its full form."""

from collections.abc import Iterator, Sequence

from testcritic.base.source import Source, Span
from testcritic.base.wording import quoted
from testcritic.ir import form
from testcritic.ir.form import Node
from testcritic.ir.full_form import Expression, FullForm
from testcritic.ir.walk import children, walk


class WrittenTest:
    def __init__(self, full: FullForm, source: Source) -> None:
        self.full, self.source = full, source
        self.expression = full.expression
        self.nodes = list(walk(full.function.body))
        self.calls = [(node, written) for node, written in self.expressions_in(self.nodes) if written.shape == "call"]
        self.names = {written.name for _, written in self.expressions_in(self.nodes)}

    def expressions_in(self, nodes: Sequence[Node | form.Handler]) -> list[tuple[Node, Expression]]:
        """Those of the nodes that stand for an expression."""
        return [
            (node, found) for node in nodes if not isinstance(node, form.Handler) and (found := self.expression(node))
        ]

    def operand(self, node: Node) -> Node:
        """The node that is written, inside any that only say what the analysis may know of it."""
        while not self.expression(node) and isinstance(node, form.OpaqueValue | form.NewValue) and len(node.parts) == 1:
            node = node.parts[0]
        return node

    def described(self, node: Node) -> Expression:
        """With an empty span and no symbol for a node that stands for no expression."""
        return self.expression(self.operand(node)) or _UNWRITTEN

    def span(self, node: Node) -> Span | None:
        written = self.expression(self.operand(node))
        return written.span if written else None

    def quoted(self, span: Span) -> str:
        return quoted(self.source.excerpt(span))

    def names_in(self, node: Node) -> set[str]:
        return {written.name for _, written in self.expressions_in(list(walk([node])))}

    def own_nodes(self, nodes: Sequence[Node | form.Handler]) -> Iterator[Node | form.Handler]:
        """The nodes and all that is in them, less the statements of their blocks."""
        for node in nodes:
            yield node
            yield from self.own_nodes([child for child in children(node) if not self.full.statement(child)])

    def arguments(self, call: Node) -> list[Node]:
        """As they are written, so without a receiver."""
        spans = self.described(call).arguments
        return [node for node, written in self.expressions_in(list(walk([call]))) if written.span in spans]

    def root(self, node: Node) -> str:
        """The variable or function that an expression starts from: `cart` for `cart.lines()[0].price`."""
        node = self.operand(node)
        match node:
            case form.Name(id=name) | form.AddressOf(name=name):
                return name
            case form.Await(value=inner) | form.Attr(base=inner) | form.Item(base=inner):
                return self.root(inner)
            case form.Call(arguments=[receiver, *others]) if len(others) == len(self.described(node).arguments):
                return self.root(receiver)
            case form.Call(callee=callee) if callee is not None and self.expression(callee):
                return self.root(callee)
        return self.described(node).symbol

    def is_nothing(self, node: Node) -> bool:
        """A literal that is false: nil, 0, or an empty string or container."""
        match self.operand(node):
            case form.Const(value=value):
                return not value
            case form.NewValue(size=0):
                return self.described(node).shape == "literal"
        return False


_UNWRITTEN = Expression(Span(0, 0, 0, 0))
