"""The code under test, as far as one test executed it."""

import ast
import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property

from testcritic.base.disk import Disk
from testcritic.base.source import Source
from testcritic.excuses.names import is_about_environment
from testcritic.languages.python.layout import TEST_FRAMEWORKS, role_in
from testcritic.languages.python.references import names_in
from testcritic.languages.python.spec import SPEC
from testcritic.languages.python.symbols import Def, last_name


class SubjectModule:
    def __init__(self, path: str, source: Source) -> None:
        # Relative to the project's root.
        self.path = path
        self.source = source
        self.tree = ast.parse(source.text)

    @cached_property
    def functions(self) -> list["SubjectFunction"]:
        return list(self._functions(self.tree, None, ""))

    def _functions(
        self, node: ast.AST, outermost: "SubjectFunction | None", class_name: str
    ) -> Iterator["SubjectFunction"]:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, Def):
                function = SubjectFunction(self, child, class_name, outermost)
                yield function
                yield from self._functions(child, outermost or function, "")
            elif not isinstance(child, ast.expr):
                yield from self._functions(child, outermost, getattr(child, "name", None) or class_name)

    @cached_property
    def imports(self) -> set[str | None]:
        whole = {alias.name for node in self.tree.body if isinstance(node, ast.Import) for alias in node.names}
        return whole | {node.module for node in self.tree.body if isinstance(node, ast.ImportFrom)}

    @cached_property
    def constants(self) -> dict[str, ast.expr]:
        assignments = (node for node in self.tree.body if isinstance(node, ast.Assign))
        return {node.targets[0].id: node.value for node in assignments if isinstance(node.targets[0], ast.Name)}


class SubjectFunction:
    def __init__(self, module: SubjectModule, node: Def, class_name: str, outermost: "SubjectFunction | None") -> None:
        self.module = module
        self.node = node
        self.class_name = class_name
        # The function that it is nested in, or itself.
        self.outermost: SubjectFunction = outermost or self
        self.name = f"{class_name}.{node.name}" if class_name else node.name
        self.body_lines = range(node.body[0].lineno, (node.end_lineno or node.lineno) + 1)

    @property
    def decorators(self) -> set[str]:
        return set(map(last_name, self.node.decorator_list))

    @cached_property
    def holds_check(self) -> bool:
        has_assert = any(isinstance(node, ast.Assert) for node in ast.walk(self.node))
        return has_assert or any(name.lower().startswith("assert") for name in names_in(self.node))

    @cached_property
    def asks_environment(self) -> bool:
        names, constants = names_in(self.node), self.module.constants
        return is_about_environment(names.union(*(names_in(constants[name]) for name in names & constants.keys())))


class Modules:
    """Parses each file of the copy once."""

    def __init__(self, copy: str, test_file: str = "") -> None:
        self._copy, self._test_name = copy, os.path.basename(test_file)
        self._disk = Disk(SPEC.read)
        self._parsed: dict[str, SubjectModule | None] = {}

    def get(self, path: str) -> SubjectModule | None:
        """None for a file in a newer Python than ours, and for one that a test made and removed."""
        if path not in self._parsed:
            try:
                self._parsed[path] = SubjectModule(path, SPEC.read(os.path.join(self._copy, path)))
            except (OSError, SyntaxError, ValueError, RecursionError):
                self._parsed[path] = None
        return self._parsed[path]

    def is_subject(self, path: str) -> bool:
        """Breaking a test's own helpers would prove nothing about it."""
        if path.startswith(os.pardir):
            return False
        module = self.get(path)
        imports_framework = module is not None and not TEST_FRAMEWORKS.isdisjoint(module.imports)
        role = self._disk.remembered(role_in, self._copy, path, imports_framework)
        folder, name = os.path.split(path)
        if role == "test" and self._test_name == f"test_{name}":
            # A library's `testing.py` is a tool to its other tests, and the subject of these.
            return self._disk.remembered(role_in, self._copy, folder, False) == "product"
        if role != "likely test":
            return role == "product"
        # A plugin imports pytest, and a product may be called `verifier.py`.
        signs = ((folder, "__init__.py"), (folder, f"test_{name}"), ("tests", f"test_{name}"))
        return any(self._disk.exists(os.path.join(self._copy, *sign)) for sign in signs)


class Subject:
    """Knows functions by their bare names, which is all that a test's source shows."""

    def __init__(self, modules: Modules, lines: Mapping[str, Collection[int]]) -> None:
        self.lines = {path: set(numbers) for path, numbers in lines.items()}
        self.functions = [
            function
            for path, numbers in self.lines.items()
            if (module := modules.get(path))
            for function in module.functions
            if not numbers.isdisjoint(function.body_lines)
        ]
        self.by_name: dict[str, list[SubjectFunction]] = defaultdict(list)
        for function in self.functions:
            self.by_name[function.node.name].append(function)
            if function.class_name:
                self.by_name[function.class_name].append(function)
        self.by_name = dict(self.by_name)

    def asks_environment(self, name: str) -> bool | None:
        """None where it executed no function of that name."""
        functions = self.by_name.get(name)
        return any(function.asks_environment for function in functions) if functions else None
