"""What the tests of one file share: its imports, its runner and its helpers."""

import os
import re
from fnmatch import fnmatchcase
from functools import cached_property

from tree_sitter import Node

from testcritic.base.paths import folders_upward
from testcritic.ir import form
from testcritic.ir.frontend import Project
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.files import Files
from testcritic.languages.javascript.parts import Part, part_played
from testcritic.languages.javascript.resolver import Defined, Resolver
from testcritic.languages.javascript.scopes import Binding, Module
from testcritic.languages.javascript.suites import Collector, Declared

_VITEST = re.compile(rb"['\"]vitest['\"]|\bvi\.")
_JEST = re.compile(rb"['\"]@jest/globals['\"]|\bjest\.")
_RUNNER_PACKAGE = re.compile(r'"(vitest|jest|jasmine|karma-jasmine|jasmine-core)"\s*:')


class FileContext:
    def __init__(self, module: Module, project: Project, files: Files) -> None:
        self.module = module
        self.project = project
        self.resolver = Resolver(files)
        collector = Collector(module, self.resolver)
        self.declared = collector.collect()
        self._runner_callbacks = collector.callbacks
        # Each function that a `Helper` node stands for, and the test whose body it is, if any.
        self.helpers: dict[str, tuple[Defined, Declared | None]] = {}
        # For each outer variable asked about: whether its value has checks in it.
        self.holds_checks: dict[Binding, bool] = {}
        self._steady: dict[Binding, bool] = {}
        self._parts: dict[tuple[Module, str], Part] = {}

    def helper(self, function: Defined, use: Node, name: str, test: Declared | None = None) -> form.Helper:
        key = f"{function.scope.module.path}:{function.node.start_byte}:{test.call.start_byte if test else ''}"
        self.helpers[key] = function, test
        return form.Helper(syntax.span(use), key, name)

    def part_played(self, module: Module, name: str) -> Part:
        if (module, name) not in self._parts:
            self._parts[module, name] = part_played(module, name, self.module, self.project.root)
        return self._parts[module, name]

    def is_declared_check(self, function: Node) -> bool:
        """Whether the settings name this function, in full or by its last part."""
        name = syntax.dotted(function) if self.project.assertion_helpers else ""
        names = name, name.rpartition(".")[2]
        return any(fnmatchcase(one, pattern) for pattern in self.project.assertion_helpers for one in names)

    def is_hook(self, function: Node, test: Declared | None) -> bool:
        return test is None and function.id in self._runner_callbacks

    def is_steady(self, binding: Binding) -> bool:
        """Whether only hooks and tests assign this outer variable, so that no call from a test can."""
        if binding not in self._steady:
            writers = (syntax.enclosing_function(write) for _, write in binding.writes)
            self._steady[binding] = binding.kind != "import" and all(
                writer is not None and writer.id in self._runner_callbacks for writer in writers
            )
        return self._steady[binding]

    @cached_property
    def expect_runner(self) -> str:
        """Whose `expect` a global one is, where that matters: "vitest", "jasmine", or else "jest"."""
        if self.module.mentions(_VITEST):
            return "vitest"
        if self.module.mentions(_JEST):
            return "jest"
        named = map(self._runners_in, folders_upward(os.path.dirname(self.module.path)))
        runners = next(filter(None, named), [])
        return "vitest" if "vitest" in runners else "jasmine" if runners and "jest" not in runners else "jest"

    def _runners_in(self, folder: str) -> list[str]:
        return _RUNNER_PACKAGE.findall(self.resolver.manifest(os.path.join(folder, "package.json")))
