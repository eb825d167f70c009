"""Proving a test, from the code action and the lens."""

import sys
from threading import Event

import psutil

from support.editor_project import ANALYSED, CART, DOUBTED, doubting, marked
from support.files import write_files
from support.model_server import delayed

PROVE = "Prove this test (runs it, with its code broken)"
CALLING = "from urllib.request import urlopen\n\n\ndef test_waits():\n    assert urlopen({url!r}, b'{{}}')\n"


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


def test_a_proof_goes_when_a_file_that_it_read_changes_on_disk(start, project):
    write_files(
        project, {"fee.txt": "0", "cart.py": "def total(prices):\n    return sum(prices, int(open('fee.txt').read()))"}
    )
    editor = start(options={"python": sys.executable})
    editor.open(CART)
    editor.save(CART)
    editor.diagnostics(CART, marked(*ANALYSED, DOUBTED))
    editor.ask("proveTest", editor.uri(CART), 22)
    editor.diagnostics(CART, marked(*ANALYSED))
    assert "**/*" in [one["registrations"][0]["id"] for one in editor.sent("client/registerCapability")]

    write_files(project, {"fee.txt": "1"})
    editor.notify("workspace/didChangeWatchedFiles", changes=[{"uri": editor.uri("fee.txt"), "type": 2}])

    editor.diagnostics(CART, marked(*ANALYSED, DOUBTED))
    assert "execution" not in editor.hover(CART, 22)


def test_a_proof_that_an_edit_overtakes_is_not_shown(start, model_server, monkeypatch):
    monkeypatch.setenv("TESTCRITIC_ALLOW_NETWORK", "true")
    editor = start("--no-model", options={"python": sys.executable})
    has_saved = Event()
    model_server.behaviour = lambda call: has_saved.wait(60) and doubting()(call)
    editor.open(CART, CALLING.format(url=f"{model_server.url}/api/chat"))
    editor.run(editor.actions(CART, 4)[PROVE])
    model_server.wait_for_calls(1)
    editor.open("cart.py")
    editor.save("cart.py")
    editor.hover(CART, 4)
    has_saved.set()
    editor.wait(lambda: any("changed during the proof" in message for message in editor.messages))


def test_the_editors_settings_cannot_loosen_the_sandbox(start, model_server):
    loosening = {"allowNetwork": True, "allow_network": True, "useSandbox": False, "noSandbox": True}
    editor = start("--no-model", options={"python": sys.executable, **loosening})
    editor.configure(**loosening)
    editor.open(CART, CALLING.format(url=f"{model_server.url}/api/chat"))
    assert "`allow-network = true` in your" in editor.ask("proveTest", editor.uri(CART), 4)
    assert not model_server.calls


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
    editor.open(CART, CALLING.format(url=f"{model_server.url}/api/chat"))
    editor.run(editor.actions(CART, 4)[PROVE])
    model_server.wait_for_calls(1)
    children = psutil.Process(editor.process.pid).children(recursive=True)
    assert children
    editor.process.stdin.close()
    assert editor.process.wait(30) == 0
    _, alive = psutil.wait_procs(children, timeout=10)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
