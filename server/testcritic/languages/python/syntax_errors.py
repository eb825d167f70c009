"""Says why a file does not parse: it is wrong, or it is written for a newer Python."""

import re
import sys

from testcritic.base.errors import Unlistable
from testcritic.base.source import Source
from testcritic.languages.python.layout import Layout
from testcritic.languages.python.runs import oldest_python

# By the version that brought it, newest first.
_NEWER_SYNTAX = (
    ((3, 14), r"""(?<![\w"'])(?:t|rt|tr)["']|^\s*except\*? [\w.]+(?:, *[\w.]*[A-Z][\w.]*)+:"""),
    ((3, 13), r"^\s*(?:(?:async )?def|class|type) \w+\[[^\]]*="),
    ((3, 12), r"^\s*(?:(?:async )?def \w+\[|class \w+\[|type \w+(?:\[.*\])? *=)"),
    # A field of an f-string that holds the string's own quote or a backslash, or goes on in the next line.
    ((3, 12), r"""\b(?:f|rf|fr)(["'])(?:(?!\1).)*\{[^{}]*(?:\1(?:(?!\1).)*\1[^{}]*\}|\\[^{}]*\}|(?<=\{)$)"""),
)


def syntax_problem(error: SyntaxError, source: Source, layout: Layout) -> Unlistable:
    """For newer syntax the message names no line, so that a report gives it once for all files."""
    running, number = sys.version_info[:2], error.lineno or 1
    line = "".join(source.lines[number - 1 : number]).rstrip()
    needed = next((version for version, form in _NEWER_SYNTAX if version > running and re.search(form, line)), None)
    if needed is None:
        where = f" on line {error.lineno}" if error.lineno else ""
        return Unlistable(
            f"Syntax error{where}: {error.msg}. Correct it. If it is syntax newer than Python {_dotted(running)}, "
            "which runs testcritic, install testcritic with the Python version that the project uses.",
            error_line=number,
        )
    wanted = _dotted(max(needed, oldest_python(layout) or needed))
    return Unlistable(
        f"The syntax is newer than Python {_dotted(running)}, which runs testcritic. Install testcritic with Python "
        f"{wanted} or later, as `uv tool install --python {wanted}` and `pipx install --python python{wanted}` do.",
        "tool",
        number,
    )


def _dotted(version: tuple[int, int]) -> str:
    return f"{version[0]}.{version[1]}"
