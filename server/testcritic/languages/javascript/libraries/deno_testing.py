"""The checks of mocks and snapshots in Deno's standard library."""

from testcritic.ir.library import Claim, Library, rows

LIBRARY = Library(
    ("@std/testing",),
    checks=rows(
        ("assertSpyCall assertSpyCalls assertSpyCallArg assertSpyCallArgs", Claim("calls")),
        ("assertSpyCallAsync assertSnapshot", Claim("other", is_async=True)),
    ),
)
