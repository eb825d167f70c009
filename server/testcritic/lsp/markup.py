"""Keeps text that comes from a file or a model as text, wherever an editor would render it."""

import re

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# Markdown has no link, image, tag or new block without one of these.
_LIVE = re.compile(r"[<\n]|\][(:]|://|www\.|\w@|```|~~~", re.IGNORECASE)


def plain(text: str) -> str:
    """For a diagnostic, a title or a message. VS Code makes `[text](command:…)` in a notification a live link."""
    return _CONTROLS.sub("\ufffd", text).replace("](", "] (")


def fenced(text: str) -> str:
    """A fence shows its text as it is in every editor. Neovim would show the backslashes of escaped Markdown."""
    longest_run = max(map(len, re.findall(r"`+", text)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return f"{fence}text\n{_CONTROLS.sub(' ', text)}\n{fence}"


def prose(text: str) -> str:
    """For our own sentences, which quote source. They read better unfenced, so they are fenced only where needed."""
    return fenced(text) if _LIVE.search(text) or _CONTROLS.search(text) else text


def labelled(label: str, block: str) -> str:
    """A fence counts only at the start of a line."""
    return f"{label}\n{block}" if block.startswith("```") else f"{label} {block}"
