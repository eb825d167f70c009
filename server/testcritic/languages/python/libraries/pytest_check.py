"""pytest-check's soft assertions, which record a failure and let the test go on.

`assert_equal` has no row: it raises, and unittest's table knows it by name.
"""

from testcritic.ir.form import RECORDED
from testcritic.ir.library import Claim, Library, rows

LIBRARY = Library(
    # The module and its `check` object have the same functions.
    ("pytest_check", "pytest_check.check"),
    throws=RECORDED,
    stops=False,
    softeners=("check", "pytest_check.check", "pytest_check.check_func", "pytest_check.check.check_func"),
    checks=rows(
        ("is_true", Claim("truthy")),
        ("is_false", ~Claim("truthy")),
        ("is_none", Claim("nil")),
        ("is_not_none", ~Claim("nil")),
        ("equal", Claim("equal")),
        ("not_equal", ~Claim("equal")),
        ("almost_equal", Claim("equal", is_loose=True)),
        ("is_", Claim("same")),
        ("is_not", ~Claim("same")),
        ("is_in", Claim("in")),
        ("is_not_in", ~Claim("in")),
        ("less", Claim("<")),
        ("less_equal", Claim("<=")),
        ("greater", Claim(">")),
        ("greater_equal", Claim(">=")),
        ("is_instance", Claim("type")),
        ("is_not_instance", ~Claim("type")),
        ("raises", Claim("throws", manager_arguments=1)),
        ("fail", Claim("failure")),
        ("not_almost_equal between between_equal is_nan is_not_nan", Claim("other")),
    ),
)
