"""Takes out of source what the model need not read. A comment that gives orders goes with the rest."""

import os
import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from threading import Lock

from cachetools import LRUCache, cached
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_for_filename
from pygments.token import Comment, Punctuation, String, is_token_subtype
from pygments.util import ClassNotFound

REMEMBERED_CHARACTERS = 8_000_000

# While code is laid out anew, characters that no parser accepts stand in for the white space inside its strings.
_HIDE = str.maketrans(" \t\n", "\ud800\ud801\ud802")
_SHOW = str.maketrans("\ud800\ud801\ud802", " \t\n")


def without_comments(text: str, path: str) -> str:
    """Comments are removed and docstrings emptied; every line keeps its number."""
    return "".join(piece for piece, _ in _code(text, os.path.splitext(path)[1])).removesuffix("\n")


def compact(text: str, path: str) -> str:
    """No comments, blank lines or alignment, and one space for each level of indentation. Strings stay as they are."""
    return _compact(text, os.path.splitext(path)[1])


@cached(LRUCache(REMEMBERED_CHARACTERS, getsizeof=len), lock=Lock())
def _compact(text: str, suffix: str) -> str:
    code = "".join(piece.translate(_HIDE) if is_string else piece for piece, is_string in _code(text, suffix))
    lines = [(len(line) - len(line.lstrip()), line.strip()) for line in code.split("\n") if line.strip()]
    levels = {width: level for level, width in enumerate(sorted({0, *(width for width, _ in lines)}))}
    return "\n".join(" " * levels[width] + re.sub(r"[ \t]+", " ", line) for width, line in lines).translate(_SHOW)


@cache
def _lexer(suffix: str) -> Lexer:
    try:
        return get_lexer_for_filename(f"file{suffix}")
    except ClassNotFound:
        return get_lexer_for_filename("file.txt")


def _code(text: str, suffix: str) -> Iterator[tuple[str, bool]]:
    """Each token, and whether it is part of a string. Of a comment, only the line ends are left."""
    depth = 0
    tokens = [(kind, piece) for _, kind, piece in _lexer(suffix).get_tokens_unprocessed(text + "\n")]
    for (kind, piece), (following, _) in pairwise([*tokens, (Comment, "")]):
        if is_token_subtype(kind, Punctuation):
            depth += sum(map(piece.count, "([{")) - sum(map(piece.count, ")]}"))
        # Pygments calls any triple-quoted string that starts a line a docstring, an argument included.
        documents = kind is String.Doc or (kind is String.Affix and following is String.Doc)
        is_docstring = documents and (depth == 0 or piece.startswith("/*"))
        is_comment = is_token_subtype(kind, Comment) and kind not in (Comment.Preproc, Comment.PreprocFile)
        if is_docstring or is_comment:
            # A docstring may be all that a body has.
            stand_in = '""' if is_docstring and piece.startswith(("'", '"')) else ""
            yield stand_in + "\n" * piece.count("\n"), False
        else:
            yield piece, is_token_subtype(kind, String)
