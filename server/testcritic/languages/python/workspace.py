"""The files of one project that the front end has read, and where its imports lead."""

import ast
import os
import sys
import warnings
from contextlib import suppress
from itertools import count
from weakref import WeakValueDictionary

from testcritic.base.source import Source
from testcritic.ir.frontend import Project
from testcritic.languages.python.config import PytestConfig, config_in, declares_django
from testcritic.languages.python.roles import Roles
from testcritic.languages.python.spec import SPEC
from testcritic.languages.python.symbols import Module, Target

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
# A tree takes about forty times the memory of its source.
_MOST_SOURCE_KEPT = 800_000


def parse(source: Source) -> ast.Module:
    # Warnings about escapes in the user's strings are not ours to print.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(source.text, source.path)


def _stamp(path: str) -> tuple[int, int, int] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


class Workspace:
    """It is replaced as a whole when anything in it is out of date, so nothing in it needs to be invalidated."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.root = project.root
        self.targets: WeakValueDictionary[str, Target] = WeakValueDictionary()
        self.target_keys = map(str, count())
        self.modules: dict[str, Module | None] = {}
        self._stamps: dict[str, tuple[int, int, int] | None] = {}
        self._configs: dict[str, tuple[PytestConfig, tuple[str, ...]]] = {}
        self._django: dict[str, bool] = {}
        self._source_kept = 0
        self.roles = Roles(self)

    def is_current(self) -> bool:
        return all(_stamp(path) == stamp for path, stamp in self._stamps.items())

    def is_full(self) -> bool:
        return self._source_kept > _MOST_SOURCE_KEPT

    def exists(self, path: str) -> bool:
        if path not in self._stamps:
            self._stamps[path] = _stamp(path)
        return self._stamps[path] is not None

    def text(self, path: str) -> str | None:
        try:
            return SPEC.read(path).text if self.exists(path) else None
        except (OSError, UnicodeError, SyntaxError):
            return None

    def module(self, path: str) -> Module | None:
        """None for a file that is missing or does not parse."""
        if path not in self.modules:
            self.modules[path] = None
            if (text := self.text(path)) is not None:
                source = Source(path, text)
                self._source_kept += len(text)
                with suppress(SyntaxError, ValueError, MemoryError):
                    self.modules[path] = Module(self, source, parse(source))
        return self.modules[path]

    def folders_up(self, folder: str) -> list[str]:
        """From `folder` to the project's root."""
        folders = [folder]
        while folder != self.root and folder.startswith(self.root) and (parent := os.path.dirname(folder)) != folder:
            folders.append(folder := parent)
        return folders

    def config(self, folder: str) -> tuple[PytestConfig, tuple[str, ...]]:
        """The settings that hold in a folder, and the paths that were tried for them."""
        if folder not in self._configs:
            tried: list[str] = []

            def read(path: str) -> str | None:
                tried.append(path)
                return self.text(path)

            config, above = config_in(folder, read), self.folders_up(folder)[1:]
            if config is None and above:
                config, tried_above = self.config(above[0])
                tried += tried_above
            self._configs[folder] = config or PytestConfig(), tuple(tried)
        return self._configs[folder]

    def config_for(self, module: Module) -> PytestConfig:
        """The module then depends on the paths that were tried."""
        config, tried = self.config(module.folder)
        module.looked_at.update(tried)
        return config

    def is_django(self, folder: str) -> bool:
        for parent in reversed(self.folders_up(folder)):
            if parent not in self._django:
                self._django[parent] = declares_django(parent, self.text)
            if self._django[parent]:
                return True
        return False

    def locate(self, importer: Module, dotted: str, level: int) -> str | None:
        """The file of a module in this project."""
        key = dotted, level
        if key not in importer.located:
            importer.located[key] = self._search(importer, dotted, level)
        return importer.located[key]

    def _search(self, importer: Module, dotted: str, level: int) -> str | None:
        if level:
            folder = importer.folder
            for _ in range(level - 1):
                folder = os.path.dirname(folder)
            folders = [folder]
        elif dotted.partition(".")[0] in sys.stdlib_module_names or f"{dotted}.".startswith(_FRAMEWORKS):
            return None
        else:
            folders = self._import_folders(importer)
        for folder in folders:
            stem = f"{folder}{os.sep}{dotted.replace('.', os.sep)}" if dotted else folder
            for path in (f"{stem}{os.sep}__init__.py", f"{stem}.py"):
                importer.looked_at.add(path)
                if self.exists(path):
                    return path
        return None

    def _import_folders(self, importer: Module) -> list[str]:
        """Wider than any one runner's `sys.path`, since how the project is run is not known."""
        if importer.import_folders is None:
            upward = self.folders_up(importer.folder)
            markers = [os.path.join(folder, "__init__.py") for folder in upward]
            importer.looked_at.update(markers)
            outside_packages = [f for f, marker in zip(upward, markers, strict=True) if not self.exists(marker)]
            config = self.config_for(importer)
            extra = [*config.import_folders, self.root, os.path.join(self.root, "src"), os.path.join(self.root, "lib")]
            if self.exists(markers[-1]):
                extra.append(os.path.dirname(upward[-1]))
            importer.import_folders = list(dict.fromkeys([*outside_packages, *extra]))
        return importer.import_folders
