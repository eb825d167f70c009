"""quicktest before generics: `c.Assert(got, qt.Equals, want)`."""

from testcritic.ir.library import Claim, rows
from testcritic.languages.go.library import Applier, GoLibrary

LIBRARY = GoLibrary(
    ("github.com/frankban/quicktest",),
    matchers=rows(
        ("IsTrue", Claim("truthy")),
        ("IsFalse", ~Claim("truthy")),
        ("IsNil", Claim("no error")),
        ("IsNotNil", ~Claim("no error")),
        ("Equals DeepEquals", Claim("equal")),
        ("ContentEquals", Claim("like")),
        ("HasLen", Claim("length")),
        ("Contains", Claim("contains")),
        ("ErrorMatches", Claim("message")),
        ("ErrorIs", Claim("wraps")),
        ("PanicMatches", Claim("throws")),
    ),
    appliers={"Assert": Applier(subjects=1), "Check": Applier(subjects=1, stops=False)},
    skip_arguments=1,
    outline="""
        import "testing"
        type C struct{ testing.TB }
        func New(testing.TB) *C
        func (*C) Assert(...any) bool
        func (*C) Check(...any) bool
        func (*C) Run(string, func(*C)) bool
        func (*C) Parallel()
    """,
    handles=("C",),
)
