"""Reads whether a test says that it only expects no exception."""

import re
from functools import cache

_FAULT = r"(?:rais|throw|thrown|crash|panic|error|exception|segfault|hang|deadlock|race|racy|leak|blow|explod|fail)"
_FAULT_NOUN = (
    r"(?:exception|error|crash|panic|segfault|race|deadlock|hang|leak|problem|complain|blow)(?:e?s|k?ing|ts?)?"
)
_PATTERN = rf"""
      \b(?:not|never|(?:does|do|did|should|must|wo|will|can|would|is|are)\ ?n\ ?t)\ (?:\w+\ ){{0,3}}?{_FAULT}
    | \b(?:no|without|nothing)\ (?:\w+\ ){{0,2}}?(?:{_FAULT_NOUN}|rais(?:e[sd]?|ing)|throw\w*|failing)\b
    | \b(?:noraise|nothrow|nopanic|nocrash|noerror|noexcept|smoke)\b
    | \b(?:would|will|used\ to|otherwise)\ (?:\w+\ )?(?:raise|throw|crash|panic|hang|deadlock|segfault)\b
    | \b(?:race\ detector|data\ race|no\ assert\w*\ (?:is\ |are\ )?(?:needed|necessary|required))
    | \b(?:raises?|throws?|panics?)\ (?:\w+\ ){{0,3}}?(?:if|unless|on\ failure|otherwise)\b
"""
# "does_not_raise", "DoesNotRaise" and "doesn't raise" become words alike.
_WORD = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+"


@cache
def _statement() -> re.Pattern[str]:
    return re.compile(_PATTERN, re.VERBOSE)


def expects_no_exception(name: str, notes: list[str]) -> bool:
    """`notes` are the test's comments and docstring."""
    return any(_statement().search(" ".join(re.findall(_WORD, text)).lower()) for text in (name, *notes))


def notes_in(text: str, line_comment: str) -> list[str]:
    """Comments, and strings in triple quotes. One inside a string can only excuse a test, so no lexer is needed."""
    pattern = rf"(?:^|\s){re.escape(line_comment)}(.*(?:\n\s*{re.escape(line_comment)}.*)*)"
    blocks = re.findall(r'"""(.*?)"""|\'\'\'(.*?)\'\'\'|/\*(.*?)\*/|^\s*"([^"\n]*)"$', text, re.DOTALL | re.MULTILINE)
    return [*re.findall(pattern, text), *("".join(block) for block in blocks)]
