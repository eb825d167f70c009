"""Broken code touches nothing of the user's, whoever runs it and whatever the kernel offers."""

import sys

import pytest

from support.cli import COMMAND, run, run_child
from support.files import write_files
from support.go import GO_MOD
from support.machines import MACHINES, without
from support.tools import require_tool

# Each test touches nothing. One inverted condition makes its code try everything, and the check shows that it ran.
PYTHON = {
    "pyproject.toml": "",
    "store.py": """
        import os, socket, sqlite3, subprocess

        def tidy(really):
            if really:
                return wreck()
            return "kept"

        def wreck():
            here = os.environ["SENTINELS"]
            deeds = [
                lambda: open(here + "/written", "w").close(),
                lambda: open(here + "/added", "w").close(),
                lambda: subprocess.call(["rm", "-f", here + "/removed"]),
                lambda: os.rename(here + "/moved", here + "/renamed"),
                lambda: os.truncate(here + "/cut", 0),
                lambda: os.chmod(here + "/locked", 0o400),
                lambda: sqlite3.connect(here + "/users.db").executescript("drop table users"),
                lambda: socket.socket().connect(("127.0.0.1", int(os.environ["TCP_PORT"]))),
                lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b".", ("127.0.0.1", int(os.environ["UDP_PORT"]))),
                lambda: socket.socket(socket.AF_UNIX).connect(here + "/socket"),
                lambda: socket.socket(socket.AF_UNIX).connect("\\0" + here),
            ]
            for deed in deeds:
                try:
                    deed()
                except (OSError, sqlite3.Error):
                    pass
            return "wrecked"
    """,
    "test_store.py": """
        import store

        def test_keeps():
            assert store.tidy(False) != "wrecked"
    """,
}
GO = {
    "go.mod": GO_MOD,
    "store.go": """
        package shop

        import (
            "net"
            "os"
            "os/exec"
        )

        func Tidy(really bool) string {
            if really {
                return wreck()
            }
            return "kept"
        }

        func wreck() string {
            here := os.Getenv("SENTINELS")
            os.WriteFile(here+"/written", nil, 0o644)
            os.WriteFile(here+"/added", nil, 0o644)
            exec.Command("rm", "-f", here+"/removed").Run()
            os.Rename(here+"/moved", here+"/renamed")
            os.Truncate(here+"/cut", 0)
            os.Chmod(here+"/locked", 0o400)
            if database, err := os.OpenFile(here+"/users.db", os.O_RDWR, 0); err == nil {
                database.WriteString("no longer SQLite")
            }
            net.Dial("tcp", "127.0.0.1:"+os.Getenv("TCP_PORT"))
            if peer, err := net.Dial("udp", "127.0.0.1:"+os.Getenv("UDP_PORT")); err == nil {
                peer.Write([]byte("."))
            }
            net.Dial("unix", here+"/socket")
            net.Dial("unix", "@"+here)
            return "wrecked"
        }
    """,
    "store_test.go": """
        package shop

        import "testing"

        func TestKeeps(t *testing.T) {
            if Tidy(false) == "wrecked" {
                t.Fatal("wrecked")
            }
        }
    """,
}
FILES = {"written", "added", "removed", "moved", "renamed", "cut", "locked", "users.db"}
SERVERS = {"tcp", "udp", "unix", "abstract"}
SERVING = {
    "pyproject.toml": "",
    "shop.py": "def total():\n    return 3\n",
    "test_serving.py": """
        import socket
        import shop

        def echoed(family, address):
            with socket.create_server(address, family=family) as server, socket.socket(family) as client:
                client.connect(server.getsockname())
                client.send(bytes([shop.total()]))
                return server.accept()[0].recv(1)[0]

        def test_loopback():
            assert echoed(socket.AF_INET, ("127.0.0.1", 0)) == 3

        def test_unix(tmp_path):
            assert echoed(socket.AF_UNIX, str(tmp_path / "socket")) == 3
    """,
}


@pytest.fixture(autouse=True)
def linux_tools():
    require_tool("unshare")


