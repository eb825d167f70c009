"""Parses a file with the grammar that fits it, reusing the last tree of the same file."""

import os
import re
from functools import cache

from tree_sitter import Language, Node, Parser, Tree

# JavaScript files may hold Flow annotations, most of which the TSX grammar reads.
_GRAMMARS_BY_SUFFIX = {".ts": ("typescript",), ".mts": ("typescript",), ".cts": ("typescript",), ".tsx": ("tsx",)}
_JAVASCRIPT_GRAMMARS = ("javascript", "tsx")
_REMEMBERED_TREES = 4

# The grammar reads the type arguments of a tagged table as two comparisons, and reports no error.
_TYPED_TABLE = re.compile(rb"\.each(<[^`()]*>)`")
_TYPE_NAMES = rb"number|string|boolean|object|symbol|any|unknown|never|void"
# Valid syntax that the grammars lack. Group 1 has no effect on what a test does, and is overwritten with the filler.
# A pattern that starts with a literal is searched for many times faster, and each keystroke of an error pays for all.
_GRAMMAR_GAPS = (
    (rb"typeof\s+(import\(\s*['\"][^'\"\n]*['\"]\s*\))", b"_"),
    (rb"(import\(\s*['\"][^'\"\n]*['\"]\s*\))(?=\.[A-Z]|\[)", b"_"),
    (rb"export\s+(type)\s+\*", b" "),
    (rb"import\s+(defer|typeof)\s+[*{\w]", b" "),
    (rb"[<,]\s*((?:in\s+out|in|out))\s+(?:/\*.*\*/\s*)?[A-Z]", b" "),
    (rb"\*/\s*((?:in\s+out|in|out))\s+[A-Z]", b" "),
    (rb"from\s*['\"][^'\"\n]*['\"][ \t]*((?:with|assert)\s*\{[^{}]*\})", b" "),
    # A generic call signature after a member that has no semicolon.
    (rb"\n(?<=[\w>\]]\n)\n*([ \t])\s*+(?:/\*[^/]*/\s*)?<[A-Z][^\n]*>\(", b";"),
    (rb"abstract\s+(override)\s", b" "),
    (rb"(using)(?<!\wusing)\s*[.(=,;)]", b"_"),
    # A variable whose name is an operator on types, where `<` could open type arguments.
    (rb"<\s*(unique|keyof|infer)\b(?!\s*[\w({])", b"_"),
    # In the type of a function: a parameter that is named like a type, and has none.
    (rb"\((%s)(?=\??(?:,[^()\n]*)?\) => (?:%s|[A-Z]\w*)\s*[;,)=<>|\[}\n])" % (_TYPE_NAMES, _TYPE_NAMES), b"_"),
    (rb"using \w+(:[^=;\n]+)=", b" "),
    (rb"static\s+(accessor)\s+[\w#]", b" "),
    # A bare `&` in JSX text.
    (rb"(&)(?<!&&)(?!&)", b"|"),
    (rb"(\0)", b" "),
)


class BadSyntax(Exception):
    def __init__(self, line: int) -> None:
        self.line = line


@cache
def _parser(grammar: str) -> Parser:
    if grammar == "javascript":
        import tree_sitter_javascript

        return Parser(Language(tree_sitter_javascript.language()))
    import tree_sitter_typescript

    load = tree_sitter_typescript.language_tsx if grammar == "tsx" else tree_sitter_typescript.language_typescript
    return Parser(Language(load()))


class Parsers:
    def __init__(self) -> None:
        self._last: dict[tuple[str, str, bool], tuple[bytes, Tree]] = {}

    def parse(self, path: str, data: bytes) -> Node:
        """Raises `BadSyntax`. A tree with errors is never used: the parser's recovery can drop or move a check."""
        grammars = _GRAMMARS_BY_SUFFIX.get(os.path.splitext(path)[1], _JAVASCRIPT_GRAMMARS)
        data = _overwrite(data, _TYPED_TABLE, b" ")
        root = self._parse((path, grammars[0], False), data)
        if not root.has_error:
            return root
        plain = _without_grammar_gaps(data)
        lines = [] if plain != data else [_error_line(root)]
        for grammar in grammars[len(lines) :]:
            root = self._parse((path, grammar, True), plain)
            if not root.has_error:
                return root
            lines.append(_error_line(root))
        raise BadSyntax(max(lines))

    def _parse(self, key: tuple[str, str, bool], data: bytes) -> Node:
        parser, last = _parser(key[1]), self._last.pop(key, None)
        tree = parser.parse(data, _edited(*last, data)) if last else parser.parse(data)
        self._last[key] = data, tree
        if len(self._last) > _REMEMBERED_TREES:
            del self._last[next(iter(self._last))]
        return tree.root_node


def _without_grammar_gaps(data: bytes) -> bytes:
    for pattern, filler in _GRAMMAR_GAPS:
        data = _overwrite(data, re.compile(pattern), filler)
    return data


def _overwrite(data: bytes, pattern: re.Pattern[bytes], filler: bytes) -> bytes:
    """Keeps every position as it was."""
    result = bytearray(data)
    for match in pattern.finditer(data):
        result[match.start(1) : match.end(1)] = re.sub(rb"[^\n]", filler, match[1])
    return bytes(result)


def _error_line(node: Node) -> int:
    while broken := next((child for child in node.children if child.has_error), None):
        node = broken
    return node.start_point[0] + 1


def _edited(old: bytes, tree: Tree, new: bytes) -> Tree:
    start = _shared_start(old, new)
    tail = _shared_start(old[start:][::-1], new[start:][::-1])
    old_end, new_end = len(old) - tail, len(new) - tail
    # An earlier listing may still be reading the old tree.
    tree = tree.copy()
    tree.edit(start, old_end, new_end, _point(old, start), _point(old, old_end), _point(new, new_end))
    return tree


def _shared_start(first: bytes, second: bytes) -> int:
    low, high = 0, min(len(first), len(second))
    while low < high:
        middle = (low + high + 1) // 2
        if first[low:middle] == second[low:middle]:
            low = middle
        else:
            high = middle - 1
    return low


def _point(data: bytes, offset: int) -> tuple[int, int]:
    return data.count(b"\n", 0, offset), offset - data.rfind(b"\n", 0, offset) - 1
