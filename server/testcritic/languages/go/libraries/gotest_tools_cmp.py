"""The comparisons that `Assert` and `Check` of gotest.tools take."""

from testcritic.ir.library import Claim, rows
from testcritic.languages.go.library import GoLibrary

LIBRARY = GoLibrary(
    ("gotest.tools/v3/assert/cmp", "gotest.tools/assert/cmp"),
    matchers=rows(
        ("Nil", Claim("nil")),
        ("Equal DeepEqual", Claim("equal")),
        ("Len", Claim("length")),
        ("Contains", Claim("contains")),
        ("Error ErrorContains", Claim("message")),
        ("ErrorIs", Claim("wraps")),
        ("Panics", Claim("throws")),
    ),
)
