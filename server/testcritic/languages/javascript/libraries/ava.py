"""The assertions on AVA's `t`. It fails a test that ends before an async one, so none needs to be waited for."""

from testcritic.ir import form
from testcritic.ir.library import Claim, Library, rows

LIBRARY = Library(
    ("ava", "@fast-check/ava"),
    throws=form.RECORDED,
    stops=False,
    checks=rows(
        ("ok truthy", Claim("truthy")),
        ("falsy", ~Claim("truthy")),
        ("true", Claim("true")),
        ("false", Claim("false")),
        ("is", Claim("same", reads_as_equality=True)),
        ("not", ~Claim("same", reads_as_equality=True)),
        ("deepEqual like", Claim("equal")),
        ("notDeepEqual", ~Claim("equal")),
        ("throws throwsAsync notThrows notThrowsAsync regex notRegex snapshot try", Claim("other")),
    ),
)
