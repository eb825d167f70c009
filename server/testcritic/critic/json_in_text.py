"""Finds the JSON in a model's reply, which may come with thinking, prose and fences around it."""

import json
import re
from collections.abc import Iterable, Iterator

# Stands for an entry that is not valid JSON, or that is given twice with different values.
MALFORMED = object()
# Wrapper, list, entry: anything deeper is part of an entry, and is lost with it.
SALVAGE_DEPTH = 2

_THINK = r"(?:think|thinking|thought|reasoning)"
# A tag inside a JSON string is text, so strings are matched first and kept.
_THINKING = re.compile(
    rf'(?P<string>(?<!\\)"(?:[^"\\\n]|\\.)*+")|<{_THINK}>.*?(?:</{_THINK}>|\Z)|(?P<close></{_THINK}>)', re.DOTALL
)
_FENCED = re.compile(r"^[ \t]*```[^\n`]*\n(.*?)(?:```[ \t\r]*$|\Z)", re.DOTALL | re.MULTILINE)
# Brackets in prose, as in "[see below]", open nothing.
_OPENING = re.compile(r"""\{\s*+(?:["'}]|\w++\s*+:)|\[\s*+(?:[\[\]{"]|(?:-?\d++|null|true|false)\s*+,)""")
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{},]', re.DOTALL)
_PAIR = re.compile(r'"([^"\\]*)"\s*:\s*(.*)', re.DOTALL)


class CutOff(Exception):
    """JSON begins in the reply and never closes."""


def candidates(reply: str) -> Iterator[object]:
    """The raw text, then each fenced block, then each balanced span. Raises `CutOff` on reaching an open end."""
    text = _without_thinking(reply).strip()
    for block in (text, *(match[1].strip() for match in _FENCED.finditer(text))):
        if _OPENING.match(block) and _end_of_span(block, 0) == len(block):
            yield _decode(block, SALVAGE_DEPTH)
    position = 0
    while opening := _OPENING.search(text, position):
        end = _end_of_span(text, opening.start())
        if end is None:
            # What closes inside it is a part of the answer, and must not pass for the whole.
            raise CutOff
        # In prose, "[]" is more often talk about the code than an empty answer.
        if value := _decode(text[opening.start() : end], SALVAGE_DEPTH):
            yield value
        position = end


def merge_pairs(pairs: Iterable[tuple[str, object]]) -> dict[str, object]:
    merged: dict[str, object] = {}
    for key, value in pairs:
        merged[key] = value if merged.get(key, value) == value else MALFORMED
    return merged


def _without_thinking(text: str) -> str:
    kept: list[str] = []
    position = 0
    for match in _THINKING.finditer(text):
        if match["string"]:
            continue
        if match["close"]:
            # Some chat templates open the tag in the prompt, so the reply only closes it.
            kept.clear()
        else:
            kept.append(text[position : match.start()])
        position = match.end()
    return "".join(kept) + text[position:]


def _punctuation(text: str, start: int) -> Iterator[tuple[re.Match[str], int]]:
    """Each bracket, comma and string from `start` on, with the depth of nesting after it."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        depth += (token[0] in "[{") - (token[0] in "]}")
        yield token, depth


def _end_of_span(text: str, start: int) -> int | None:
    return next((token.end() for token, depth in _punctuation(text, start) if depth == 0), None)


def _entries(span: str) -> list[str]:
    commas = [token.start() for token, depth in _punctuation(span, 0) if token[0] == "," and depth == 1]
    entries = (span[start + 1 : end].strip() for start, end in zip([0, *commas], [*commas, -1], strict=True))
    return [entry for entry in entries if entry]


def _decode(text: str, depth: int) -> object:
    """Where a list or an object closes and is not valid, it is read entry by entry."""
    try:
        return json.loads(text, object_pairs_hook=merge_pairs, strict=False)
    except (ValueError, RecursionError):
        if depth == 0 or text[:1] + text[-1:] not in ("[]", "{}"):
            return MALFORMED
    if text[0] == "[":
        return [_decode(entry, depth - 1) for entry in _entries(text)]
    pairs = [_PAIR.fullmatch(entry) for entry in _entries(text)]
    if not all(pairs):
        return MALFORMED
    return merge_pairs((pair[1], _decode(pair[2], depth - 1)) for pair in pairs if pair)
