import pytest

from support.go import analysed, write_module

HEAD = 'package shop\n\nimport ("errors"; "fmt"; "os"; "testing")\n\n'
LASTING = "var _, _, _ = fmt.Sprint, errors.New, os.Args\n"


def fix_for(root, statement, imports=LASTING):
    text = f"{HEAD}{imports}func TestTotal(tt *testing.T) {{\n\t{statement}\n}}\n"
    result = analysed(write_module(root, {"shop_test.go": text}), "shop_test.go")
    [finding] = result.result.all_findings()
    return result.source, finding.fix


def repaired(root, statement, imports=LASTING):
    source, fix = fix_for(root, statement, imports)
    return source.edited(fix.edits).text.partition("{\n\t")[2].removesuffix("\n}\n")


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


@pytest.mark.parametrize(
    ("statement", "safe"),
    [
        (on_mismatch('fmt.Errorf("see https://example.org: %d", got)'), True),
        (on_mismatch("tt.Failed()"), True),
        ('tt.Run("a", func(t *testing.T) { if Total() != 3 { errors.New("wrong") } })', True),
        ('go func() { if Pay() != nil { errors.New("stopped") } }()', False),
        (on_mismatch('fmt.Errorf("got %d, which is fine", got)'), False),
        (on_mismatch('_ = errors.New("wrong")'), False),
        (on_mismatch('tt.Logf("expected 3, got %d", got)'), False),
        ("errors.Is(Pay(), os.ErrClosed)", False),
    ],
)
def test_only_a_statement_with_no_other_reading_is_safe_to_fix(tmp_path, statement, safe):
    assert fix_for(tmp_path, statement)[1].safe is safe


@pytest.mark.parametrize(
    "statement",
    [
        on_mismatch('tt.Logf("got expected total %d", got)'),
        on_mismatch('tt.Logf("got %d, want 3 (may differ)", got)'),
        on_mismatch('tt.Logf("total is %d", got)'),
        "// Another total is fine.\n\t" + on_mismatch('tt.Logf("got %d", got)'),
        on_mismatch('fmt.Errorf( // why\n"got %d", got)'),
        on_mismatch('fmt.Fprintf(os.Stderr /* why */, "got %d", got)'),
        'fmt.Errorf("got %d", Total())',
    ],
)
def test_no_edit_fails_a_tolerated_outcome_or_drops_a_comment(tmp_path, statement):
    assert fix_for(tmp_path, statement)[1] is None
