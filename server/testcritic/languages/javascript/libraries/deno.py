"""The assertions of Deno's standard library."""

from testcritic.ir.library import Claim, Library, rows

LIBRARY = Library(
    ("@std/assert",),
    checks=rows(
        ("ok", Claim("truthy")),
        ("assertFalse", ~Claim("truthy")),
        ("assertExists", ~Claim("nil", is_loose=True)),
        ("assertEquals assertAlmostEquals assertObjectMatch", Claim("equal")),
        ("assertNotEquals", ~Claim("equal")),
        ("assertStrictEquals", Claim("same")),
        ("assertNotStrictEquals", ~Claim("same", reads_as_equality=True)),
        ("assertGreater", Claim(">")),
        ("assertGreaterOrEqual", Claim(">=")),
        ("assertLess", Claim("<")),
        ("assertLessOrEqual", Claim("<=")),
        ("assertStringIncludes", Claim("matches")),
        ("assertInstanceOf", Claim("type")),
        ("assertThrows", Claim("throws", takes_text_as_message=True)),
        ("assertRejects", Claim("throws", takes_text_as_message=True, is_async=True)),
        ("fail unreachable unimplemented", Claim("failure")),
        ("assertArrayIncludes assertIsError assertMatch assertNotMatch assertNotInstanceOf", Claim("other")),
    ),
)
