"""Node's `assert`."""

from testcritic.ir.library import Claim, Library, rows

LIBRARY = Library(
    ("assert", "assert/strict", "power-assert"),
    by_name=True,
    checks=rows(
        ("ok", Claim("truthy")),
        ("fail", Claim("failure")),
        ("ifError", Claim("nil", is_loose=True)),
        ("equal", Claim("same", is_loose=True)),
        ("notEqual", ~Claim("same", is_loose=True, reads_as_equality=True)),
        ("strictEqual", Claim("same")),
        ("notStrictEqual", ~Claim("same", reads_as_equality=True)),
        ("deepEqual deepStrictEqual", Claim("equal")),
        ("notDeepEqual notDeepStrictEqual", ~Claim("equal")),
        ("throws", Claim("throws", takes_text_as_message=True)),
        ("rejects", Claim("throws", takes_text_as_message=True, is_async=True)),
        ("doesNotThrow", ~Claim("throws")),
        ("doesNotReject", Claim("other", is_async=True)),
    ),
)
