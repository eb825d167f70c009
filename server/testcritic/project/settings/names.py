"""Words the error for a name that is not known."""

from collections.abc import Collection


def unknown_name(what: str, name: str, known: Collection[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(name.lower().replace("_", "-"), known, n=1)
    advice = f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(sorted(known))}."
    return f"unknown {what} {name!r}. {advice}"
