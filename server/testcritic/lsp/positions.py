"""Turns our spans, whose columns are UTF-8 bytes, into the editor's positions."""

import os
from collections.abc import Iterable
from functools import lru_cache

from lsprotocol import types
from pygls.uris import from_fs_path
from pygls.workspace import PositionCodec

from testcritic.base.source import LINE_END, Edit, Place, Source, Span
from testcritic.languages import read_source

BOM = "\ufeff"


class Positions:
    """Positions in one text, as the editor holds it: with its BOM and its own line ends."""

    def __init__(self, uri: str, source: Source, text: str, codec: PositionCodec) -> None:
        self.uri = uri
        self._source = source
        self._codec = codec
        self._bom = BOM if text.startswith(BOM) else ""
        line_end = LINE_END.search(text)
        self._line_end = line_end[0] if line_end else "\n"

    def range(self, span: Span) -> types.Range:
        """A span that reaches past the text is cut short, since it may have been found in an earlier text."""
        return types.Range(
            start=self._position(span.line, span.column), end=self._position(span.end_line, span.end_column)
        )

    def location(self, place: Place) -> types.Location:
        positions = self if place.path == self._source.path else _on_disk(place.path, self._codec)
        return types.Location(uri=positions.uri, range=positions.range(place.span))

    def workspace_edit(self, edits: Iterable[Edit], version: int) -> types.WorkspaceEdit:
        """The version lets the editor refuse the edit if a keystroke overtakes it."""
        document = types.OptionalVersionedTextDocumentIdentifier(uri=self.uri, version=version)
        changes = types.TextDocumentEdit(text_document=document, edits=list(map(self.text_edit, edits)))
        return types.WorkspaceEdit(document_changes=[changes])

    def text_edit(self, edit: Edit) -> types.TextEdit:
        return types.TextEdit(range=self.range(edit.span), new_text=edit.text.replace("\n", self._line_end))

    def _position(self, line: int, column: int) -> types.Position:
        lines = self._source.lines
        if line > len(lines):
            line, column = len(lines), len(lines[-1].encode())
        index = max(line - 1, 0)
        prefix = lines[index].encode()[:column].decode(errors="ignore")
        if index == 0:
            prefix = self._bom + prefix
        return types.Position(line=index, character=self._codec.client_num_units(prefix))


def changed_text(text: str, changes: Iterable[types.TextDocumentContentChangeEvent], codec: PositionCodec) -> str:
    """The server asks for whole texts. A client that sends a range all the same must not make the file look empty."""
    for change in changes:
        if isinstance(change, types.TextDocumentContentChangePartial):
            start, end = (_offset(text, position, codec) for position in (change.range.start, change.range.end))
            text = text[:start] + change.text + text[end:]
        else:
            text = change.text
    return text


def _offset(text: str, position: types.Position, codec: PositionCodec) -> int:
    starts = [0, *(end.end() for end in LINE_END.finditer(text))]
    offset, units = starts[position.line] if position.line < len(starts) else len(text), 0
    while units < position.character and offset < len(text) and text[offset] not in "\r\n":
        units += codec.client_num_units(text[offset])
        offset += 1
    return offset


def _on_disk(path: str, codec: PositionCodec) -> Positions:
    try:
        source = _read(path, os.stat(path).st_mtime_ns)
    except (OSError, UnicodeError, SyntaxError):
        source = Source(path, "")
    return Positions(from_fs_path(path), source, source.text, codec)


@lru_cache(maxsize=16)
def _read(path: str, _modified: int) -> Source:
    return read_source(path)
