"""Decides who is meant to call each function that a test defines."""

from collections.abc import Iterator, Sequence

from testcritic.analysis.outline.written import WrittenTest
from testcritic.ir import form
from testcritic.ir.form import Node
from testcritic.ir.walk import children


class Closures:
    def __init__(self, test: WrittenTest) -> None:
        self._test = test
        # By identity: the assignment that gives a variable the function, or a class or a table that holds it.
        self._assignments = {
            id(function): node for node in test.nodes if type(node) is form.Assign for function in _held(node.value)
        }

    def is_handed_over(self, function: form.Function) -> bool:
        """Other code is meant to call it. One that the test calls, or passes on only in a branch, proves nothing."""
        assignment = self._assignments.get(id(function))
        if assignment is None:
            return True
        is_bare = assignment.value is function
        if not is_bare and assignment.name == function.name:
            # A decorator gets it.
            return True
        nodes = list(self._unconditional(self._test.full.function.body))
        callees = {id(node.callee) for node in nodes if type(node) is form.Call and is_bare}
        return any(id(use) not in callees for use in self._uses(assignment.name, nodes))

    def only_call(self, function: form.Function) -> form.Call | None:
        """The one use of a function in a variable, if that is a call further down."""
        assignment = self._assignments.get(id(function))
        if assignment is None or assignment.value is not function:
            return None
        uses, defined = self._uses(assignment.name, self._test.nodes), self._test.full.statement(assignment)
        calls = (node for node in self._test.nodes if type(node) is form.Call)
        call = next((call for call in calls if call.callee is uses[0]), None) if len(uses) == 1 else None
        return call if call and defined and call.span.line > defined.end_line else None

    def _unconditional(self, nodes: Sequence[Node | form.Handler]) -> Iterator[Node]:
        for node in nodes:
            if not isinstance(node, form.Branch | form.Handler) and self._test.described(node).shape != "choice":
                yield node
                yield from self._unconditional(children(node))

    def _uses(self, name: str, nodes: Sequence[Node | form.Handler]) -> list[form.Name]:
        return [node for node, _ in self._test.expressions_in(nodes) if type(node) is form.Name and node.id == name]


def _held(value: Node) -> list[form.Function]:
    if isinstance(value, form.OpaqueValue | form.NewValue):
        return [function for part in value.parts for function in _held(part)]
    return [value] if type(value) is form.Function else []
