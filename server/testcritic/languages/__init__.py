"""The front ends. Each is imported when its first file is met, to keep start-up short."""

import os
from importlib import import_module

from testcritic.ir.frontend import Language

# A front end is the class `Frontend` in the module `<language>.frontend`.
LANGUAGE_BY_SUFFIX = {
    ".py": "python",
    ".go": "go",
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"), "javascript"),
}

_started: dict[str, Language] = {}


def language_for(path: str) -> Language | None:
    name = LANGUAGE_BY_SUFFIX.get(os.path.splitext(path)[1])
    if name is None:
        return None
    if name not in _started:
        _started[name] = import_module(f"{__name__}.{name}.frontend").Frontend()
    return _started[name]


def refresh_languages() -> None:
    for language in _started.values():
        language.refresh()


def close_languages() -> None:
    while _started:
        _started.popitem()[1].close()
