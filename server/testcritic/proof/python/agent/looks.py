"""Reports the files, folders, modules and variables that the project reads or looks for."""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable, Iterator, Sequence

# Bound now, because tests patch these modules.
from os import fsdecode, getcwd
from sys import _getframe
from types import FrameType
from typing import Any

from .probes import events

_STANDARD = os.path.dirname(os.__file__)
# What pytest and the import system look for is known without watching, and they list whole folders to find it.
_MACHINERY = ("_pytest", "pluggy", "importlib", "_frozen_importlib", "_frozen_importlib_external", __package__)
_AUDITED = {"open": "file", "sqlite3.connect": "file", "os.listdir": "names", "os.scandir": "names"}


class Looks:
    def __init__(self) -> None:
        self.is_on = False
        self._copy = ""

    def install(self, copy: str) -> None:
        """Before any library can take `os.stat` for itself. Nothing is reported until `begin`."""
        self._copy = copy + os.sep
        for name in ("stat", "lstat", "access"):
            plain = getattr(os, name)
            # Unlike a function, this does not become a method in a class that keeps it.
            watched = functools.update_wrapper(functools.partial(self._look, plain), plain)
            setattr(os, name, watched)
            for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
                supported.update([watched] if plain in supported else [])
        read = type(os.environ).__getitem__

        def read_variable(environment: Any, name: str) -> str:
            if self.is_on and isinstance(name, str) and not _is_for_machinery() and self._is_for_project():
                events.send_once("variable", name)
            return read(environment, name)

        type(os.environ).__getitem__ = read_variable  # type: ignore[method-assign]

    def begin(self) -> None:
        self.is_on = True
        sys.addaudithook(self._audit)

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

    def _look(self, plain: Callable[..., object], *arguments: Any, **options: Any) -> object:
        if self.is_on and arguments:
            self._report("file", arguments[0])
        return plain(*arguments, **options)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _AUDITED and self.is_on and not (event == "open" and arguments[2] & os.O_WRONLY):
            self._report(_AUDITED[event], "." if arguments[0] is None else arguments[0])

    def _report(self, kind: str, path: Any) -> None:
        # A path of the test's own making may count its conversions, so only the standard ones are converted.
        if type(path).__module__.partition(".")[0] in ("builtins", "pathlib") and not _is_for_machinery():
            try:
                name = fsdecode(path)
                events.send_once("look", kind, name if name.startswith("/") else f"{getcwd()}/{name}")
            except (OSError, TypeError):
                pass

    def _is_for_project(self) -> bool:
        """Also when a library asks on its behalf."""
        return any(frame.f_code.co_filename.startswith(self._copy) for frame in _callers())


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
