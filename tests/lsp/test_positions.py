import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lsprotocol.types import Position
from pygls.workspace import PositionCodec

from testcritic.base.source import Edit, Place, Source, Span
from testcritic.lsp.positions import Positions

# For each encoding, a codec and the bytes in one of its units.
UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
AWKWARD = ["a", " ", "\t", "é", "e\u0301", "語", "😀", "\f", "\v", "\x85", "\u2028", "\x1c", "\n"]
texts = st.lists(st.sampled_from(AWKWARD), max_size=12).map("".join)


def index_of(text, position, encoding):
    """Reads a position as the protocol defines it, without the code under test."""
    codec, width = UNITS[encoding]
    line_start = [0, *(end.end() for end in re.finditer(r"\r\n|\r|\n", text))][position.line]
    return line_start + len(text[line_start:].encode(codec)[: position.character * width].decode(codec))


def end_of(text):
    return text.count("\n") + 1, len(text.rpartition("\n")[2].encode())


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(
    parts=st.tuples(texts, texts, texts, texts),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    bom=st.sampled_from(["", "\ufeff"]),
    encoding=st.sampled_from(list(UNITS)),
)
def test_an_edit_lands_on_the_same_characters_in_any_editor(parts, line_end, bom, encoding):
    before, old, after, new = parts
    text = bom + f"{before}{old}{after}\n".replace("\n", line_end)
    span = Span(*end_of(before), *end_of(before + old))
    positions = Positions("file:///a.py", Source("/a.py", text), text, PositionCodec(encoding))

    edit = positions.text_edit(Edit(span, new))

    start, end = (index_of(text, position, encoding) for position in (edit.range.start, edit.range.end))
    assert text[:start] + edit.new_text + text[end:] == bom + f"{before}{new}{after}\n".replace("\n", line_end)


def test_a_span_from_an_older_text_is_cut_short():
    positions = Positions("file:///a.py", Source("/a.py", "é\n😀"), "é\n😀", PositionCodec())
    assert repr(positions.range(Span(1, 1, 5, 9))) == "0:0-1:2"


def test_a_place_in_another_file_is_measured_in_that_file(tmp_path):
    (tmp_path / "base.py").write_text("x = '😀'; check(x)\n", encoding="utf-8")
    positions = Positions("file:///a.py", Source("/a.py", ""), "", PositionCodec())
    location = positions.location(Place(str(tmp_path / "base.py"), Span(1, 12, 1, 20)))
    assert (location.uri, repr(location.range)) == ((tmp_path / "base.py").as_uri(), "0:10-0:18")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_server_underlines_the_check_in_the_encoding_of_its_client(start, encoding):
    text = "# \u2028 \x85\r\n\f\r\ndef test_é():\r\n    name = 'é😀'; assert (name, '語')\r\n"
    editor = start("--no-model", encoding=encoding)
    editor.open("test_names.py", text)
    [found] = editor.diagnostics("test_names.py")
    start, end = (index_of(text, Position(**found["range"][side]), encoding) for side in ("start", "end"))
    assert text[start:end] == "assert (name, '語')"
