"""A test that a later definition of the same name replaces.

## Why it matters
Python keeps only the last definition, so the runner never sees the first, and says nothing.

## Example
    def test_total():
        assert total([]) == 0

    def test_total():
        assert total([10, 20]) == 30

## Instead
Give each test its own name.

## Not reported
Definitions in different branches of an `if`, and a definition that is used before it is replaced.
"""

import ast
from collections.abc import Callable, Iterator

from testcritic.analysis.form import Misuse
from testcritic.catalogue import Explanation
from testcritic.languages.python.symbols import Def, name_span
from testcritic.source import Source


def shadowed_in(
    body: list[ast.stmt], source: Source, is_test: Callable[[Def | ast.ClassDef], bool]
) -> Iterator[Misuse]:
    latest: dict[str, tuple[int, Def | ast.ClassDef]] = {}
    for index, statement in enumerate(body):
        if not isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            continue
        if statement.name in latest:
            start, lost = latest[statement.name]
            nodes = (node for later in body[start + 1 : index + 1] for node in ast.walk(later))
            if is_test(lost) and not any(type(node) is ast.Name and node.id == lost.name for node in nodes):
                yield Misuse(name_span(lost, source), "shadowed-test", [lost.name])
        latest[statement.name] = index, statement


def explain(doubt: Misuse) -> Explanation:
    return Explanation(
        f"This `{doubt.details[0]}` never runs: a later definition of the same name replaces it.",
        "Rename one of the two.",
    )
