"""What a name resolves to decides, and not how it is spelt."""

import pytest

from support.go import analysed, judge, write_module

SHOP = "package shop\nfunc Total() int { return 1 }\n"
HEAD = 'package shop\nimport ("fmt"; "testing")\n'


def outcome(root, helpers, body):
    tests = f"{HEAD}{helpers}\nfunc TestTotal(t *testing.T) {{\n{body}\n}}\n"
    return judge(write_module(root, {"shop.go": SHOP, "shop_test.go": tests}), "shop_test.go")["TestTotal"]


@pytest.mark.parametrize("name", ["reporter", "failureLog"])
def test_an_interface_that_can_fail_the_test_is_one_by_any_name(tmp_path, name):
    helpers = f"""
type {name} interface{{ Errorf(string, ...any) }}
func same(to {name}, got, want int) {{ if got != want {{ to.Errorf("got %d", got) }} }}
"""
    assert outcome(tmp_path, helpers, "same(t, Total(), 1)") == "sound"


@pytest.mark.parametrize("name", ["attempt", "withAllocator"])
@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        ("work()", "dropped-error"),
        ('defer func() { if recover() == nil { t.Error("no panic") } }(); work()', "sound"),
        ('if testing.AllocsPerRun(1, work) > 2 { t.Error("too many") }', "sound"),
    ],
)
def test_results_may_be_dropped_where_a_helper_recovers_or_measures(tmp_path, name, runs, expected):
    helpers = f"func {name}(t *testing.T, work func()) {{ {runs} }}"
    body = f'if Total() != 1 {{ t.Fail() }}\n{name}(t, func() {{ fmt.Errorf("got %d", Total()) }})'
    assert outcome(tmp_path, helpers, body) == expected


def test_a_variable_may_hide_a_built_in_function(tmp_path):
    helpers = "func same(t *testing.T, got, want int) { if got != want { t.Fail() } }"
    assert outcome(tmp_path, helpers, "new := func() *testing.T { return t }\nsame(new(), Total(), 1)") == "sound"


@pytest.mark.parametrize(
    ("mention", "rules"), [("// As s.TestAdds shows.", ["unrun-suite"]), ("var adds = s.TestAdds", [])]
)
def test_a_comment_does_not_call_a_test_method(tmp_path, mention, rules):
    tests = f"{HEAD}type s struct{{}}\nfunc (s) TestAdds(t *testing.T) {{ t.Fail() }}\n{mention}\n"
    result = analysed(write_module(tmp_path, {"shop_test.go": tests}), "shop_test.go").result
    assert (result.listed, [finding.rule for finding in result.all_findings()]) == (True, rules)
