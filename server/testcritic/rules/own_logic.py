"""A test that uses no code of the project.

## Why it matters
It checks its own copy of the logic, or only the language, so it passes however the project changes. Some such tests
pin down an assumption about the language on purpose.

## Example
    def test_discount():
        cents, percent = 2000, 10
        assert cents - cents * percent // 100 == 1800

## Instead
    assert discounted(2000, percent=10) == 1800

## Not reported
A test that names anything from another file, takes a fixture, reads a variable that other code may set, or can reach
a file, a process or the network. A test that needs no check, or has another finding.
"""

from testcritic.rules.defect import Defect, Explanation


class OwnLogic(Defect, frozen=True):
    UNFINISHED = True
    SEVERITY = "information"

    def explain(self, cause: str) -> Explanation:
        return Explanation(
            "This test uses no code of the project: it only checks values and logic that its own file holds.",
            "Call the project's function in place of the copy, and check its result.",
        )
