from textwrap import indent

import pytest

HEADER = "import pytest\nfrom unittest.mock import Mock\nasync def settle(): assert f()\nasync def test_a(self):\n"

REPAIRS = [
    ("f() == 'é'  # why", "assert f() == 'é'  # why"),
    ("f() == 1, 'wrong'", "assert f() == 1, 'wrong'"),
    ("return f() == 1", "assert f() == 1"),
    ("assert (\n    f() == 1,\n    'wrong',\n)", "assert f() == 1, 'wrong'"),
    ("assert (x > 0 for x in f())", "assert all(x > 0 for x in f())"),
    ("self.assertTrue(x > 0 for x in f())", "self.assertTrue(all(x > 0 for x in f()))"),
    ("assert f() == 'a' or 'b'", "assert f() in ('a', 'b')"),
    ("assert str(f()).isupper", "assert str(f()).isupper()"),
    ("assert f(), 3", "assert f() == 3"),
    ("assert not f(), f() == 3", "assert not f() and f() == 3"),
    ("self.assertTrue(f(), 3)", "self.assertEqual(f(), 3)"),
    ("if f():\n    ValueError('bad')", "if f():\n    raise ValueError('bad')"),
    ("settle()", "await settle()"),
    ("pytest.raises(KeyError)\nf()", "with pytest.raises(KeyError):\n    f()"),
    ("m = Mock()\nf(m)\nassert m.called_once_with(1)", "m = Mock()\nf(m)\nm.assert_called_once_with(1)"),
    ("m = Mock()\nf(m)\nm.was_not_called()", "m = Mock()\nf(m)\nm.assert_not_called()"),
    ("f().assert_called_once", "f().assert_called_once()"),
    (
        "with pytest.raises(KeyError) as e:\n    f()\n    assert e.value.args == (\n        1,\n    )",
        "with pytest.raises(KeyError) as e:\n    f()\nassert e.value.args == (\n    1,\n)",
    ),
]
NOT_MECHANICAL = [
    "assert (f(), g())",
    "assert (\n    f() == 1,  # a comment that must not be lost\n    'wrong',\n)",
    "f().assert_called_once_with",
    "self.assertEqual",
    "pytest.raises(KeyError)\nf()\ng()",
    "with pytest.raises(KeyError) as e:\n    f()\n    assert str(e.value) == '''a\n    b'''",
    "with pytest.raises(KeyError) as e:\n    f()\n    assert e.value\n    g()",
]


def only_finding(review, body):
    analysed = review({"test_a.py": HEADER + indent(body, "    ")})
    (finding,) = analysed.result.all_findings()
    return analysed.source, finding


@pytest.mark.parametrize(("before", "after"), REPAIRS)
def test_repair(review, before, after):
    source, finding = only_finding(review, before)
    assert source.edited(finding.fix.edits).text == HEADER + indent(after, "    ")


@pytest.mark.parametrize("body", NOT_MECHANICAL)
def test_no_edit_where_the_author_must_decide(review, body):
    assert only_finding(review, body)[1].fix is None
