"""Phrases that messages in every layer use."""

from collections.abc import Collection, Sequence

_QUOTED_LENGTH = 60


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def unknown_name(what: str, name: str, known: Collection[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(name.lower().replace("_", "-"), known, n=1)
    advice = f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(sorted(known))}."
    return f"unknown {what} {name!r}. {advice}"


def listed(words: Sequence[str], last_joint: str = "and") -> str:
    """As in "a, b and c"."""
    return f"{', '.join(words[:-1])} {last_joint} {words[-1]}" if len(words) > 1 else "".join(words)


def quoted(code: str) -> str:
    """On one line, in backticks, and cut short where it is long."""
    text = " ".join(code.split())
    return f"`{text}`" if len(text) <= _QUOTED_LENGTH else f"`{text[:_QUOTED_LENGTH]}…`"
