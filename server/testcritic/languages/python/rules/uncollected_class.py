"""A test class that pytest passes over because it has a constructor.

## Why it matters
pytest only warns about it, and none of the class's tests run.

## Example
    class TestCart:
        def __init__(self):
            self.cart = Cart()

## Instead
    class TestCart:
        def setup_method(self):
            self.cart = Cart()

## Not reported
`unittest.TestCase` subclasses, classes with no test methods, and classes that other code uses.
"""

from testcritic.analysis.form import Misuse
from testcritic.catalogue import Explanation


def explain(doubt: Misuse) -> Explanation:
    return Explanation(
        f"The tests in `{doubt.details[0]}` never run: pytest does not collect a class with a constructor.",
        "Move the constructor's work to `setup_method` or a fixture.",
    )
