"""One parsed Python test file."""

import weakref
from collections.abc import Collection

from testcritic.base.source import Span
from testcritic.ir.definitions import Definitions
from testcritic.ir.form import Function
from testcritic.ir.frontend import ListedTest, Listing, Repair
from testcritic.ir.full_form import FullForm
from testcritic.ir.sections import Section
from testcritic.languages.python.collection import Collected, Collector
from testcritic.languages.python.fixtures import Fixtures
from testcritic.languages.python.lowering.functions import lower_helper, lower_test
from testcritic.languages.python.passed_over import passed_over
from testcritic.languages.python.spec import SPEC
from testcritic.languages.python.symbols import Class, Module
from testcritic.languages.python.unread import find_unread
from testcritic.results.types import Fix


class PythonListing(Listing):
    spec = SPEC

    def __init__(self, module: Module) -> None:
        self.source, self._module = module.source, module
        self.disk = module.disk
        weakref.finalize(self, module.release).atexit = False
        config = module.layout.config()
        collector = Collector(module, config)
        self._collected = {test.listed.id: test for test in collector.collect()}
        self.tests = [test.listed for test in self._collected.values()]
        self.uncollected = [*collector.uncollected, *passed_over(module, list(self._collected.values()))]
        self.unread = find_unread(module, config, [test.function for test in self._collected.values()])
        self._fixtures: dict[tuple[Class, ...], Fixtures] = {}

    def _fixtures_for(self, test: Collected) -> Fixtures:
        if test.classes not in self._fixtures:
            self._fixtures[test.classes] = Fixtures(self._module, test.classes)
        return self._fixtures[test.classes]

    def lower(self, test: ListedTest) -> Function:
        collected = self._collected[test.id]
        return lower_test(collected, self._module, lambda: self._fixtures_for(collected))

    def lower_in_full(self, test: ListedTest) -> FullForm:
        from testcritic.languages.python.lowering.full import lower_in_full

        collected = self._collected[test.id]
        return lower_in_full(collected, self._module, lambda: self._fixtures_for(collected))

    def helper(self, key: str) -> Function:
        target = self._module.workspace.targets[key]
        target.lowered = target.lowered or lower_helper(target.function)
        return target.lowered

    def definitions(self) -> Definitions:
        from testcritic.languages.python.definitions import PythonDefinitions

        return PythonDefinitions(self._module.workspace.root, self._collected, self._fixtures_for)

    def dependencies(self) -> Collection[str]:
        modules = self._module.workspace.modules
        found, pending = set(self.disk.asked), list(self.disk.asked)
        while pending:
            if (module := modules.get(pending.pop())) is not None:
                pending += module.disk.asked - found
                found |= module.disk.asked
        return found - {self.source.path}

    def sections(self) -> list[Section]:
        from testcritic.languages.python.sections import sections_in

        return sections_in(self._module, {test.function.node for test in self._collected.values()})

    def tests_lost_at(self, span: Span) -> tuple[str, ...]:
        from testcritic.languages.python.lost_tests import tests_of_class_on

        return tests_of_class_on(span.line, self._module, self._module.layout.config())

    def repair(self, wanted: Repair, span: Span, cause: Span | None) -> Fix | None:
        from testcritic.languages.python.repairs import repair

        return repair(self._module, self.dependencies, wanted, span, cause)
