"""QUnit's `assert`. It waits for `rejects` by itself."""

from testcritic.ir import form
from testcritic.ir.library import Claim, Library, rows

LIBRARY = Library(
    ("qunit",),
    throws=form.RECORDED,
    stops=False,
    checks=rows(
        ("ok", Claim("truthy")),
        ("notOk", ~Claim("truthy")),
        ("true", Claim("true")),
        ("false", Claim("false")),
        ("equal", Claim("same", is_loose=True)),
        ("notEqual", ~Claim("same", is_loose=True, reads_as_equality=True)),
        ("strictEqual", Claim("same")),
        ("notStrictEqual", ~Claim("same", reads_as_equality=True)),
        ("deepEqual propEqual propContains", Claim("equal")),
        ("notDeepEqual", ~Claim("equal")),
        ("throws raises rejects", Claim("throws", takes_text_as_message=True)),
        ("notPropEqual notPropContains closeTo pushResult step verifySteps", Claim("other")),
    ),
)
