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
        ("throws rejects", Claim("throws")),
        ("doesNotThrow", ~Claim("throws")),
    ),
)
