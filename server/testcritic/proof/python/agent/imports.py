"""Makes the copy's code the code that gets imported, however the project is installed."""

from __future__ import annotations

import ast
import glob
import importlib.util
import json
import os
import sys
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any
from urllib.parse import unquote, urlsplit

from .instrument import instrument
from .looks import looks

# The text that a module has when it is first imported, where that is not the file's.
replaced_sources: dict[str, str] = {}

_NOT_SOURCES = ("build", "dist", "docs", "examples", "test", "tests", "vendor")


def install(root: str, copy: str, plans: dict[str, list[dict[str, Any]]]) -> None:
    finder = _CopyFinder(root, copy)
    # The agent's own folder comes first, and is needed no more.
    paths = [copy, *(finder.in_copy(path) or path for path in sys.path[1:] if path)]
    installed = [path for path in paths if os.path.basename(path) in ("site-packages", "dist-packages")]
    place = paths.index(installed[0]) if installed else len(paths)
    paths[place:place] = _source_folders(root, copy, installed)
    sys.path[:] = dict.fromkeys(paths)
    sys.meta_path.insert(0, finder)
    _hook_loader(copy, plans)


def export_to_subprocesses(copy: str) -> None:
    """Interpreters that the tests start must find the copy too, in the folders that this one imported it from."""
    folders = []
    for name, module in list(sys.modules.items()):
        file = module_file(module)
        if file.startswith(copy + os.sep) and "test" not in name:
            depth = name.count(".") + file.endswith("__init__.py")
            folders.append(file.rsplit(os.sep, depth + 1)[0])
    known = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, dict.fromkeys([*folders, *known])))


def module_file(module: object) -> str:
    """Without waking a lazy module."""
    return (type(module) is ModuleType and vars(module).get("__file__")) or ""


def _source_folders(root: str, copy: str, installed: list[str]) -> Iterator[str]:
    """Where the copy holds packages of which a regular install would hide it."""
    source = os.path.join(copy, "src")
    if os.path.isdir(source) and not os.path.exists(os.path.join(source, "__init__.py")):
        yield source
    for name in _installed_from(root, installed):
        patterns = (os.path.join(glob.escape(copy), *"*" * depth, name) for depth in range(4))
        found = (path for pattern in patterns for path in sorted(glob.glob(pattern)))
        folders = (os.path.dirname(path) for path in found if path.endswith(".py") or glob.glob(path + "/*.py"))
        for folder in folders:
            if not any(part in _NOT_SOURCES for part in os.path.relpath(folder, copy).split(os.sep)):
                yield folder
                break


def _installed_from(root: str, installed: list[str]) -> Iterator[str]:
    """The top-level files and folders of the distributions that were built from the project."""
    for folder in installed:
        for record in glob.glob(os.path.join(glob.escape(folder), "*.dist-info", "RECORD")):
            if _is_built_from(root, os.path.dirname(record)):
                with open(record, encoding="utf-8") as file:
                    paths = (line.partition(",")[0] for line in file)
                    yield from {path.partition("/")[0] for path in paths if path.endswith(".py") and path[0] != "."}


def _is_built_from(root: str, information: str) -> bool:
    origin = os.path.join(information, "direct_url.json")
    if not os.path.exists(origin):
        return os.path.basename(information).partition("-")[0].lower() == os.path.basename(root).replace("-", "_")
    with open(origin, encoding="utf-8") as file:
        path = unquote(urlsplit(json.load(file)["url"]).path)
    return (os.path.realpath(path) + os.sep).startswith(root + os.sep)


class _CopyFinder:
    """Catches what still leads to the user's tree: the finders of editable installs, and absolute paths."""

    def __init__(self, root: str, copy: str) -> None:
        self._root, self._copy = root, copy

    def in_copy(self, path: str) -> str | None:
        """None for a path outside the project, and for what the copy leaves out."""
        path = os.path.realpath(path)
        if not (path + os.sep).startswith(self._root + os.sep):
            return None
        twin = self._copy + path[len(self._root) :]
        return twin if os.path.exists(twin) else None

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        looks.note_import(name, path)
        finders = (finder for finder in sys.meta_path[sys.meta_path.index(self) + 1 :] if hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        if spec is None:
            return self._only_installed(name)
        twin = self.in_copy(spec.origin) if spec.origin and spec.has_location else None
        looks.note_module(spec.origin if spec.has_location else None)
        return importlib.util.spec_from_file_location(name, twin) if twin else spec

    def _only_installed(self, name: str) -> ModuleSpec | None:
        """A compiled extension or a generated module, which the build put into a package of the project."""
        package = name.rpartition(".")[0]
        if not module_file(sys.modules.get(package)).startswith(self._copy + os.sep):
            return None
        return PathFinder.find_spec(name, [os.path.join(folder, *package.split(".")) for folder in sys.path])


def _hook_loader(copy: str, plans: dict[str, list[dict[str, Any]]]) -> None:
    """Every way of importing a source file ends in this method."""
    get_code = SourceFileLoader.get_code

    def get_changed_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        path = os.path.realpath(loader.path)
        if path in plans:
            tree = instrument(ast.parse(loader.get_data(path), path), plans[path])
            return compile(tree, path, "exec", dont_inherit=True)
        if path in replaced_sources:
            return compile(replaced_sources[path], path, "exec", dont_inherit=True)
        # Bytecode is kept in the copy alone: the environment may lie in the user's tree.
        sys.dont_write_bytecode = not path.startswith(copy + os.sep)
        try:
            return get_code(loader, name)
        finally:
            sys.dont_write_bytecode = True

    SourceFileLoader.get_code = get_changed_code  # type: ignore[method-assign,assignment]
