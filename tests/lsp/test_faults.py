"""Each way in which a model can fail, as the editor shows it."""

from support.editor_project import ANALYSED, CART, marked, marks
from support.model_server import CAUSES, FAULTS, all_sound


def test_each_fault_shows_its_cause_and_none_is_cached(start, model_server, monkeypatch, subtests):
    assert CAUSES.keys() == FAULTS.keys()
    monkeypatch.setenv("TESTCRITIC_TIMEOUT", "1")
    monkeypatch.setenv("TESTCRITIC_RETRIES", "0")
    # Only this provider's wire can mark a refusal.
    editor = start(*model_server.flags("openai-compatible"))
    for number, (fault, cause) in enumerate(CAUSES.items()):
        with subtests.test(fault):
            name = f"test_{number}.py"
            editor.open(name, f"def test_a():\n    assert f({number})\n\n\ndef test_b():\n    assert g({number})\n")
            model_server.behaviour = FAULTS[fault]
            message = editor.ask("critiqueFile", editor.uri(name))
            status = editor.status(name, state="modelFailed" if cause else "ready")
            assert status["cause"] == cause
            assert ("incomplete for" in message) == ("Not judged" in editor.hover(name, 4)) == bool(cause)

            model_server.behaviour, calls = all_sound, len(model_server.calls)
            assert "2 of 2 tests judged" in editor.ask("critiqueFile", editor.uri(name))
            assert (len(model_server.calls) > calls) == bool(cause)


def test_with_the_model_down_the_findings_stay_and_the_cure_is_said_once(start, model_server, monkeypatch):
    monkeypatch.setenv("TESTCRITIC_RETRIES", "0")
    model_server.go_down()
    editor = start(status_bar=False)
    editor.open(CART)
    editor.save(CART)
    notice = editor.diagnostics(CART, marked(("not-judged", 3), *ANALYSED))[-1]
    assert "2 tests" in notice["message"]
    assert "ollama serve" in notice["message"]
    assert "`useModel`" in notice["message"]
    editor.wait(lambda: editor.messages)

    editor.open("test_more.py", "def test_more():\n    assert f()\n")
    editor.save("test_more.py")
    assert marks(editor.diagnostics("test_more.py", bool)) == [("not-judged", 0)]
    assert "the model is unavailable" in editor.hover("test_more.py", 0)
    [message] = editor.messages
    assert "ollama serve" in message

    editor.configure(useModel=False)
    editor.diagnostics(CART, marked(*ANALYSED))
