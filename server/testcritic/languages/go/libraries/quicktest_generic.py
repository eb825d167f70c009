"""quicktest with generics: `qt.Assert(t, qt.Equals(got, want))`."""

from testcritic.ir.library import Claim, rows
from testcritic.languages.go.library import Applier, GoLibrary

LIBRARY = GoLibrary(
    ("github.com/go-quicktest/qt",),
    matchers=rows(
        ("IsTrue", Claim("truthy")),
        ("IsFalse", ~Claim("truthy")),
        ("IsNil", Claim("no error")),
        ("IsNotNil", ~Claim("no error")),
        # The compiler gives both operands one type, so that `0` may be an `int64`.
        ("Equals DeepEquals", Claim("equal", is_loose=True)),
        ("ContentEquals", Claim("like")),
        ("HasLen", Claim("length")),
        ("StringContains", Claim("contains")),
        ("ErrorMatches", Claim("message")),
        ("ErrorIs", Claim("wraps")),
        ("PanicMatches", Claim("throws")),
    ),
    appliers={"Assert": Applier(), "Check": Applier(stops=False)},
    skip_arguments=1,
)
