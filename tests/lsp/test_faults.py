"""Each way in which a model can fail, as the editor shows it."""

import pytest

from support.editor_project import ANALYSED, CART, doubting, many_tests, marked, marks
from support.model_server import CAUSES, FAULTS, all_sound

LABELS = {
    "slow": "model timed out",
    "401": "key refused",
    "404": "model not found",
    "429": "rate limit reached",
    "500": "model's server failed",
    "overlong": "too large for the model",
    "prose": "model's answer could not be read",
}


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
            assert fault not in LABELS or status["label"] == LABELS[fault]
            assert ("incomplete for" in message) == ("not judged further" in editor.hover(name, 4)) == bool(cause)

            model_server.behaviour, calls = all_sound, len(model_server.calls)
            assert "2 of 2 tests judged" in editor.ask("critiqueFile", editor.uri(name))
            assert (len(model_server.calls) > calls) == bool(cause)


@pytest.mark.parametrize(("provider", "takes_key"), [("openai-compatible", True), ("ollama", False)])
def test_a_stored_key_is_offered_only_for_a_server_that_would_get_it(start, model_server, provider, takes_key):
    model_server.behaviour = FAULTS["401"]
    editor = start(*model_server.flags(provider))
    editor.open(CART)
    editor.ask("critiqueFile", editor.uri(CART))
    assert editor.status(CART, state="modelFailed")["takesKey"] is takes_key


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


def test_a_missing_default_model_comes_with_its_needs_and_the_choices(start, model_server):
    model_server.models = []
    editor = start("--model=qwen3.6:35b-a3b")
    editor.open(CART)
    message = editor.ask("critiqueFile", editor.uri(CART))
    for words in ("This machine has", "`baseUrl`", "`provider`", "`useModel`"):
        assert words in message
    assert "Analysis found no flaw in 2 of those not judged." in message
    assert editor.verdicts(CART)["test_sound"].startswith("No flaw found by analysis; not judged further")
    steps = editor.status(CART, label="model not pulled")["firstSteps"]
    assert {choice["id"] for choice in steps["choices"]} == {"pull", "shared", "hosted", "none"}
    assert steps["needs"] in message


def test_once_the_model_is_back_a_save_reads_what_it_failed_on_and_no_file_says_offline(start, model_server):
    model_server.models = []
    editor = start()
    for name, count in ((CART, 60), ("test_other.py", 1)):
        editor.open(name, many_tests(count))
        editor.ask("critiqueFile", editor.uri(name))
        editor.status(name, state="modelFailed", unjudged=count)
    model_server.models = ["scripted"]
    editor.save(CART)
    editor.status(CART, state="ready", unjudged=0, unread=0)
    editor.status("test_other.py", state="ready", unjudged=0)


def test_a_model_that_flags_most_tests_is_doubted_once(start, model_server):
    model_server.behaviour = doubting()
    editor = start()
    for name in (CART, "test_other.py"):
        editor.open(name, many_tests(8).replace("test_", f"test_doubted_{len(name)}_"))
        editor.save(name)
        editor.status(name, state="ready", unread=0)
    [message] = editor.messages
    assert "flagged 8 of the 8 tests" in message
    assert "testcritic bench" in message


def test_a_real_ollama_reads_a_saved_test_and_a_model_that_it_lacks_is_not_called_offline(start, real_ollama):
    editor = start(*real_ollama.flags())
    editor.open(CART, many_tests(1))
    editor.save(CART)
    editor.status(CART, state="working")
    editor.wait(lambda: editor.latest("testcritic/status", CART)["state"] != "working", timeout=300)
    status = editor.status(CART, unread=0)
    # The model is too small to answer well, but it must have been heard.
    assert status["cause"] in (None, "unreadable_answer", "incomplete_answer"), status

    editor.configure(model="absent")
    assert "ollama pull absent" in editor.ask("critiqueFile", editor.uri(CART))
    editor.status(CART, label="model not pulled")
