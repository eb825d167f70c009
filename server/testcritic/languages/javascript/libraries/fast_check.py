"""fast-check. A property is only a description until `assert` runs it."""

from testcritic.ir.library import Claim, Library, rows

LIBRARY = Library(
    ("fast-check",),
    checks=rows(("ok", Claim("other"))),
    wrappers=("property", "asyncProperty"),
)
