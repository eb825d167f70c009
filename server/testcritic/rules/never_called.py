"""A check in a closure, coroutine or generator that nothing runs.

## Why it matters
Defining a function does not run it, and calling a coroutine or generator function only builds an object. Mocha
passes over a test that is declared inside another.

## Example
    def listener(payload):
        assert payload["title"] == "Notes"

    document.rename("Notes")

## Instead
    document.on("renamed", listener)
    document.rename("Notes")

## Not reported
A closure or coroutine that is passed on, stored, decorated or returned: other code may run it.
"""

from typing import Literal

from testcritic.rules.defect import Defect, Explanation


class NeverCalled(Defect, frozen=True):
    UNFINISHED = True
    FIX = "await call"

    what: Literal["closure", "coroutine", "generator", "nested test"]
    name: str = ""

    def explain(self, cause: str) -> Explanation:
        name = f"`{self.name}`" if self.name else "the function"
        if self.what == "coroutine":
            return Explanation(f"The checks in {name} never run: nothing awaits this coroutine.", "Await it.")
        if self.what == "nested test":
            return Explanation(
                "This test never runs: it is declared inside another test, after the runner has collected them.",
                "Move it out, or make the outer test a suite.",
            )
        if self.what == "generator":
            return Explanation(
                f"The checks in {name} never run: nothing iterates over this generator.", "Loop over it."
            )
        return Explanation(
            f"This check never runs: nothing calls {name} or passes it on.",
            "Call the function, or hand it to the code that should.",
            "This function is never used.",
        )
