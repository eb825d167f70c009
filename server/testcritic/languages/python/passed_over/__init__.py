"""Finds what is written as a test, and never runs. Every doubt is settled in favour of saying nothing."""

from collections.abc import Sequence

from testcritic.ir.form import Uncollected
from testcritic.languages.python.collection import Collected
from testcritic.languages.python.passed_over.definitions import passed_over_in
from testcritic.languages.python.passed_over.files import why_not_searched
from testcritic.languages.python.symbols import Module


def passed_over(module: Module, listed: Sequence[Collected]) -> list[Uncollected]:
    own = [test for test in listed if test.function.module is module and not test.listed.skipped]
    if not own:
        return []
    whole_file = why_not_searched(module, own)
    return [whole_file] if whole_file else list(passed_over_in(module, own))
