"""Splits a name into words, one way for every style of naming."""

import re
from functools import lru_cache

# "does_not_raise", "DoesNotRaise" and "doesn't raise" become words alike.
_WORD = r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*"


@lru_cache(maxsize=4096)
def words(name: str) -> str:
    return " ".join(re.findall(_WORD, name)).lower()
