import subprocess

import pytest

from support.go import analysed, judge, write_module
from testcritic.ir.frontend import Project
from testcritic.languages import language_for

NAMES = """
    package shop

    import (
        "os"
        check "testing"
    )

    func Test(t *check.T) {}
    func Test_underscore(t *check.T) {}
    func Test1(*check.T) {}
    func TestÄrger(t *check.T) {}
    func Testify(t *check.T) {}
    func Testärger(t *check.T) {}
    func TestMain(m *check.M) { os.Exit(m.Run()) }
    func BenchmarkTotal(b *check.B) {}
    func FuzzTotal(f *check.F) {}

    type cart struct{}

    func (cart) TestConnection(t *check.T) error { return nil }
    func (cart) TestOutsideSuite() {}
"""


def listed(root, name):
    return [test.id for test in analysed(root, name).result.tests]


def test_agrees_with_go_test(tmp_path, go):
    write_module(tmp_path, {"shop_test.go": NAMES})
    run = subprocess.run([go, "test", "-vet=off", "-list", "^Test"], cwd=tmp_path, capture_output=True, check=True)
    expected = [line for line in run.stdout.decode().splitlines() if line.startswith("Test")]
    assert listed(tmp_path, "shop_test.go") == expected == ["Test", "Test_underscore", "Test1", "TestÄrger"]


def test_lists_suite_methods_through_bases_in_other_files_and_modules(tmp_path):
    base = """
        package shop

        import "github.com/stretchr/testify/suite"

        type base struct{ suite.Suite }

        var suites = []any{new(carts), new(orders[int])}
    """
    tests = """
        package shop

        import "example.org/fixtures"

        type carts struct{ *base }
        type orders[T any] struct{ fixtures.DatabaseSuite }

        func (s *carts) SetupTest() {}
        func (s *carts) TestEmpty() { s.Zero(Total()) }
        func (s *carts) TestHelper(count int) {}
        func (s *carts) TestOfSize(count int) { s.Equal(count, Total()) }
        func (s *orders[T]) TestPaid() { s.Require().True(Paid()) }
        func (s *orders[T]) TestShipped() { s.LooksRight(Shipped()) }
    """
    write_module(tmp_path, {"base_test.go": base, "shop_test.go": tests})
    assert judge(tmp_path, "shop_test.go") == {
        "carts.TestEmpty": "sound",
        "carts.TestOfSize": "sound",
        "orders.TestPaid": "sound",
        "orders.TestShipped": "opaque",
    }


def test_a_syntax_error_is_named_by_its_true_line(tmp_path):
    write_module(
        tmp_path, {"shop_test.go": "package shop\n//line made.y:90\nfunc TestTotal(t *testing.T) {\n\tif {\n}\n"}
    )
    result = analysed(tmp_path, "shop_test.go").result
    assert (result.listed, result.tests) == (False, ())
    assert "Syntax error on line 4" in result.problem


def test_an_empty_file_is_a_syntax_error(tmp_path):
    write_module(tmp_path, {"shop_test.go": ""})
    assert "Syntax error on line 1" in analysed(tmp_path, "shop_test.go").result.problem


@pytest.mark.parametrize(
    ("path", "expected"),
    [("a_test.go", True), ("b/a_test.go", True), ("a.go", False), ("_a_test.go", False), ("_old/a_test.go", False)],
)
def test_finds_the_files_that_go_does(tmp_path, path, expected):
    assert language_for(path).is_test_file(str(tmp_path / path), Project(str(tmp_path))) is expected
