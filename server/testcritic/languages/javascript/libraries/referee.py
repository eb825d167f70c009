"""referee, the assertion library of sinon's makers."""

from testcritic.ir.library import Claim, Library, rows

LIBRARY = Library(
    ("@sinonjs/referee", "@sinonjs/referee-sinon", "referee"),
    checks=rows(
        ("ok", Claim("truthy")),
        ("refute", ~Claim("truthy")),
        ("fail", Claim("failure")),
        ("isTrue", Claim("true")),
        ("isFalse", Claim("false")),
        ("same", Claim("same")),
        ("equals", Claim("equal")),
        ("exception", Claim("throws", takes_text_as_message=True)),
        ("resolves rejects", Claim("other", is_async=True)),
    ),
)
