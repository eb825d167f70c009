"""Findings that the project's settings or source decide, each beside a look-alike."""

import textwrap

import pytest

SHOP = """
class Cart:
    def __init__(self):
        self.owner, self.is_paid, self.asked = "", False, []
    def is_empty(self):
        return not self.asked
    def fits(self, size):
        return size < 3
    def add(self, item):
        self.asked.append(item)
        return True
    def sort(self):
        self.asked.sort()
    async def is_saved(self):
        return False
    @property
    def token(self):
        return object()
    def __contains__(self, item):
        self.asked.append(item)
    def __eq__(self, other):
        return self.owner == other.owner

def new_cart() -> Cart:
    return Cart()

async def is_open():
    return True

def is_valid(cart):
    if not cart.owner:
        raise ValueError
    return True
"""
HEADER = """
import asyncio, threading, warnings, pytest
from unittest.mock import Mock, create_autospec, patch
from shop import Cart, new_cart, is_open, is_valid, CURRENCY
def divide(a, b):
    return a / b
@pytest.fixture
def cart():
    return Cart()
"""
THREAD = "def work():\n    assert f()\nthreading.Thread(target=work).start()"
AFTER = "\nassert cart.asked == [1]"


@pytest.fixture
def rules_for(review):
    def run(body, files=None, name="test_a", above=""):
        test = f"{HEADER}{above}\ndef {name}(cart):\n{textwrap.indent(body, '    ')}\n"
        shop = {"shop/__init__.py": "from .carts import Cart, new_cart, is_open, is_valid", "shop/carts.py": SHOP}
        result = review({"tests/test_a.py": test, **shop, **(files or {})}).result
        assert result.problem is None
        return [finding.rule for finding in result.all_findings()]

    return run


@pytest.mark.parametrize(
    ("rule", "fault", "look_alike"),
    [
        ("always-true", "assert cart.is_empty", "assert cart.token"),
        ("always-true", "assert new_cart().is_empty", "assert new_cart().fits"),
        ("always-true", "assert Cart().is_empty", "cart.is_empty = f()\nassert cart.is_empty"),
        ("always-true", "assert cart.is_saved()", "assert cart.is_empty()"),
        ("always-true", "state = is_open()\nassert state", "state = is_open()\nassert state\nrun(state)"),
        ("dropped-result", "cart.fits(2)" + AFTER, "cart.add(1)" + AFTER),
        ("dropped-result", "cart.is_empty()" + AFTER, "is_valid(cart)" + AFTER),
        ("dropped-result", "assert not cart.is_paid\ncart.is_paid", "assert cart.token\ncart.token"),
        ("dropped-result", "cart == Cart()" + AFTER, "1 in cart" + AFTER),
        (
            "dropped-result",
            "pytest.approx(f())" + AFTER,
            "warnings.simplefilter('error')\npytest.approx(f())" + AFTER,
        ),
        ("self-comparison", "assert cart.owner == cart.owner", "assert cart.token == cart.token"),
        ("self-comparison", "row = load()\nassert row.id == row.id", "row = load()\nassert row.token == row.token"),
        ("self-comparison", "assert cart.sort() == Cart().sort()", "assert cart.add(1) == Cart().add(1)"),
        (
            "check-after-raise",
            "with pytest.raises(OSError):\n    cart.add(1)\n    assert cart.owner == ''",
            "with pytest.raises(OSError):\n    cart.add(1)\n    assert cart.token == ''",
        ),
        ("comma-for-comparison", "assert f(), ['net', CURRENCY]", "assert f(), ['net', cart]"),
        ("unentered-context", "pytest.RaisesGroup(OSError, KeyError)", "with pytest.RaisesGroup(OSError): f()"),
        ("always-true", "pytest.warns(None, f)", "pytest.warns(UserWarning, f)"),
        ("always-true", "with pytest.warns(None): f()", "with pytest.warns(None) as seen: f()\nassert not seen"),
        (
            "unforced-handler",
            "try:\n    divide(1, cart)\nexcept Exception as error:\n    assert f(error)",
            "def go():\n    return divide(1, 0)\ntry:\n    go()\nexcept Exception as error:\n    assert f(error)",
        ),
    ],
)
def test_fault_and_look_alike(rules_for, rule, fault, look_alike):
    assert rules_for(fault) == [rule]
    assert rules_for(look_alike) == []


