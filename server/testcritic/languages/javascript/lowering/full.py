"""Lowers a test in full, and notes the text that each node stands for."""

from functools import partial

from tree_sitter import Node

from testcritic.ir import form
from testcritic.ir.full_form import Expression, FullForm, Shape
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.file_context import FileContext
from testcritic.languages.javascript.lowering.chains import root_name
from testcritic.languages.javascript.lowering.entry import Lowerer, lower_test
from testcritic.languages.javascript.resolver import Defined, External, Target
from testcritic.languages.javascript.scopes import Binding, Module
from testcritic.languages.javascript.suites import Declared
from testcritic.languages.javascript.syntax import children, field, text
from testcritic.languages.javascript.vocabulary import ENVIRONMENT

_CALLS = ("call_expression", "new_expression")
_NAMES = (*syntax.IDENTIFIERS, "member_expression")
# They call their function for each element.
_OVER_ELEMENTS = frozenset({"forEach", "map", "flatMap", "filter", "every", "some", "find", "reduce"})


def lower_in_full(context: FileContext, test: Declared) -> FullForm:
    full = FullForm(form.Function(syntax.span(test.title_node), test.title, [], []), syntax.span(test.call))
    full.function = lower_test(context, test, partial(_FullLowerer, full=full))
    return full


class _FullLowerer(Lowerer):
    def __init__(self, context: FileContext, function: Defined, test: Declared | None, full: FullForm) -> None:
        super().__init__(context, function, test)
        self._full = full

    def stated(self, written: Node, body: list[form.Node]) -> list[form.Node]:
        for node in body:
            self._full.add_statement(node, syntax.span(written))
        return body

    def value(self, node: Node) -> form.Node:
        lowered = super().value(node)
        if node.type not in syntax.WRAPPERS and not self._full.expression(lowered):
            self._full.add_expression(lowered, self._describe(node))
        return lowered

    def _describe(self, node: Node) -> Expression:
        span = syntax.span(node)
        if node.type in _CALLS:
            callee, given = syntax.callee(node), syntax.arguments(node)
            is_each = syntax.method_call(node)[1] in _OVER_ELEMENTS and any(
                one.type in syntax.FUNCTIONS for one in given
            )
            shape: Shape = "each" if is_each else "call"
            symbol, arguments = self._symbol(callee), list(map(syntax.span, given))
            return Expression(span, shape, symbol, self._is_project(callee), False, syntax.span(callee), arguments)
        if node.type in _NAMES:
            return Expression(span, "name", self._symbol(node))
        operator = field(node, "operator").type if node.type == "binary_expression" else node.type
        return Expression(span, _SHAPES.get(operator, ""))

    def _symbol(self, node: Node) -> str:
        """Also notes what is known of a variable from outside the test."""
        if node.type not in _NAMES:
            return "import" if node.type == "import" else ""
        symbol = text(node if node.type != "member_expression" else field(node, "property"))
        target = self.resolve(node)
        if isinstance(target, External) and (target.module or "".join(target.path[:1])) in ENVIRONMENT:
            self._full.environment.add(symbol := syntax.dotted(node))
        binding = self.scope.find(symbol) if node.type != "member_expression" else None
        if binding and not self.is_local(binding) and binding.kind != "import":
            self._note_outer(binding)
        return symbol

    def _note_outer(self, binding: Binding) -> None:
        if binding.name in self._full.declarations:
            return
        given = (write.child_by_field_name("right") for _, write in binding.writes)
        values = [value for value in (binding.value, *given) if value and value.type not in syntax.FUNCTIONS]
        parts = [part for value in values for part in (value, *syntax.own_nodes(value))]
        self._full.declarations[binding.name] = [text(part) for part in parts if part.type.endswith("identifier")]
        calls = (children(value)[0] if value.type == "await_expression" else value for value in values)
        if any(call.type in _CALLS and self._is_project(syntax.callee(call)) for call in calls):
            self._full.fixtures.add(binding.name)

    def _is_project(self, callee: Node) -> bool:
        resolver, scope = self.context.resolver, self.module.scope_at(callee)
        return any(self._is_product(resolver.callable(one, scope)) for one in (callee, root_name(callee)))

    def _is_product(self, target: Target) -> bool:
        if isinstance(target, External):
            # A bundle, or a file that a build has yet to write.
            return target.module.startswith(".")
        module = target.scope.module if isinstance(target, Defined) else target
        return isinstance(module, Module) and self.context.part_played(module, "") != "helper"


_SHAPES: dict[str, Shape] = {
    **dict.fromkeys(("array", "object"), "literal"),
    **dict.fromkeys(("ternary_expression", "&&", "||", "??"), "choice"),
    "instanceof": "type test",
}
