"""Tells test code, whose functions are helpers, from code under test, whose own guards are no checks."""

import os
import re
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from testcritic.languages.python.workspace import Workspace

_TEST_FOLDERS = ("tests", "test", "t")
_TEST_PATH = re.compile(
    r"(?:^|[/_.])(?:t|specs?)/|(?:^|[/_])(?:unit|conf)?test(?:s|ing|utils?|lib|kit|cases?|helpers?|support|suite)?[/_.]"
)
_TELLING_NAME = re.compile(r"helper|fixture|fake|mock|stub|assert|check(?:s|ers)\b|support|harness|matcher|verif")


class Roles:
    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace

    def is_test_code(self, path: str, looked_at: set[str]) -> bool:
        workspace = self._workspace
        relative = path.removeprefix(workspace.root).replace(os.sep, "/")
        if _TEST_PATH.search(relative):
            return True
        # Inside a package, `checks.py` or `helpers.py` is as likely to be the product.
        if telling := _TELLING_NAME.search(relative):
            folder = workspace.root + relative[: telling.start()].rpartition("/")[0]
            if not self._is_package(folder, looked_at):
                return True
        # Where tests lie beside what they test, a module that is no part of that is there for the tests.
        product, evidence = self._product_in_root
        looked_at.update(evidence)
        return bool(product) and relative.lstrip("/").partition("/")[0].removesuffix(".py") not in product

    def is_shipped(self, folder: str, looked_at: set[str]) -> bool:
        """A package's own tools for testing, such as a test client. Like all its code, they guard arguments."""
        folders = folder.removeprefix(self._workspace.root).split(os.sep)[1:]
        is_among_tests = not folders or folders[0] == "testing" or not set(folders).isdisjoint(_TEST_FOLDERS)
        return not is_among_tests and self._is_package(folder, looked_at)

    def _is_package(self, folder: str, looked_at: set[str]) -> bool:
        marker = os.path.join(folder, "__init__.py")
        looked_at.add(marker)
        return self._workspace.exists(marker)

    @cached_property
    def _product_in_root(self) -> tuple[frozenset[str], list[str]]:
        """The top-level names that have a `test_<name>.py` beside them, and the words in those modules' imports."""
        workspace, root = self._workspace, self._workspace.root
        if not workspace.exists(root) or any(os.path.isdir(os.path.join(root, name)) for name in _TEST_FOLDERS):
            return frozenset(), []
        names = set(os.listdir(root))
        stems = {name.removesuffix(".py") for name in names}
        tested = {stem for stem in stems if f"test_{stem}.py" in names or f"{stem}_test.py" in names}
        paths = [os.path.join(root, f"{stem}.py") for stem in tested]
        imports = (re.findall(r"(?m)^\s*(?:from|import) .*", workspace.text(path) or "") for path in paths)
        words = {word for lines in imports for word in re.findall(r"\w+", " ".join(lines))}
        return frozenset({*tested, *words, "src", "lib"} if tested else ()), [root, *paths]
