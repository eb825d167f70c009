"""The languages that have no front end. Only the model reads their files, and Pygments finds their comments."""

from collections.abc import Iterator
from functools import cache

from testcritic.base.comments import CommentSyntax, Piece
from testcritic.ir.spec import LanguageSpec

_NAMES = {
    ".c": "c", ".cc": "c++", ".cpp": "c++", ".cs": "c#", ".dart": "dart", ".exs": "elixir", ".java": "java",
    ".kt": "kotlin", ".lua": "lua", ".php": "php", ".rb": "ruby", ".rs": "rust", ".scala": "scala", ".swift": "swift",
}  # fmt: skip
_LINE_COMMENTS = {".rb": "#", ".exs": "#", ".lua": "--"}
UNTITLED_NAMES = {"ruby": "untitled_test.rb", "php": "UntitledTest.php"}


class _Highlighted(CommentSyntax, frozen=True):
    suffix: str = ""

    def pieces(self, text: str) -> Iterator[Piece]:
        from pygments.lexers import get_lexer_for_filename
        from pygments.token import Comment, String, is_token_subtype
        from pygments.util import ClassNotFound

        try:
            lexer = get_lexer_for_filename(f"file{self.suffix}")
        except ClassNotFound:
            yield from super().pieces(text)
            return
        # Most lexers end a comment only at a line end, so they are given one more.
        for start, kind, token in lexer.get_tokens_unprocessed(text + "\n"):
            piece = token[: len(text) - start]
            is_comment = is_token_subtype(kind, Comment) and kind not in (Comment.Preproc, Comment.PreprocFile)
            if is_comment or kind is String.Doc:
                yield Piece("line comment" if piece.startswith(self.line) else "block comment", piece)
            else:
                yield Piece("string" if is_token_subtype(kind, String) else "code", piece)


@cache
def other_language(suffix: str) -> LanguageSpec:
    line = _LINE_COMMENTS.get(suffix, "//")
    comments = _Highlighted(line, has_blocks=line == "//", suffix=suffix)
    return LanguageSpec(_NAMES.get(suffix, "unknown"), (suffix,), comments)
