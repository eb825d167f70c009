from textwrap import indent

import pytest

HEADER = "import pytest\nfrom unittest.mock import Mock\nasync def settle(): assert f()\nasync def test_a(self):\n"
MOCK = "m = Mock()\nf(m)\n"
RAISES = "with pytest.raises(KeyError) as e:\n    f()\n"

SAFE = [
    ("assert (\n    f() == 1,\n    'wrong',\n)", "assert f() == 1, 'wrong'"),
    ("assert (f() == '#fff', 'wrong: %s' % f())", "assert f() == '#fff', 'wrong: %s' % f()"),
    ("assert (f(\n    1,  # why\n), 'wrong')", "assert f(\n    1,  # why\n), 'wrong'"),
    ("assert (f()\n    == 1, 'wrong')", "assert (f()\n    == 1), 'wrong'"),
    ("why = 'wrong'\nassert (f() == 1, why)", "why = 'wrong'\nassert f() == 1, why"),
    (f"{MOCK}assert m.has_calls([g(1)])", f"{MOCK}m.assert_has_calls([g(1)])"),
    ("assert str(f()).isupper", "assert str(f()).isupper()"),
    (f"{MOCK}assert m.called_once_with(\n    1,  # why\n)", f"{MOCK}m.assert_called_once_with(\n    1,  # why\n)"),
    (f"{MOCK}self.assertTrue(m.not_called())", f"{MOCK}m.assert_not_called()"),
    ("f().assert_called_once", "f().assert_called_once()"),
    ("assert f().assert_called_once", "f().assert_called_once()"),
    (
        f"{RAISES}    # why\n    assert e.value.args == (\n        1,\n    )",
        f"{RAISES}# why\nassert e.value.args == (\n    1,\n)",
    ),
]
GUESSES = [
    (
        f"{MOCK}with pytest.raises(AttributeError):\n    m.called_once_with(1)",
        f"{MOCK}with pytest.raises(AttributeError):\n    m.assert_called_once_with(1)",
    ),
    ("f() == 'é'  # why", "assert f() == 'é'  # why"),
    ("f() == 1, 'wrong'", "assert f() == 1, 'wrong'"),
    ("out = str(f())\n'a' in out", "out = str(f())\nassert 'a' in out"),
    ("r = f()\nr.code == 1\nassert r.body", "r = f()\nassert r.code == 1\nassert r.body"),
    ("return f() == 1", "assert f() == 1"),
    ("assert (x > 0 for x in f())", "assert all(x > 0 for x in f())"),
    ("self.assertTrue(x > 0 for x in f())", "self.assertTrue(all(x > 0 for x in f()))"),
    ("assert f() == 'a' or 'b'", "assert f() in ('a', 'b')"),
    ("assert f().total, 30", "assert f().total == 30"),
    ("assert f(), [\n    1,\n]", "assert f() == [\n    1,\n]"),
    ("assert len(f()), 3", "assert len(f()) == 3"),
    ("self.assertTrue(f().status_code, 200)", "self.assertEqual(f().status_code, 200)"),
    ("if f():\n    ValueError('bad')", "if f():\n    raise ValueError('bad')"),
    ("settle()", "await settle()"),
    ("pytest.raises(KeyError)\nf()", "with pytest.raises(KeyError):\n    f()"),
    (f"{MOCK}m.was_not_called()", f"{MOCK}m.assert_not_called()"),
    (f"{MOCK}assert m.called_with(1)", f"{MOCK}m.assert_called_with(1)"),
    (f"{MOCK}assert m.called_once(), 'unsent'", f"{MOCK}m.assert_called_once()"),
    (f"{RAISES}    assert 'a' in str(e)", f"{RAISES}assert 'a' in str(e)"),
]
DROP_A_COMMENT = [
    "assert (\n    f() == 1,  # why\n    'wrong',\n)",
    "assert (\n    f() == 'a'  # why\n    or 'b'\n)",
    "assert len(f()), (  # why\n    3\n)",
    f"{MOCK}assert (  # why\n    m.called_once_with(1)\n)",
]
REST_ON_A_TYPE = [
    "'en' in f().translations",
    "assert f().ok, 200",
    "assert f(), 404",
    "self.assertTrue(f().is_valid(), 1)",
    "import numpy\nassert (f() == g(), 'wrong')",
    "with self.assertRaises(KeyError) as e:\n    f()\n    assert e.value.code",
    f"{MOCK}assert m.has_calls(g(1), g(2))",
    "assert len(f()), [1, 2]",
    "import numpy\nf() == g()",
    "assert str(f()).startswith",
    f"{MOCK}m.awaited_once()",
    f"{RAISES}    assert e.args[0] == 'a'",
    f"{RAISES}    assert e == 'a'",
    f"{RAISES}    assert isinstance(e, KeyError)",
]
MAY_MEAN_SOMETHING_ELSE = [
    f"{MOCK}m.any_call(1)\nm.any_call.assert_called_once()",
    "assert (f(), g())",
    "assert (f(), 3)",
    "assert f(), g() == 3",
    "assert f() == 1 or 'too many'",
    "app = f()\napp.name == 'main'\nassert g(app)",
    "f().assert_called_once_with",
    f"{MOCK}m.not_called_with(1)",
    f"{MOCK}m.called_twice()",
    "self.assertEqual",
    "pytest.raises(KeyError)\nf()\ng()",
    "pytest.raises(KeyError)\nself.assertEqual(f(), 1)",
    f"{RAISES}    assert str(e.value) == '''a\n    b'''",
    f"{RAISES}    assert e.value\n    g()",
    f"{RAISES}    assert g() == 1\n    assert e.value.code",
    "with pytest.raises(KeyError) as e:\n    r = f()\n    assert e.value.code == r",
]


def only_finding(review, body):
    analysed = review({"test_a.py": HEADER + indent(body, "    ")})
    (finding,) = analysed.result.all_findings()
    return analysed.source, finding


@pytest.mark.parametrize(("before", "after"), SAFE + GUESSES)
def test_repair(review, before, after):
    source, finding = only_finding(review, before)
    assert source.edited(finding.fix.edits).text == HEADER + indent(after, "    ")
    assert finding.fix.safe == ((before, after) in SAFE)


@pytest.mark.parametrize("body", DROP_A_COMMENT + REST_ON_A_TYPE + MAY_MEAN_SOMETHING_ELSE)
def test_no_edit_where_the_author_must_decide(review, body):
    assert only_finding(review, body)[1].fix is None


@pytest.mark.parametrize(("parameters", "is_offered"), [("self", True), ("self, key", False)])
def test_own_method_is_called_only_if_it_needs_no_argument(review, parameters, is_offered):
    cache = f"class Cache:\n    def exists({parameters}): ...\n"
    (finding,) = review({"test_a.py": f"{cache}def test_a():\n    assert Cache().exists\n"}).result.all_findings()
    assert (finding.fix and finding.fix.safe) is (False if is_offered else None)
