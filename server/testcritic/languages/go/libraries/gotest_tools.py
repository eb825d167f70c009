"""The `assert` of gotest.tools. All but `Check` end the test."""

from testcritic.ir.form import RECORDED
from testcritic.ir.library import Claim, rows
from testcritic.languages.go.library import Applier, GoLibrary

LIBRARY = GoLibrary(
    ("gotest.tools/v3/assert", "gotest.tools/assert"),
    checks=rows(
        ("NilError", Claim("no error")),
        ("Equal DeepEqual", Claim("equal")),
        ("Error ErrorContains", Claim("message")),
        ("ErrorIs", Claim("wraps")),
        ("ErrorType", Claim("other")),
    ),
    appliers={"Assert": Applier(), "Check": Applier(stops=False)},
    throws=RECORDED,
    skip_arguments=1,
    outline="type TestingT interface{ FailNow(); Fail(); Log(...any) }",
    handles=("TestingT",),
)
