"""Proving a test, from the code action and the lens."""

import sys

import psutil

from support.editor_project import ANALYSED, CART, DOUBTED, marked
from support.model_server import delayed

PROVE = "Prove this test (runs it, with its code broken)"


def test_a_proof_clears_the_flag_until_the_code_changes(start):
    editor = start(options={"python": sys.executable})
    editor.open(CART)
    editor.save(CART)
    editor.diagnostics(CART, marked(*ANALYSED, DOUBTED))
    [lens] = [one["command"] for one in editor.lenses(CART)[-2:] if one["command"]["title"] == "Prove"]
    assert lens["arguments"] == editor.actions(CART, 23)[PROVE]["arguments"]
    assert "Sound, proven by execution" in editor.ask("proveTest", *lens["arguments"])
    editor.diagnostics(CART, marked(*ANALYSED))
    assert "total()" in editor.hover(CART, 22)

    editor.open("cart.py")
    editor.replace("cart.py", "sum(prices)", "sum(prices) + 0")
    editor.save("cart.py")
    editor.diagnostics(CART, marked(*ANALYSED, DOUBTED))
    assert "execution" not in editor.hover(CART, 22)


def test_an_untrusted_workspace_runs_nothing(start):
    editor = start("--no-model", options={"trusted": False})
    editor.open(CART)
    assert PROVE not in editor.actions(CART, 4)
    assert "Prove" not in [lens["command"]["title"] for lens in editor.lenses(CART)]
    assert "trusted workspace" in editor.ask("proveTest", editor.uri(CART), 4)
    editor.notify("testcritic/setSession", trusted=True)
    assert PROVE in editor.actions(CART, 4)


def test_an_editor_that_dies_during_a_proof_leaves_no_process(start, model_server, monkeypatch):
    monkeypatch.setenv("TESTCRITIC_ALLOW_NETWORK", "true")
    editor = start("--no-model", options={"python": sys.executable})
    # The test tells us that it is running by calling our server, which keeps it waiting.
    model_server.behaviour = delayed(600)
    url = f"{model_server.url}/api/chat"
    text = f"from urllib.request import urlopen\n\n\ndef test_waits():\n    assert urlopen({url!r}, b'{{}}')\n"
    editor.open(CART, text)
    editor.run(editor.actions(CART, 4)[PROVE])
    model_server.wait_for_calls(1)
    children = psutil.Process(editor.process.pid).children(recursive=True)
    assert children
    editor.process.stdin.close()
    assert editor.process.wait(30) == 0
    _, alive = psutil.wait_procs(children, timeout=10)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
