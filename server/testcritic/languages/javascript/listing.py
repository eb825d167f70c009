"""One parsed test file."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from testcritic.base.source import Span
from testcritic.ir.definitions import Definitions
from testcritic.ir.form import Function
from testcritic.ir.frontend import ListedTest, Listing, Project, Repair
from testcritic.ir.full_form import FullForm
from testcritic.ir.sections import Section
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.exemptions import exemption
from testcritic.languages.javascript.file_context import FileContext
from testcritic.languages.javascript.files import Files
from testcritic.languages.javascript.lowering.entry import lower_helper, lower_test
from testcritic.languages.javascript.scopes import Module
from testcritic.languages.javascript.spec import SPEC
from testcritic.languages.javascript.suites import Declared
from testcritic.languages.javascript.unread import find_unread
from testcritic.results.types import Fix


class JavaScriptListing(Listing):
    spec = SPEC

    def __init__(self, module: Module, project: Project, files: Files) -> None:
        self.source = module.source
        self._module = module
        self.context = FileContext(module, project, files)
        self.disk = self.context.resolver.disk
        declared = self.context.declared
        self.declared = dict(zip(_unique_ids(declared), declared, strict=True))
        self.tests = [self._listed(test_id, test) for test_id, test in self.declared.items()]
        self.unread = find_unread(module, self.context.resolver, declared)
        self._helpers: dict[str, Function] = {}

    def _listed(self, test_id: str, test: Declared) -> ListedTest:
        body = test.callback.child_by_field_name("body") if test.callback and not test.has_subtests else None
        return ListedTest(
            test_id,
            syntax.span(test.call),
            syntax.span(test.title_node),
            syntax.span(body) if body else None,
            skipped=test.skipped,
            is_focused=test.is_focused,
            exempt=exemption(self._module, test.call),
        )

    def lower(self, test: ListedTest) -> Function:
        return lower_test(self.context, self.declared[test.id])

    def lower_in_full(self, test: ListedTest) -> FullForm:
        from testcritic.languages.javascript.lowering.full import lower_in_full

        return lower_in_full(self.context, self.declared[test.id])

    def helper(self, key: str) -> Function:
        if key not in self._helpers:
            self._helpers[key] = lower_helper(self.context, *self.context.helpers[key])
        return self._helpers[key]

    def definitions(self) -> Definitions:
        from testcritic.languages.javascript.definitions import JavaScriptDefinitions

        return JavaScriptDefinitions(self.context, self.declared)

    def dependencies(self) -> Collection[str]:
        return self.disk.asked - {self.source.path}

    def sections(self) -> list[Section]:
        from testcritic.languages.javascript.sections import sections_in

        return sections_in(self.context)

    def searches(self) -> dict[re.Pattern[bytes], bool]:
        return self._module.searches

    def still_finds(self, searches: Mapping[re.Pattern[bytes], bool]) -> bool:
        return all(self._module.mentions(pattern) == found for pattern, found in searches.items())

    def repair(self, wanted: Repair, span: Span, cause: Span | None) -> Fix | None:
        from testcritic.languages.javascript.repairs import repair

        return repair(self.context, wanted, span, cause)


def _unique_ids(tests: list[Declared]) -> Iterator[str]:
    """A repeated id gets a number, which no other test has as its own title."""
    ids = [test.suite.prefix + test.title for test in tests]
    written, counts = set(ids), Counter[str]()
    for plain in ids:
        counts[plain] += 1
        while counts[plain] > 1 and f"{plain} #{counts[plain]}" in written:
            counts[plain] += 1
        yield plain if counts[plain] == 1 else f"{plain} #{counts[plain]}"
