"""`check --fix` and `check --diff`."""

import io
import os
import sys
from collections.abc import Iterator, Sequence
from difflib import diff_bytes, unified_diff

from testcritic.adoption.fix import Repair, Unfixable, apply_repair, fixable, plan_repair
from testcritic.base.wording import counted
from testcritic.cli.terminal import Screen, Style, plain, shown_path
from testcritic.project.discovery import Target
from testcritic.results.types import FileResult, Report

_STYLES: dict[str, Style] = {"+": "green", "-": "red", "@": "cyan"}


def repair_files(
    targets: Sequence[Target], results: Sequence[FileResult], write: bool, unsafe: bool
) -> tuple[list[Repair], list[str]]:
    """The repairs, and what to tell the user about them."""
    target_of = {target.path: target for target in targets}
    repairs, notes = [], []
    for result in (result for result in results if fixable(result, unsafe)):
        try:
            repair = plan_repair(target_of[result.path], result, unsafe)
            if repair.count:
                if write:
                    apply_repair(repair)
                repairs.append(repair)
        except (Unfixable, OSError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            notes.append(f"{shown_path(result.path)} is not fixed: {reason}.")
    notes.append(_summary(repairs, write, unsafe))
    # After --fix, the report says what is left.
    if not write and not unsafe and (guesses := Report(tuple(results)).count_fixes(safe=False)):
        notes.append(f"--unsafe-fixes adds {counted(guesses, 'edit')} whose intent is a guess.")
    return repairs, notes


def print_patch(repairs: Sequence[Repair]) -> None:
    """Exact bytes for `git apply`, and inert text for a terminal."""
    lines = (line for repair in repairs for line in _patch_lines(repair))
    if not sys.stdout.isatty():
        sys.stdout.buffer.writelines(lines)
        return
    screen = Screen()
    for line in lines:
        text = plain(line.decode(errors="backslashreplace").rstrip("\r\n").expandtabs(4))
        print(screen.paint(text, _STYLES[text[0]]) if text[0] in _STYLES else text)


def _summary(repairs: Sequence[Repair], written: bool, unsafe: bool) -> str:
    if not repairs:
        return f"No finding has a {'mechanical' if unsafe else 'safe'} fix to apply."
    what = f"{counted(sum(repair.count for repair in repairs), 'finding')} in {counted(len(repairs), 'file')}"
    if written:
        return f"Fixed {what}. Revived checks may now fail: run those tests."
    return f"--fix{' --unsafe-fixes' if unsafe else ''} would repair {what}. Revived checks may then fail."


def _patch_lines(repair: Repair) -> Iterator[bytes]:
    before, after = (io.BytesIO(content).readlines() for content in (repair.before, repair.after))
    for line in diff_bytes(unified_diff, before, after, _patch_name("a", repair.path), _patch_name("b", repair.path)):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _patch_name(side: str, path: str) -> bytes:
    """As git writes it: a tab ends a name that has a space, and an unusual name is a C string."""
    name = os.fsencode(f"{side}/{shown_path(path).lstrip('/')}")
    if any(byte < 0x20 or byte in b'"\\' for byte in name):
        return b'"%s"' % b"".join(b"\\%03o" % byte for byte in name)
    return name + b"\t" if b" " in name else name
