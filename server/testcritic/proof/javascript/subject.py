"""The code under test: what its loaders are given, and what of it a test executed."""

import os
import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from testcritic.base.source import Source
from testcritic.languages.javascript.files import Files
from testcritic.languages.javascript.parsing import BadSyntax
from testcritic.languages.javascript.parts import part_played
from testcritic.languages.javascript.scopes import Module
from testcritic.languages.javascript.spec import SPEC
from testcritic.proof.javascript.rewrite import Rewrite
from testcritic.proof.javascript.schemata import THROWS, Schemata, Site
from testcritic.proof.records import Mutation
from testcritic.proof.scratch import Scratch
from testcritic.proof.search import ranked

_SETTINGS = re.compile(r"\.\w+rc\.|(babel|jest|next|postcss|rollup|svelte|tailwind|vite|vitest|webpack)\.config\.")
_VARIABLE = re.compile(r"\benv(?:\.|\[['\"])([A-Z]\w*)")
# To any other test, an error is only a crash.
_EXPECTS_NO_ERROR = re.compile(r"not\.?(to\.?)?(throw|reject)", re.IGNORECASE)
# A larger file is a bundle.
_MAX_BYTES = 500_000

# A file's path in the copy, its sites that were reached as the test file loaded, and those reached later.
Reached = tuple[str, list[int], list[int]]


class Subject:
    def __init__(self, scratch: Scratch, test: Module) -> None:
        self._scratch, self._test = scratch, test
        self._schemata: dict[str, Schemata] = {}
        # Every file that was about to be loaded.
        self.loaded: set[str] = set()
        # Those that the loaded files name.
        self.variables = set(_VARIABLE.findall(test.source.text))

    def holds(self, path: str) -> bool:
        return path in self._schemata

    def text_of(self, path: str) -> str | None:
        """For a file of the copy that is about to be loaded. None leaves it as it is."""
        self.loaded.add(path)
        folder, name = os.path.split(path)
        # Another file could come to be loaded in its place.
        self._scratch.footprint.add("names", folder, f"{name.partition('.')[0]}.*")
        self._scratch.footprint.add("names", folder, "__mocks__/*")
        try:
            source = SPEC.read(path)
            self.variables.update(_VARIABLE.findall(source.text))
            if _SETTINGS.match(name) or len(source.text) > _MAX_BYTES:
                return None
            module = _parsed(source)
        except (OSError, ValueError, BadSyntax):
            return None
        if part_played(module, "", self._test, self._scratch.copy) == "helper":
            return Rewrite(module).unchecked_text(path)
        self._schemata[path] = _rewritten(module)
        return self._schemata[path].text

    def executed(self, reached: Iterable[Reached]) -> dict[str, list[Site]]:
        """By their bare names, which is all that a test's source shows, the functions that ran."""
        found: dict[str, list[Site]] = {}
        for site in (self._schemata[path].sites[number] for path, early, late in reached for number in early + late):
            for name in site.name.split(".") if site.function else ():
                found.setdefault(name, []).append(site)
        return found

    def mutations(self, reached: Collection[Reached], names: Collection[str], text: str) -> tuple[Mutation, ...]:
        """`names` and `text` are the test's. Most code that runs only as files load is no concern of one test."""
        may_throw = _EXPECTS_NO_ERROR.search(text)
        late: list[Mutation] = []
        early: list[Mutation] = []
        for path, early_sites, late_sites in reached:
            schemata, relative = self._schemata[path], os.path.relpath(path, self._scratch.copy)
            for number in sorted({*early_sites, *late_sites}):
                is_early = number not in late_sites
                some = schemata.mutations(relative, number, is_early)
                (early if is_early else late).extend(one for one in some if may_throw or THROWS not in one.description)
        named = [one for one in early if one.function.rpartition(".")[2] in names]
        found = ranked([*late, *named] or early, names, self._test.path)
        return tuple(sorted(found, key=lambda one: THROWS not in one.description or one.function not in names))


# Several runners, and one test file after another, load the same code.
@lru_cache(maxsize=1000)
def _parsed(source: Source) -> Module:
    return Files().parse(source)


@lru_cache(maxsize=1000)
def _rewritten(module: Module) -> Schemata:
    return Schemata(module, module.path)
