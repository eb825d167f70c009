"""Applies the rules' edits to a file's own bytes, so that nothing else about the file changes."""

import os
from collections.abc import Collection, Iterable

from msgspec import Struct

from testcritic.base.files import replace_file
from testcritic.base.source import LINE_END, Edit, Source, Span
from testcritic.ir.frontend import Analysed
from testcritic.languages import spec_for
from testcritic.pipeline.review import analyse
from testcritic.project.discovery import Target
from testcritic.results.repeats import LocatedFinding, findings_in
from testcritic.results.types import FileResult, Fix

# Edits that overlap take a round each.
_MAX_ROUNDS = 10


class Unfixable(Exception):
    """The file is left as it is. The message says why."""


class Repair(Struct, frozen=True):
    path: str
    before: bytes
    after: bytes
    # How many fixes it holds.
    count: int


def plan_repair(target: Target, result: FileResult, unsafe: bool) -> Repair:
    """Applies the safe fixes of `result`, and with `unsafe` its other ones. Raises `Unfixable` and `OSError`."""
    with open(target.path, "rb") as file:
        before = file.read()
    text, encoding = _decoded(target.path, before)
    analysed = analyse(Source(target.path, text), target.settings)
    # Only a fix that the present text still yields can be applied.
    wanted = {located.key for located in fixable(result, unsafe)}
    waiting = [located for located in fixable(analysed.result, unsafe) if located.key in wanted]
    count = 0
    for _ in range(_MAX_ROUNDS):
        fixes = _compatible(located.finding.fix for located in waiting)
        if not fixes:
            break
        text = _edited(text, {edit for fix in fixes for edit in fix.edits})
        analysed = _verified(analyse(Source(target.path, text), target.settings), analysed)
        count += len(fixes)
        postponed = {_kind(located) for located in waiting if located.finding.fix not in fixes}
        waiting = [located for located in fixable(analysed.result, unsafe) if _kind(located) in postponed]
    return Repair(target.path, before, _encoded(text, encoding), count)


def apply_repair(repair: Repair) -> None:
    """Raises `Unfixable` and `OSError`."""
    # Replacing a file needs only a writable folder, but a file is made read-only for a reason.
    if not os.access(repair.path, os.W_OK):
        raise Unfixable("it is read-only")
    with open(repair.path, "rb") as file:
        if file.read() != repair.before:
            raise Unfixable("it changed while it was being fixed")
    replace_file(repair.path, repair.after)


def fixable(result: FileResult, unsafe: bool) -> list[LocatedFinding]:
    return [located for located in findings_in(result) if (fix := located.finding.fix) and (fix.safe or unsafe)]


def _kind(located: LocatedFinding) -> tuple[str, str]:
    return located.key[1], located.finding.rule


def _compatible(fixes: Iterable[Fix | None]) -> set[Fix]:
    """Each fix once, unless it overlaps an earlier one. Fixes may share an edit, such as a new import."""
    chosen: set[Fix] = set()
    taken: dict[int, set[Edit]] = {}
    for fix in filter(None, fixes):
        on_lines = [(line, edit) for edit in fix.edits for line in range(edit.span.line, edit.span.end_line + 1)]
        if not any(_clash(edit, other) for line, edit in on_lines for other in taken.get(line, ())):
            chosen.add(fix)
            for line, edit in on_lines:
                taken.setdefault(line, set()).add(edit)
    return chosen


def _clash(one: Edit, other: Edit) -> bool:
    first, second = sorted((one.span, other.span))
    return one != other and (second.line, second.column) <= (first.end_line, first.end_column)


def _edited(text: str, edits: Collection[Edit]) -> str:
    """`Source.edited` for text that still has its own line ends. New lines end as the edited line does."""
    ends = list(LINE_END.finditer(text))
    starts = [0, *(end.end() for end in ends), len(text), len(text)]

    def offset(line: int, column: int) -> int:
        return starts[line - 1] + len(text[starts[line - 1] : starts[line]].encode()[:column].decode())

    def line_end(span: Span) -> str:
        return ends[min(span.line, len(ends)) - 1][0] if ends else "\n"

    pieces, done = [], 0
    for edit in sorted(edits, key=lambda edit: edit.span):
        span = edit.span
        pieces += [text[done : offset(span.line, span.column)], edit.text.replace("\n", line_end(span))]
        done = offset(span.end_line, span.end_column)
    return "".join(pieces) + text[done:]


def _verified(edited: Analysed, original: Analysed) -> Analysed:
    # A fix may rename a test, but never loses one.
    if edited.listing is None or len(edited.result.tests) < len(original.result.tests):
        raise Unfixable("the edits would break it; please report this bug")
    return edited


def _decoded(path: str, content: bytes) -> tuple[str, str]:
    try:
        encoding = spec_for(path).encoding_of(content)
        text = content.decode(encoding)
    except (UnicodeError, SyntaxError):
        raise Unfixable("it can no longer be decoded") from None
    if _encoded(text, encoding) != content:
        raise Unfixable(f"writing it as {encoding} again would change other bytes")
    return text, encoding


def _encoded(text: str, encoding: str) -> bytes:
    try:
        return text.encode(encoding)
    except UnicodeError:
        raise Unfixable(f"the edits cannot be written in {encoding}") from None
