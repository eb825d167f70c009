"""Takes the prose out of source, so that a comment which gives orders never reaches the model beside other tests."""

import os
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from cachetools import LRUCache, cached
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_for_filename
from pygments.token import Comment, Punctuation, String, is_token_subtype
from pygments.util import ClassNotFound

REMEMBERED_CHARACTERS = 8_000_000


def without_comments(text: str, path: str) -> str:
    """Comments and docstrings are removed; every line keeps its number."""
    return _stripped(text, os.path.splitext(path)[1])


@cached(LRUCache(REMEMBERED_CHARACTERS, getsizeof=len))
def _stripped(text: str, suffix: str) -> str:
    lexer = _lexer(suffix)
    return text if lexer is None else "".join(_code(lexer, text)).removesuffix("\n")


@cache
def _lexer(suffix: str) -> Lexer | None:
    try:
        return get_lexer_for_filename(f"file{suffix}")
    except ClassNotFound:
        return None


def _code(lexer: Lexer, text: str) -> Iterator[str]:
    depth = 0
    tokens = [(kind, piece) for _, kind, piece in lexer.get_tokens_unprocessed(text + "\n")]
    for (kind, piece), (following, _) in pairwise([*tokens, (Comment, "")]):
        if is_token_subtype(kind, Punctuation):
            depth += sum(map(piece.count, "([{")) - sum(map(piece.count, ")]}"))
        # Pygments calls any triple-quoted string that starts a line a docstring, an argument included.
        documents = kind is String.Doc or (kind is String.Affix and following is String.Doc)
        is_docstring = documents and (depth == 0 or piece.startswith("/*"))
        is_comment = is_token_subtype(kind, Comment) and kind not in (Comment.Preproc, Comment.PreprocFile)
        yield "\n" * piece.count("\n") if is_docstring or is_comment else piece
