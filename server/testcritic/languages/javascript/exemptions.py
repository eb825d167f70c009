"""Tests that have a reason to hold no check."""

import re

from tree_sitter import Node

from testcritic.languages.javascript.scopes import Module

_TYPE_TEST = re.compile(rb"@ts-expect-error|\$ExpectType|\$FlowExpectedError|\bsatisfies \w|: (?:Expect|Assert)<")
_TYPE_TEST_FILE = re.compile(r"\.types?\.(?:test|spec)\.tsx?$")
_WAIVER = re.compile(rb"eslint-(enable|disable(?:-line|-next-line)?) .*/expect-expect")
_LINES_ABOVE = {b"disable-line": 0, b"disable-next-line": 1}


def exemption(module: Module, test: Node) -> str:
    """The reason, or "" where there is none."""
    tests_types = module.may_hold(_TYPE_TEST) and _TYPE_TEST.search(module.data, test.start_byte, test.end_byte)
    if tests_types or _TYPE_TEST_FILE.search(module.path):
        return "The type checker runs its checks."
    if module.may_hold(_WAIVER) and _is_waived(module.data, test.start_point[0]):
        return "A comment for ESLint says that it needs no check."
    return ""


def _is_waived(data: bytes, row: int) -> bool:
    is_disabled = False
    for comment in _WAIVER.finditer(data):
        lines_above = row - data.count(b"\n", 0, comment.start())
        if _LINES_ABOVE.get(comment[1]) == lines_above:
            return True
        if comment[1] not in _LINES_ABOVE and lines_above > 0:
            is_disabled = comment[1] == b"disable"
    return is_disabled
