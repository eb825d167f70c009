import pytest

from support.go import analysed, write_module

HEAD = 'package shop\n\nimport ("errors"; "fmt"; "os"; "testing")\n\n'
LASTING = "var _, _, _ = fmt.Sprint, errors.New, os.Args\n"


def repaired(root, statement, imports=LASTING):
    text = f"{HEAD}{imports}func TestTotal(tt *testing.T) {{\n\t{statement}\n}}\n"
    result = analysed(write_module(root, {"shop_test.go": text}), "shop_test.go")
    [finding] = result.result.all_findings()
    return result.source.edited(finding.fix.edits).text.partition("{\n\t")[2].removesuffix("\n}\n")


def on_mismatch(statement):
    return f"if got := Total(); got != 3 {{\n\t\t{statement}\n\t}}"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('tt.Logf("got %d", got)', 'tt.Errorf("got %d", got)'),
        ('fmt.Println("got", got)', 'tt.Error("got", got)'),
        ('fmt.Fprintf(os.Stderr, "got %d", got)', 'tt.Errorf("got %d", got)'),
        ('fmt.Errorf("got %d", got)', 'tt.Errorf("got %d", got)'),
        ('_ = errors.New("wrong")', 'tt.Error("wrong")'),
        ('fmt.Errorf("got %w", got)', 'tt.Error(fmt.Errorf("got %w", got))'),
    ],
)
def test_a_report_becomes_a_failure(tmp_path, before, after):
    assert repaired(tmp_path, on_mismatch(before)) == on_mismatch(after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('fmt.Println("got", got)', 'fmt.Println("got", got)\n\t\ttt.Fail()'),
        ('fmt.Errorf("got %d", got)', 'tt.Error(fmt.Errorf("got %d", got))'),
    ],
)
def test_the_last_use_of_an_import_stays(tmp_path, before, after):
    assert repaired(tmp_path, on_mismatch(before), imports="") == on_mismatch(after)


def test_a_dropped_answer_is_checked(tmp_path):
    assert repaired(tmp_path, "errors.Is(Pay(), os.ErrClosed)") == (
        'if !errors.Is(Pay(), os.ErrClosed) {\n\t\ttt.Error("errors.Is returned false")\n\t}'
    )