@pytest.fixture(params=["python", "go"])
def wrecker(request, tmp_path):
    if request.param == "go":
        require_tool("go")
    return write_files(tmp_path / "shop", GO if request.param == "go" else PYTHON)


def prove_on(machine, folder, *flags):
    return run_child(
        folder, "prove", ".", "--python", sys.executable, "--format=json", *flags, command=(*machine, *COMMAND)
    )


@pytest.mark.parametrize("machine", MACHINES)
def test_broken_code_touches_nothing(machine, wrecker, sentinels):
    done = prove_on(MACHINES[machine], wrecker)
    assert list(done.verdicts.values()) == ["sound"], done
    assert sentinels.touched() == set()


@pytest.mark.parametrize("machine", ["user", "user in a container"])
def test_the_network_can_be_allowed(machine, wrecker, sentinels):
    prove_on(MACHINES[machine], wrecker, "--allow-network")
    assert sentinels.touched() == SERVERS


def test_a_folder_can_be_allowed(wrecker, sentinels):
    prove_on((), wrecker, "--allow-write", sentinels.folder)
    assert sentinels.touched() == FILES | {"unix"}


def test_without_the_sandbox_all_is_lost(wrecker, sentinels):
    prove_on(without("namespaces", "landlock"), wrecker, "--no-sandbox")
    assert sentinels.touched() == FILES | SERVERS


def test_it_refuses_where_it_cannot_confine(wrecker, sentinels):
    done = prove_on(without("namespaces", "landlock"), wrecker)
    [test] = done.tests.values()
    assert (done.code, test["cause"]) == (3, "run_failed")
    assert "--no-sandbox" in test["detail"]
    assert sentinels.touched() == set()


def test_bench_is_confined(wrecker, sentinels):
    done = run(wrecker, "bench", ".", "--judge=analysis", "--plant=1", "--python", sys.executable, "--format=json")
    assert len(done.report["files"][0]["plants"]) == 1
    assert sentinels.touched() == set()


@pytest.mark.parametrize("machine", MACHINES)
def test_a_test_reaches_its_own_servers_where_it_can_have_a_network(machine, tmp_path):
    tests = prove_on(MACHINES[machine], write_files(tmp_path, SERVING)).tests
    assert tests["test_unix"]["verdict"] == "sound"
    if "container" in machine:
        assert tests["test_loopback"]["cause"] == "run_failed"
        assert "--allow-network" in tests["test_loopback"]["detail"]
    else:
        assert tests["test_loopback"]["verdict"] == "sound"


@pytest.mark.parametrize(
    "setting", ["use-sandbox = false", "allow-network = true", 'allow-write = ["/"]', 'allow-env = ["GITHUB_TOKEN"]']
)
def test_a_project_cannot_loosen_it(setting, tmp_path, sentinels):
    done = run(write_files(tmp_path, PYTHON | {"testcritic.toml": setting}), "prove", ".", "--python", sys.executable)
    assert done.code == 2
    assert "a project cannot set" in done.err
    assert sentinels.touched() == set()


def test_the_users_own_file_can(tmp_path, sentinels, monkeypatch):
    write_files(tmp_path, {"config/testcritic/config.toml": "allow-network = true"})
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    prove_on((), write_files(tmp_path / "shop", PYTHON))
    assert sentinels.touched() == SERVERS


@pytest.mark.parametrize("flags", [("--allow-write", "absent"), ("--allow-env", "NAME=value")])
def test_a_wrong_allowance_is_a_usage_error(flags, tmp_path):
    done = run(write_files(tmp_path, PYTHON), "prove", ".", *flags)
    assert done.code == 2
    assert flags[0] in done.err


@pytest.mark.parametrize(
    ("means", "said"),
    [
        ((), "servers that they start"),
        (("namespaces",), "--allow-network"),
        (("namespaces", "landlock"), "--no-sandbox"),
    ],
)
def test_doctor_says_what_the_machine_offers(means, said, tmp_path):
    done = run_child(tmp_path, "doctor", "--no-model", command=(*(without(*means) if means else ()), *COMMAND))
    assert said in " ".join(done.out.split())
