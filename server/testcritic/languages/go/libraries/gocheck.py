"""gocheck: `c.Assert(got, Equals, want)`."""

from testcritic.ir.library import Claim, rows
from testcritic.languages.go.library import Applier, GoLibrary

LIBRARY = GoLibrary(
    ("gopkg.in/check.v1", "github.com/go-check/check", "github.com/pingcap/check", "launchpad.net/gocheck"),
    checks=rows(("TestingT", Claim("other"))),
    matchers=rows(
        ("IsNil", Claim("nil")),
        ("NotNil", ~Claim("nil")),
        ("Equals DeepEquals", Claim("equal")),
        ("HasLen", Claim("length")),
        ("ErrorMatches", Claim("message")),
        ("Panics PanicMatches", Claim("throws")),
    ),
    appliers={"Assert": Applier(subjects=1), "Check": Applier(subjects=1, stops=False)},
    outline="""
        import "testing"
        type C struct{ testing.TB }
        func (*C) Assert(...any)
        func (*C) Check(...any) bool
        func (*C) MkDir() string
    """,
    handles=("C",),
    runners=("TestingT", "RunAll"),
)