def test_a_test_of_equality_may_compare_a_field_with_itself(rules_for):
    assert rules_for("assert cart.owner == cart.owner", name="test_owner_equality") == []


def test_several_checks_that_end_a_block_for_any_exception(rules_for):
    block = "with pytest.raises(Exception):\n    page = f()\n    assert page.code() == 500"
    assert rules_for(block) == []
    assert rules_for(f"{block}\n    assert page.text()") == ["check-after-raise"] * 2


def test_text_before_a_comma_is_told_what_is_missing(review):
    (finding,) = review({"test_a.py": "def test_a(capsys):\n    assert 'done', capsys.out"}).result.all_findings()
    assert "`in`" in finding.hint


@pytest.mark.parametrize(
    ("made", "name", "python", "is_flagged"),
    [
        ("Mock()", "called_once_with", "3.11", True),
        ("Mock()", "called_once_with", "3.12", False),
        ("Mock()", "was_called_once", "3.12", True),
        ("Mock()", "assert_called_onec", "3.11", False),
        ("Mock()", "asert_called_once", "3.11", False),
        ("Mock(unsafe=True)", "assert_called_onec", "3.12", True),
        ("Mock(spec=Cart)", "was_called_once", "3.11", False),
        ("Mock(Cart)", "add.was_called_once", "3.11", True),
        ("create_autospec(Cart)", "add.was_called_once", "3.11", False),
    ],
)
def test_a_mock_that_raises_for_the_name_can_fail(rules_for, made, name, python, is_flagged):
    files = {"pyproject.toml": f'[project]\nrequires-python = ">={python}"'}
    assert rules_for(f"fake = {made}\nf(fake)\nfake.{name}()", files) == ["misspelt-mock-assertion"] * is_flagged


@pytest.mark.parametrize(
    ("setting", "is_lost"),
    [
        ("filterwarnings = error::UserWarning", False),
        ("filterwarnings = error::pytest.PytestUnhandledThreadExceptionWarning", False),
        ("filterwarnings =\n  error\n  ignore::DeprecationWarning", False),
        ("addopts = -q -Werror", False),
        ("addopts = --pythonwarnings=error::Warning", False),
        ("filterwarnings = error::DeprecationWarning", True),
        ("filterwarnings = error:unclosed file", True),
        ("filterwarnings =\n  error\n  ignore::pytest.PytestUnhandledThreadExceptionWarning", True),
    ],
)
def test_thread_under_a_setting(rules_for, setting, is_lost):
    assert rules_for(THREAD, {"pytest.ini": f"[pytest]\n{setting}\n"}) == ["detached-check"] * is_lost


@pytest.mark.parametrize(
    ("above", "files", "is_lost"),
    [
        ("@pytest.mark.filterwarnings('error')", {}, False),
        ("pytestmark = [pytest.mark.filterwarnings('error::UserWarning')]", {}, False),
        ("strict = pytest.mark.filterwarnings('error')\n@strict", {}, False),
        ("", {"conftest.py": "def pytest_configure(c):\n    c.addinivalue_line('filterwarnings', 'error')"}, False),
        ("", {"tox.ini": "[testenv]\ncommands = pytest -W error tests"}, False),
        ("@pytest.mark.filterwarnings('ignore')", {}, True),
        ("@pytest.mark.filterwarnings('error')\ndef test_b():\n    assert f()", {}, True),
    ],
)
def test_thread_under_a_mark_or_a_command(rules_for, above, files, is_lost):
    assert rules_for(THREAD, files, above=above) == ["detached-check"] * is_lost


@pytest.mark.parametrize(
    ("path", "last", "severity"),
    [
        ("scripts/test_a.py", "test_a()", "information"),
        ("scripts/test_a.py", "pytest.main()", "warning"),
        ("tests/test_a.py", "test_a()", "warning"),
    ],
)
def test_a_script_outside_the_search_may_return_its_outcome(review, path, last, severity):
    script = f"def test_a():\n    return f() == 1\nif __name__ == '__main__':\n    {last}\n"
    (finding,) = review({path: script, "pytest.ini": "[pytest]\ntestpaths = tests"}).result.all_findings()
    assert finding.severity == severity
