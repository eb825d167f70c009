"""Decides whether the runner's search misses a whole file."""

import os
import re
from collections.abc import Sequence

from testcritic.base.paths import relative_path
from testcritic.ir.form import Uncollected
from testcritic.languages.evidence import DATA_FOLDERS, SUPPORT_NAME, TEST_FOLDERS
from testcritic.languages.python.collection import Collected
from testcritic.languages.python.discovery import is_collected, is_odd_one_out
from testcritic.languages.python.passed_over.others import is_mentioned_elsewhere
from testcritic.languages.python.runs import setup_shows, setup_text, uses_only_unittest
from testcritic.languages.python.symbols import Module
from testcritic.languages.python.unread import holds_check

# Those of pytest's default `norecursedirs` that people give to a folder of tests.
_NOT_SEARCHED = ("build", "dist", "venv")
_OWN_SEARCH = r"\bnose|pytest_collect_file|(?:discover|test)\b.* (?:-p\W+\S*\*|--pattern)|pytest\b.*\*\w*\.py"


def why_not_searched(module: Module, tests: Sequence[Collected]) -> Uncollected | None:
    """It is placed on the file's first test."""
    folders = relative_path(module.folder, module.workspace.root).split("/")
    why = _by_name(module, tests) or _by_folder(module, tests, folders)
    if why is None or not DATA_FOLDERS.isdisjoint(folders) or not any(holds_check(one.function.node) for one in tests):
        return None
    name = os.path.basename(module.path).removesuffix(".py")
    # Other folders may have a file of an ordinary name too.
    stem = re.escape(name) if why.because == "file name" else rf"{re.escape(folders[-1])}[./]{re.escape(name)}"
    setup = setup_text(module.layout)
    if re.search(rf"\b{stem}\b|{_OWN_SEARCH}", setup):
        return None
    use = rf"""\bimport\b[\w\s,.(]*\b{stem}\b|\b{stem}(?: import|\.py|\.[A-Z]|["'])"""
    return None if is_mentioned_elsewhere(module, use, name) else why


def _by_name(module: Module, tests: Sequence[Collected]) -> Uncollected | None:
    name, config = os.path.basename(module.path), module.layout.config()
    if is_collected(module.path, config) or SUPPORT_NAME.search(name) or "__main__" in module.source.text:
        return None
    # unittest and Django look for `test*.py`.
    if config.files is None and name.startswith("test") and (not config.is_written or module.layout.is_django()):
        return None
    if not is_odd_one_out(module.path, module.layout, config):
        return None
    subject = re.sub(r"^tests?_?|_?tests?$", "", name.removesuffix(".py"))
    pattern = next((glob for glob in config.files or () if glob.count("*") == 1), "test_*.py")
    return Uncollected(tests[0].listed.name_span, "file name", name, pattern.replace("*", subject))


def _by_folder(module: Module, tests: Sequence[Collected], folders: list[str]) -> Uncollected | None:
    top = next((index for index, name in enumerate(folders) if name in TEST_FOLDERS), len(folders))
    layout, span = module.layout, tests[0].listed.name_span
    is_in_package = False
    for depth in range(top, len(folders)):
        name, path = folders[depth], os.path.join(layout.root, *folders[: depth + 1])
        is_package = module.disk.exists(os.path.join(path, "__init__.py"))
        is_skipped = name in _NOT_SEARCHED and layout.config().is_written
        if is_skipped or (is_in_package and not is_package and uses_only_unittest(layout)):
            # A command that names the folder starts its search there.
            if setup_shows(layout, rf"norecursedirs|[/.]{re.escape(name)}\b"):
                return None
            if is_skipped:
                return Uncollected(span, "folder name", name, "norecursedirs")
            return Uncollected(span, "folder", "/".join(folders[: depth + 1]), "__init__.py")
        is_in_package = is_package
    return None
