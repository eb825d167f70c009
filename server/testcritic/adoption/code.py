"""A piece of source as the words that it is made of, so that layout, quotes and comments make no difference."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from testcritic.languages import spec_for

_TOKEN = re.compile(r"\w+|[<>=!]=+|[<>!]")
_WORD = re.compile(r"\w+")
# These say how something is checked, and not what.
_VOCABULARY = re.compile(
    r"(?:assert|expect|require|should)\w*|to(?:[A-Z]\w*)?|(?i:(?:deep|strict|not|no)*(?:equals?|true|nil|empty|error)f?)"
    r"|be|ok|any|fail|len|length|isinstance|_|t|self|this|None|null|undefined|[fF]alse"
    r"|is|not|if|else|in|and|or|for|with|as|new|return|const|let|var|await|async|def|func|function"
)
_END = re.compile(r"[ \t]*(?:[;\n]|as\b|\Z)")
_STEP = re.compile(r"(?m)(?:^|[;{])[ \t]*(?:await )?([\w.]+)\(")
_PATH = re.compile(r"(?<![\w.])\w+(?:\.\w+|\[[^\]]*\]|\(\))*(?![\w.(\[])")
_MATCHER = re.compile(r"(?<![\w])(?:assert|require|expect|to|be|have)\.(?=(\w+))")


class Brackets(NamedTuple):
    # What is called, or empty.
    name: str
    # What stands between its commas.
    items: list[str]
    ends_statement: bool


class Code:
    def __init__(self, text: str, path: str) -> None:
        self.text, self.path = text, path

    @cached_property
    def line(self) -> str:
        """For quoting."""
        return " ".join(spec_for(self.path).comments.without_comments(self.text).split())

    @cached_property
    def bare(self) -> str:
        """On one line, with its strings emptied."""
        return " ".join(spec_for(self.path).comments.without_comments(self.text, lambda _: '""').split())

    @cached_property
    def key(self) -> str:
        """Equal for the same code. One piece's key is part of the key of any text that holds it."""
        return "".join(f" {token} " for token in _TOKEN.findall(self.line))

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(_WORD.findall(self.line))

    @cached_property
    def subject(self) -> frozenset[str]:
        return frozenset(word for word in self.words if not _VOCABULARY.fullmatch(word))

    @cached_property
    def literals(self) -> frozenset[str]:
        """Its numbers, and the words of its strings."""
        return self.words - frozenset(re.findall(r"\b[^\W\d]\w*", self.bare))

    @cached_property
    def strings(self) -> list[str]:
        """Without their quotes."""
        return [one.text[1:-1] for one in spec_for(self.path).comments.pieces(f"({self.text})") if one.kind == "string"]

    @cached_property
    def names(self) -> frozenset[str]:
        """Of what it works on."""
        return self.subject - self.literals - set(_MATCHER.findall(self.bare))

    @cached_property
    def calls(self) -> frozenset[str]:
        return self.names.intersection(re.findall(r"(\w+)\(", self.bare))

    @cached_property
    def value(self) -> str:
        """Of a check: the first thing that it looks at, such as `cart.items[0]`."""
        return next((one for one in _PATH.findall(self.line) if not self.names.isdisjoint(_WORD.findall(one))), "")

    def reaches_into(self, value: str) -> bool:
        return bool(value and re.search(rf"(?<![\w.]){re.escape(value)}[.\[]", self.line))

    def shares_calls_with(self, other: "Code") -> bool:
        """Whether the other makes at least half of its calls."""
        return 2 * len(self.calls & other.calls) >= max(len(self.calls), 1)

    def is_covered_by(self, words: frozenset[str]) -> bool:
        """Whether code with these words may do what this does."""
        return all(len(part & words) >= share * len(part) for part, share in ((self.names, 0.7), (self.literals, 0.5)))

    def brackets(self) -> Iterator[Brackets]:
        """Each pair that is inside no other."""
        strip = spec_for(self.path).comments.without_comments
        text, masked = strip(self.text), strip(self.text, lambda string: '"' * len(string))
        name, items, depth, start = "", list[str](), 0, 0
        for match in re.finditer(r"(\w*)([(\[{])|[)\]},]", masked):
            if match[2]:
                depth += 1
                if depth == 1:
                    name, items, start = match[1], [], match.end()
                continue
            if depth == 1:
                items.append(text[start : match.start()].strip())
                start = match.end()
                if match[0] != ",":
                    yield Brackets(name, list(filter(None, items)), bool(_END.match(masked, start)))
            depth -= match[0] != ","

    @property
    def last_arguments(self) -> list[str]:
        """With their strings emptied."""
        return [[], *(one.items for one in Code(self.bare, self.path).brackets())][-1]

    def steps(self) -> Iterator[tuple[str, "Code"]]:
        """Each call that starts a statement: its dotted name, and the code from there on."""
        text = spec_for(self.path).comments.without_comments(self.text, lambda _: '""')
        return ((match[1], Code(text[match.start(1) :], self.path)) for match in _STEP.finditer(text))


def likeness(first: frozenset[str], second: frozenset[str]) -> float:
    return len(first & second) / (len(first | second) or 1)
