"""Reports the files, folders, modules and variables that the project reads or looks for."""

from __future__ import annotations

import functools
import glob
import os
import pathlib
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib import import_module

# Bound now, because tests patch these modules.
from os import fsdecode, getcwd
from pkgutil import resolve_name
from sys import _getframe
from types import FrameType, ModuleType
from typing import Any

from .probes import events

_STANDARD = os.path.dirname(os.__file__)
# What pytest and the import system look for is known without watching, and they list whole folders to find it.
_MACHINERY = ("_pytest", "pluggy", "importlib", "_frozen_importlib", "_frozen_importlib_external", __package__)
_PATH_MAKERS = ("builtins", "pathlib", "posix", "_pytest")
# An audit hook would see these too, but it is also called twice for each call that is traced.
_WATCHED = {
    **dict.fromkeys(("builtins.open", "io.open", "os.open"), "file"),
    "_sqlite3.connect": "database",
    **dict.fromkeys(("os.stat", "os.lstat", "os.access"), "file"),
    **dict.fromkeys(("os.listdir", "os.scandir"), "names"),
    **dict.fromkeys(("os.system", "subprocess._fork_exec", "_posixsubprocess.fork_exec"), "command"),
}


class Looks:
    def __init__(self) -> None:
        self.is_on = False
        self._copy = ""
        self._replaced: list[tuple[ModuleType, str, object, object]] = []

    def install(self, copy: str) -> None:
        """Before any library can take these functions for itself. Nothing is reported until `is_on`."""
        self._copy = copy + os.sep
        for function, kind in _WATCHED.items():
            module, _, name = function.partition(".")
            with suppress(ImportError, AttributeError):
                self._watch(import_module(module), name, kind)
        read = type(os.environ).__getitem__

        def read_variable(environment: Any, name: str) -> str:
            if self.is_on and isinstance(name, str) and not _is_for_machinery() and self._is_for_project():
                events.send_once("variable", name)
            return read(environment, name)

        type(os.environ).__getitem__ = read_variable  # type: ignore[method-assign]

    def _watch(self, module: ModuleType, name: str, kind: str) -> None:
        plain = getattr(module, name)
        watched = _StandIn(f"{module.__name__}:{name}", plain, kind)
        setattr(module, name, watched)
        self._replaced.append((module, name, watched, plain))
        # In some versions of Python, these have already taken the function into a class.
        for keeper in (one for one in (*vars(pathlib).values(), *vars(glob).values()) if type(one) is type):
            if name in vars(keeper) and getattr(keeper, name) is plain:
                setattr(keeper, name, watched)
        for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks, os.supports_effective_ids):
            supported.update([watched] if plain in supported else [])

    def stop(self) -> None:
        self.is_on = False
        for module, name, watched, plain in self._replaced:
            if getattr(module, name) is watched:
                setattr(module, name, plain)

    def note_module(self, file: str | None) -> None:
        if self.is_on and file and ("-packages" in file or not file.startswith(_STANDARD)):
            events.send_once("look", "file", file)

    def note_import(self, name: str, folders: Sequence[str] | None) -> None:
        """Where a module could appear that would be found first."""
        for folder in (sys.path if folders is None else folders) if self.is_on else ():
            is_installed = "-packages" in str(folder)
            if is_installed and folders is None:
                events.send_once("import", str(folder), "")
            elif not is_installed and not str(folder).startswith(os.path.dirname(_STANDARD)):
                events.send_once("import", str(folder), name.rpartition(".")[2])

    def report_command(self, command: Any) -> None:
        """What another program reads cannot be watched, so each word that it is given is taken for a path."""
        for argument in command if type(command) in (list, tuple) else [command]:
            text = fsdecode(argument) if isinstance(argument, (str, bytes, pathlib.PurePath)) else ""
            for word in re.findall(r"[\w./-]+", text):
                self.report("file", word)
                self.report("names", word)

    def report(self, kind: str, path: Any) -> None:
        # A path of the test's own making may count its conversions, so only the standard ones are converted.
        if type(path).__module__.partition(".")[0] in _PATH_MAKERS and not _is_for_machinery():
            with suppress(OSError, TypeError):
                name = fsdecode(path)
                name = name.removeprefix("file:").partition("?")[0] if kind == "database" else name
                events.send_once("look", kind, name if name.startswith("/") else f"{getcwd()}/{name}")

    def _is_for_project(self) -> bool:
        """Also when a library asks on its behalf."""
        return any(frame.f_code.co_filename.startswith(self._copy) for frame in _callers())


class _StandIn:
    """Like a built-in function, it can be copied and pickled, and does not become a method in a class."""

    def __init__(self, name: str, plain: Callable[..., object], kind: str) -> None:
        functools.update_wrapper(self, plain)
        self._name, self._plain, self._kind = name, plain, kind

    def __call__(self, /, *arguments: Any, **options: Any) -> object:
        if looks.is_on and self._kind == "command":
            looks.report_command(arguments[:1] and arguments[0])
        elif looks.is_on:
            named = (options[name] for name in ("file", "path", "database") if name in options)
            looks.report(self._kind, arguments[0] if arguments else next(named, "."))
        return self._plain(*arguments, **options)

    def __reduce__(self) -> tuple[object, ...]:
        return resolve_name, (self._name,)


def _is_for_machinery() -> bool:
    """Goes by the nearest caller that is machinery, or is outside the standard library."""
    for frame in _callers():
        module, file = frame.f_globals.get("__name__") or "", frame.f_code.co_filename
        if module.partition(".")[0] in _MACHINERY and not module.startswith("importlib.resources"):
            return True
        if not file.startswith((_STANDARD, "<frozen")) or "-packages" in file:
            break
    return False


def _callers() -> Iterator[FrameType]:
    frame: FrameType | None = _getframe(1)
    while frame:
        if frame.f_globals is not globals():
            yield frame
        frame = frame.f_back


looks = Looks()
