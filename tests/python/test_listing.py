import subprocess
import sys

import pytest

from support.files import write_files
from testcritic.ir.frontend import Project
from testcritic.languages import language_for

BASES = """
    import unittest

    class Case(unittest.TestCase):
        pass

    class Contract:
        def test_shared(self):
            assert (self.make(), "made")

    class TestImported:
        def test_elsewhere(self): ...
"""
EVERY_SHAPE = """
    import abc
    import sys
    import unittest as ut

    import pytest

    import bases
    from bases import Contract, TestImported

    def test_plain(): ...
    async def test_async(): ...
    def helper(): ...
    test_alias = helper
    test_data = [1]

    @pytest.fixture
    def test_client(): ...

    def test_hidden(): ...
    test_hidden.__test__ = False

    def test_deleted(): ...
    del test_deleted

    if sys.version_info >= (3,):
        def test_conditional(): ...

    if __name__ == "__main__":
        def test_never_defined(): ...

    class TestOuter:
        def test_method(self): ...
        @staticmethod
        def test_static(): ...
        class TestInner:
            def test_deep(self): ...

    class TestChild(TestOuter):
        test_method = None

    class AnyName(ut.TestCase):
        def testCamel(self): ...
        class TestNestedInCase:
            def test_not_collected(self): ...

    class ThroughAnotherFile(bases.Case, Contract):
        def test_own(self): ...

    class OnlyRunTest(ut.TestCase):
        def runTest(self): ...

    class TestOff:
        __test__ = False
        def test_off(self): ...

    class TestStillOff(TestOff): ...

    class Forced(TestOff):
        __test__ = True

    class TestAbstract(abc.ABC):
        @abc.abstractmethod
        def make(self): ...
        def test_concrete_only(self): ...

    class TestConcrete(TestAbstract):
        def make(self): ...
"""


def ids(analysed):
    return sorted(test.id for test in analysed.result.tests)


def collected_by_pytest(root, file):
    command = [sys.executable, "-m", "pytest", "--collect-only", "-q", "-p", "no:cacheprovider", file]
    output = subprocess.run(
        command, cwd=root, capture_output=True, text=True, env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    )
    return sorted(line.partition("::")[2] for line in output.stdout.splitlines() if line.startswith(f"{file}::"))


def test_ids_are_those_of_pytest(review, tmp_path):
    listed = ids(review({"tests/test_all.py": EVERY_SHAPE, "tests/bases.py": BASES}))
    assert "ThroughAnotherFile::test_shared" in listed
    assert listed == collected_by_pytest(tmp_path, "tests/test_all.py")


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("pytest.ini", "[pytest]\npython_classes = *Spec\npython_functions = it_ should\n"),
        ("setup.cfg", "[tool:pytest]\npython_classes = *Spec\npython_functions =\n  it_\n  should\n"),
        ("pyproject.toml", '[tool.pytest.ini_options]\npython_classes = "*Spec"\npython_functions = ["it_", "should"]'),
    ],
)
def test_the_projects_own_patterns(review, name, settings):
    source = """
        def it_adds(): ...
        def test_ignored(): ...
        class CartSpec:
            def should_total(self): ...
    """
    assert ids(review({"test_cart.py": source, name: settings})) == ["CartSpec::should_total", "it_adds"]


def test_a_class_that_nothing_inherits_from_is_listed_for_plugins(review):
    source = """
        class Alone:
            def test_a(self): ...
        class Shared:
            def test_b(self): ...
        class Remote:
            def test_c(self): ...
        class TestUser(Shared): ...
    """
    files = {"test_a.py": source, "test_b.py": "import test_a\nclass TestOther(test_a.Remote): ..."}
    assert ids(review(files)) == ["Alone::test_a", "TestUser::test_b"]


@pytest.mark.parametrize(
    ("files", "name", "expected"),
    [
        ({}, "test_a.py", True),
        ({}, "a_test.py", True),
        ({}, "tests.py", False),
        ({"manage.py": ""}, "shop/tests.py", True),
        ({"pyproject.toml": 'dependencies = ["Django>=5"]'}, "shop/tests.py", True),
        ({"pytest.ini": "[pytest]\npython_files = check_*.py"}, "check_a.py", True),
        ({"pytest.ini": "[pytest]\npython_files = check_*.py"}, "test_a.py", False),
    ],
)
def test_which_files_hold_tests(tmp_path, files, name, expected):
    write_files(tmp_path, files)
    assert language_for(name).is_test_file(str(tmp_path / name), Project(str(tmp_path))) is expected


def test_an_inherited_finding_points_to_its_home(review, tmp_path):
    source = "from bases import Contract\n\nclass TestCart(Contract): ..."
    (test,) = review({"tests/test_cart.py": source, "tests/bases.py": BASES}).result.tests
    (finding,) = test.findings
    assert (test.verdict, finding.span.line) == ("vacuous", 3)
    assert (finding.related[0].place.path, finding.related[0].place.span.line) == (str(tmp_path / "tests/bases.py"), 8)


def test_an_imported_base_class_with_a_run_test_method_is_no_test(review):
    bases = "import unittest\nclass BaseTestCase(unittest.TestCase):\n    def runTest(self): ..."
    assert ids(
        review({"tests/test_a.py": "from bases import BaseTestCase\ndef test_a(): ...", "tests/bases.py": bases})
    ) == ["test_a"]


def test_a_syntax_error_names_its_line_and_the_interpreter(review):
    result = review({"test_a.py": "def test_a():\n    assert (\n"}).result
    assert not result.listed
    assert "line 2" in result.problem
    assert f"Python {sys.version_info.major}.{sys.version_info.minor}" in result.problem


def test_broken_pytest_settings_are_named(review):
    result = review({"test_a.py": "def test_a(): ...", "pytest.ini": "python_files = x"}).result
    assert "pytest.ini" in result.problem


@pytest.mark.parametrize(
    ("rest", "sibling", "is_listed"),
    [
        ("", "", True),
        ("# See Shared.", "NOTE = 'class Heir(Shared): ...'", True),
        ("KINDS = [Shared]", "", False),
        ("", "import test_a\nclass TestHeir(mix(), test_a.Shared): ...", False),
        ("", "from test_a import Shared as Parent\nclass TestHeir(Parent): ...", False),
    ],
)
def test_only_code_that_uses_a_class_makes_it_a_base(review, rest, sibling, is_listed):
    analysed = review({"test_a.py": f"class Shared:\n  def test_a(self): assert f()\n{rest}", "test_b.py": sibling})
    assert [test.id for test in analysed.result.tests] == (["Shared::test_a"] if is_listed else [])
