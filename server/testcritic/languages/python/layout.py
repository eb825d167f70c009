"""What a project's folders say: which settings hold, where imports lead, and which files are test code."""

import os
import re
import sys
from collections.abc import Iterable

from msgspec import Struct

from testcritic.base.disk import Disk
from testcritic.base.paths import folders_upward, is_inside, relative_path
from testcritic.languages.python.config import PytestConfig, config_in, declares_django
from testcritic.languages.roles import Role, role_of

# Known by their documentation. Their source is never followed, even inside their own repositories.
_FRAMEWORKS = (
    "pytest.",
    "mock.",
    "hypothesis.",
    "django.test.",
    "numpy.testing.",
    "pandas.testing.",
    "pandas._testing.",
)
TEST_FRAMEWORKS = frozenset({"pytest", "unittest"})
_TEST_FOLDERS = ("tests", "test", "t")


class Layout(Struct, frozen=True):
    """The project as it is seen from one folder."""

    disk: Disk
    root: str
    folder: str

    def folders_up(self) -> list[str]:
        """From the folder to the project's root."""
        return [above for above in folders_upward(self.folder) if is_inside(above, self.root)] or [self.folder]

    def config(self) -> PytestConfig:
        """Raises `Unlistable` for settings that are broken."""
        return self.disk.remembered(_nearest_config, self.root, self.folder)

    def is_django(self) -> bool:
        return any(self.disk.remembered(_declares_django, folder) for folder in reversed(self.folders_up()))

    def locate(self, dotted: str, level: int) -> str | None:
        """The file of a module in this project."""
        if not level and (dotted.partition(".")[0] in sys.stdlib_module_names or f"{dotted}.".startswith(_FRAMEWORKS)):
            return None
        return self.disk.remembered(_search, self.root, self.folder, dotted, level)

    def is_test_code(self, path: str, imports: Iterable[str] = ()) -> bool:
        """Without the modules that it `imports`, a file is judged by its path alone and need not be read."""
        relative = relative_path(path, self.root)
        if self.disk.remembered(role_in, self.root, relative, not TEST_FRAMEWORKS.isdisjoint(imports)) != "product":
            return True
        # Where tests lie beside what they test, a module that is no part of that is there for the tests.
        product = self.disk.remembered(_product_in_root, self.root)
        return bool(product) and relative.partition("/")[0].removesuffix(".py") not in product

    def is_shipped(self) -> bool:
        """Whether the folder is part of a package that users get, even if it holds tools for testing."""
        folders = self.folder.removeprefix(self.root).split(os.sep)[1:]
        is_among_tests = not folders or folders[0] == "testing" or not set(folders).isdisjoint(_TEST_FOLDERS)
        return not is_among_tests and _is_package(self.disk, self.folder)


def role_in(disk: Disk, root: str, relative: str, imports_framework: bool) -> Role:
    return role_of(relative, lambda folder: _is_package(disk, os.path.join(root, folder)), imports_framework)


def _is_package(disk: Disk, folder: str) -> bool:
    return disk.exists(os.path.join(folder, "__init__.py"))


def _declares_django(disk: Disk, folder: str) -> bool:
    return declares_django(folder, disk.text)


def _nearest_config(disk: Disk, root: str, folder: str) -> PytestConfig:
    config, has_above = config_in(folder, disk.text), folder != root and is_inside(folder, root)
    return config or (Layout(disk, root, os.path.dirname(folder)).config() if has_above else PytestConfig())


def _search(disk: Disk, root: str, folder: str, dotted: str, level: int) -> str | None:
    starts = (
        list(folders_upward(folder))[level - 1 : level] if level else disk.remembered(_import_folders, root, folder)
    )
    stems = (os.path.join(start, *dotted.split(".")) if dotted else start for start in starts)
    paths = (path for stem in stems for path in (os.path.join(stem, "__init__.py"), f"{stem}.py"))
    return next(filter(disk.exists, paths), None)


def _import_folders(disk: Disk, root: str, folder: str) -> list[str]:
    """Wider than any one runner's `sys.path`, since how the project is run is not known."""
    layout = Layout(disk, root, folder)
    upward = layout.folders_up()
    outside_packages = [above for above in upward if not _is_package(disk, above)]
    extra = [*layout.config().import_folders, root, os.path.join(root, "src"), os.path.join(root, "lib")]
    if _is_package(disk, upward[-1]):
        extra.append(os.path.dirname(upward[-1]))
    return list(dict.fromkeys([*outside_packages, *extra]))


def _product_in_root(disk: Disk, root: str) -> frozenset[str]:
    """The top-level names that have a `test_<name>.py` beside them, and the words in those modules' imports."""
    if any(disk.is_folder(os.path.join(root, name)) for name in _TEST_FOLDERS):
        return frozenset()
    names = set(disk.names_in(root))
    stems = {name.removesuffix(".py") for name in names}
    tested = {stem for stem in stems if f"test_{stem}.py" in names or f"{stem}_test.py" in names}
    texts = (disk.text(os.path.join(root, f"{stem}.py")) or "" for stem in tested)
    imports = (line for text in texts for line in re.findall(r"(?m)^\s*(?:from|import) .*", text))
    return frozenset({*tested, *re.findall(r"\w+", " ".join(imports)), "src", "lib"} if tested else ())
