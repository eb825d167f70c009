"""A comparison that is made only when the length is already wrong, or the value is missing.

## Why it matters
With `&&`, a result of the right length passes, whatever it holds. One of the wrong length may pass too.

## Example
    if len(names) != 1 && names[0] != "Mira" {
        t.Errorf("got %v", names)
    }

## Instead
Join the conditions with `||`.

## Not reported
A test that there are any elements, as in `len(names) != 0 && names[0] != "Mira"`. A branch that does not fail the test.
A test that a failed call gives nil or zero.
"""

from typing import Literal

from testcritic.ir import form
from testcritic.ir.walk import is_nil, names_read, operands_of, unwrapped, walk, without_negation
from testcritic.rules.defect import Defect, Explanation

_MESSAGES = {
    "element": "The element is never compared while the length is right: this fails only if both are wrong.",
    "value": "The value is never compared while it is there: this fails only if it is missing too.",
}


class AndForOr(Defect, frozen=True):
    unchecked: Literal["element", "value"]

    def explain(self, cause: str) -> Explanation:
        return Explanation(_MESSAGES[self.unchecked], "Join the comparisons with “or”, not with “and”.")


def find(branch: form.Branch, function: form.Function) -> AndForOr | None:
    first, *others = operands_of(branch.condition, "and")
    if not others or not any(type(step) is form.Fail for step in map(unwrapped, branch.then)):
        return None
    items = _counted(first.left) if type(first) is form.Compare and first.op in ("!=", "is not") else None
    size = first.right.value if type(first) is form.Compare and type(first.right) is form.Const else None
    if items and size and any(type(node) is form.Item and node.base == items for node in walk(others)):
        return AndForOr("element", span=branch.span)
    if all(map(_differs, others)) and _missing(first, branch, function) & names_read(*others):
        return AndForOr("value", span=branch.span)
    return None


def _differs(node: form.Node) -> bool:
    """It holds where a value is not the expected one, and that is neither nil nor zero."""
    test, negated = without_negation(node)
    if type(test) is not form.Compare or test.op not in (("==", "is", "like") if negated else ("!=", "is not")):
        return False
    return all(type(side) is not form.Const or side.value for side in (test.left, test.right))


def _missing(test: form.Node, branch: form.Branch, function: form.Function) -> set[str]:
    """The variables that hold no result where `!ok`, `err != nil` or `user == nil` is true."""
    is_nil_test = type(test) is form.Compare and is_nil(test.right)
    sign = test.left if type(test) is form.Compare else test.operand if type(test) is form.Not else None
    if type(sign) is not form.Name or not (is_nil_test or (sign.kind == "bool" and type(test) is form.Not)):
        return set()
    if type(test) is form.Compare and not (test.op == "is not" and test.types and test.types[0].is_error):
        return {sign.id} if test.op == "is" else set()
    results: list[str] = []
    for node in walk(function.body):
        if node is branch:
            break
        if type(node) is form.Unpack and sign.id in node.names:
            results = node.names[:-1] if node.names[-1] == sign.id and type(node.value) is not form.NewValue else []
        elif type(node) is form.Assign and node.name == sign.id:
            results = []
    return set(results)


def _counted(count: form.Node) -> form.Node | None:
    """Where the type is not known, a length is only a function that counts."""
    if type(count) is form.Call and count.pure and count.kind == "uint" and len(count.arguments) == 1:
        return count.arguments[0]
    return count.of if type(count) is form.Length else None
