"""The editor says nothing about a test that is still being typed, and says it afterwards."""

from pathlib import Path

import pytest

from support.editor_project import ANALYSED, CART, CART_TEXT, STOCK, asked_about, marked, marks
from support.tools import require_tool
from support.typed_tests import FILES

CLOSERS = {"(": ")", "[": "]", "{": "}", '"': '"'}


@pytest.fixture
def editor(start):
    return start("--no-model", script=Path(__file__).with_name("pausing_server.py"))


def opened(editor, name, text):
    if name == STOCK:
        require_tool("go")
    editor.open(name, text)
    return editor.diagnostics(name)


def pause(editor):
    editor.request("test/pause", all=True)


def keystrokes(before, typed, after="", closes_brackets=False):
    """The text after each key."""
    closers = ""
    for key in typed:
        if closers.startswith(key):
            closers = closers[1:]
        elif closes_brackets:
            closers = CLOSERS.get(key, "") + closers
        before += key
        yield before + closers + after


def type_in(editor, name, typed, **how):
    """Gives the marks after each key. Auto-save is on."""
    for number, text in enumerate(keystrokes(editor.text(name), typed, **how)):
        editor.change(name, text)
        yield text, marks(editor.diagnostics(name))
        if number % 7 == 0:
            editor.save(name, automatic=True)


@pytest.mark.parametrize("closes_brackets", [False, True], ids=["plain", "brackets closed"])
@pytest.mark.parametrize("name", FILES)
def test_typing_a_sound_test_publishes_nothing(editor, name, closes_brackets):
    head, sound, _ = FILES[name]
    opened(editor, name, head)
    for text, found in type_in(editor, name, sound, closes_brackets=closes_brackets):
        assert found == [], text
    editor.save(name)
    assert "Being edited" not in str(editor.lenses(name))
    assert not any(one["diagnostics"] for one in editor.sent("textDocument/publishDiagnostics"))


@pytest.mark.parametrize("then", ["save", "pause", "edit above", "start the next test"])
@pytest.mark.parametrize("name", FILES)
def test_a_test_left_without_a_check_is_flagged_afterwards(editor, name, then):
    head, sound, unchecked = FILES[name]
    opened(editor, name, head)
    line = head.count("\n") + 1
    assert not any(found for _, found in type_in(editor, name, unchecked + "\n", closes_brackets=True))
    assert editor.lenses(name)[0]["command"]["title"] == "Being edited"
    assert "pause for ten seconds" in editor.hover(name, line)
    assert "1 being edited" in editor.status(name, findings=0)["summary"]

    if then == "save":
        editor.save(name)
    elif then == "pause":
        pause(editor)
    elif then == "edit above":
        editor.replace(name, "import ", "import  ")
    else:
        editor.change(name, editor.text(name) + sound[1:8])
    editor.diagnostics(name, marked(("no-check", line)))
    assert editor.lenses(name)[0]["command"]["title"].startswith("Cannot fail")


def test_a_flaw_that_more_typing_would_not_cure_comes_at_once_and_others_stay(editor):
    opened(editor, CART, CART_TEXT)
    *half_written, (_, last) = type_in(editor, CART, '\ndef test_new():\n    assert (total([]), "why")')
    assert all(found == ANALYSED for _, found in half_written)
    assert last == [*ANALYSED, ("always-true", 27)]


def test_a_half_written_helper_flags_none_of_its_callers(editor):
    head, callers = "def check(got):\n    ", "\n\ndef test_a():\n    check(f())\n"
    opened(editor, CART, f"{head}assert got{callers}")
    for text in keystrokes(head, "got == 1", callers):
        editor.change(CART, text)
        assert editor.diagnostics(CART) == []
    pause(editor)
    editor.diagnostics(CART, marked(("dropped-result", 4)))


@pytest.mark.parametrize("then", ["save", "pause"])
@pytest.mark.parametrize(
    ("name", "broken"), [(CART, "total([)"), (STOCK, "Count(nil)) +"), ("cart.test.js", "total([) +;")]
)
def test_a_passing_syntax_error_changes_nothing_until_it_is_reported_on_its_line(editor, name, broken, then):
    head, sound, unchecked = FILES[name]
    before = opened(editor, name, head + unchecked + sound)
    lenses, status = editor.lenses(name), editor.status(name)
    lines = editor.text(name).split("\n")
    line = (head + unchecked).count("\n") + 3
    lines[line] = lines[line].replace(lines[line].strip(), broken)
    editor.change(name, "\n".join(lines))
    editor.save(name, automatic=True)
    assert editor.diagnostics(name) == before != []
    assert editor.lenses(name) == lenses
    assert editor.status(name) | {"version": 0} == status | {"version": 0}

    editor.save(name) if then == "save" else pause(editor)
    editor.diagnostics(name, marked(*marks(before), ("not-listed", line)))
    assert f"line {line + 1}" in editor.status(name, state="unlisted")["problem"]


def test_settings_that_change_during_a_syntax_error_hold_once_it_is_mended(editor):
    opened(editor, CART, CART_TEXT)
    editor.configure(ignore=["always-true"])
    editor.diagnostics(CART, marked(*ANALYSED[1:]))
    editor.replace(CART, "== 3", "== (3")
    editor.configure(ignore=["no-check"])
    editor.diagnostics(CART, marked(ANALYSED[1]))
    editor.replace(CART, "== (3", "== 3 + 0")
    editor.diagnostics(CART, marked(*ANALYSED[:2]))


def test_the_model_reads_an_auto_saved_test_only_after_the_pause(start, model_server):
    editor = start(script=Path(__file__).with_name("pausing_server.py"))
    head, other = "from cart import total\n\ndef test_new():\n    assert total([1])", "test_other.py"
    opened(editor, CART, head[:-1])
    editor.change(CART, head)
    editor.save(CART, automatic=True)
    # This save comes later, so a request for the first one would have been sent by the time that it is answered.
    opened(editor, other, "def test_other():\n    assert f()\n")
    editor.save(other)
    editor.status(other, state="ready", unread=0)
    assert [asked_about(call) for call in model_server.calls] == [["test_other"]]

    editor.change(CART, f"{head} == 1\n")
    editor.save(CART, automatic=True)
    pause(editor)
    editor.status(CART, state="ready", unread=0)
    assert [asked_about(call) for call in model_server.calls] == [["test_other"], ["test_new"]]
    assert "== 1" in model_server.calls[-1].prompt
