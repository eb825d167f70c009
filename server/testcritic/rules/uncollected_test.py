"""A test that the runner passes over, because of its name, its class, its file or its folder.

## Why it matters
Runners find tests by name, and say nothing about the rest. The test reads as coverage, and has never run. The same
goes for a generator, and for an async test that lacks the mark which would have it awaited.

## Example
    class TestCart:
        def test_empty(self):
            assert total([]) == 0

        def tset_two_items(self):
            assert total([10, 20]) == 30

## Instead
Name it `test_two_items`.

## Not reported
Code that holds no check, takes arguments that the runner would not give it, or has no running test beside it. Helpers,
mixins and base classes: anything that other code names. A name that plainly switches a test off, such as `_test_total`
or `xtest_total`, is information.
"""

from testcritic.ir.form import PassedOver
from testcritic.rules.defect import Defect, Explanation

_CASES = {
    "name": (
        "`{name}` never runs: the runner does not take this name for a test's, and nothing calls it.",
        "Give it a name like `{wanted}`. If it is a helper that is no longer needed, remove it.",
    ),
    "group name": (
        "The tests in `{name}` never run: the runner does not collect this name, and nothing uses it.",
        "Give it a name like `{wanted}`.",
    ),
    "file name": (
        "The tests in this file never run: unlike the files beside it, `{name}` has no name that the runner collects.",
        "Give it a name like `{wanted}`.",
    ),
    "folder name": (
        "The tests in this file never run: the runner does not search a folder called `{name}`.",
        "Rename the folder, or set `{wanted}` to a list without it.",
    ),
    "base": (
        "`{name}` never runs: this project's runner only collects the methods of a `{wanted}`.",
        "Make it part of a subclass of `{wanted}`.",
    ),
    "undriven": (
        "The body of `{name}` never runs: nothing awaits it, so the runner skips or rejects it.",
        "Add `{wanted}`, as the async tests beside it have.",
    ),
    "generator": (
        "The body of `{name}` never runs: its `yield` makes it a generator, which the runner skips or rejects.",
        "Remove the `yield`. To run one check on many values, use parameters.",
    ),
    "folder": (
        "The tests in this file never run: the runner does not search `{name}`, which has no `{wanted}`.",
        "Add `{wanted}` to that folder.",
    ),
}


class UncollectedTest(Defect, frozen=True):
    because: PassedOver
    name: str
    # What it lacks.
    wanted: str

    def explain(self, cause: str) -> Explanation:
        return Explanation(*(text.format(name=self.name, wanted=self.wanted) for text in _CASES[self.because]))
