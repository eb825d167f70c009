"""A comparison of an element that is made only when the length is already wrong.

## Why it matters
With `&&`, a result of the right length passes, whatever it holds. One of the wrong length may pass too.

## Example
    if len(names) != 1 && names[0] != "Mira" {
        t.Errorf("got %v", names)
    }

## Instead
    if len(names) != 1 || names[0] != "Mira" {
        t.Errorf("got %v", names)
    }

## Not reported
A test that there are any elements, as in `len(names) != 0 && names[0] != "Mira"`. A branch that does not fail the test.
"""

from testcritic.ir import form
from testcritic.ir.walk import operands_of, unwrapped, walk
from testcritic.rules.defect import Defect, Explanation


class AndForOr(Defect, frozen=True):
    def explain(self, cause: str) -> Explanation:
        return Explanation(
            "The element is never compared while the length is right: this fails only if both are wrong.",
            "Join the comparisons with “or”, not with “and”.",
        )


def find(branch: form.Branch) -> AndForOr | None:
    first, *others = operands_of(branch.condition, "and")
    items = _counted(first.left) if type(first) is form.Compare and first.op in ("!=", "is not") else None
    size = first.right.value if type(first) is form.Compare and type(first.right) is form.Const else None
    reads_element = items and size and any(type(node) is form.Item and node.base == items for node in walk(others))
    fails = reads_element and any(type(step) is form.Fail for step in map(unwrapped, branch.then))
    return AndForOr(span=branch.span) if fails else None


def _counted(count: form.Node) -> form.Node | None:
    """Where the type is not known, a length is only a function that counts."""
    if type(count) is form.Call and count.pure and count.kind == "uint" and len(count.arguments) == 1:
        return count.arguments[0]
    return count.of if type(count) is form.Length else None
