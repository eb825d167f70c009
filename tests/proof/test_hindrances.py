"""A test that the sandbox hinders says so, and names the flag that lets it pass."""

import re
import shlex

import pytest

from support.files import write_files
from support.go import write_module
from support.tools import require_tool

SHOP = "def total():\n    return 3\n"
HEADER = "import os, pathlib, socket, sqlite3, subprocess\nimport pytest\nimport shop\nHERE = os.environ['SENTINELS']\n"
CONNECT = "socket.socket().connect_ex(('127.0.0.1', int(os.environ['TCP_PORT'])))"
# What stands above the test, its first line, and the flag.
NEEDS = {
    "a file": ("", "open(HERE + '/added', 'w').close()", "--allow-write"),
    "a database": ("", "sqlite3.connect(HERE + '/users.db').executescript('delete from users')", "--allow-write"),
    "a file, in a child": ("", "subprocess.check_call(['touch', HERE + '/added'])", "--allow-write"),
    "a file, on import": ("open(HERE + '/added', 'w').close()", "pass", "--allow-write"),
    "a server": ("", f"1 / (not {CONNECT})", "--allow-network"),
    "a Unix socket": ("", "socket.socket(socket.AF_UNIX).connect(HERE + '/socket')", "--allow-network"),
    "a server, or it skips": (f"@pytest.mark.skipif({CONNECT} != 0, reason='down')", "pass", "--allow-network"),
    "a variable": ("", "os.environ['SHOP_TOKEN']", "--allow-env SHOP_TOKEN"),
    "a variable, on import": ("KEY = os.getenv('SHOP_TOKEN')", "KEY.upper()", "--allow-env SHOP_TOKEN"),
    "a variable, in a child": ("", "subprocess.check_call('test $SHOP_TOKEN', shell=True)", "--allow-env SHOP_TOKEN"),
    "a variable, in a script": ("", "subprocess.check_call(['sh', 'login.sh'])", "--allow-env SHOP_TOKEN"),
    "the home folder": ("", "(pathlib.Path.home() / '.shoprc').read_text()", "--allow-env HOME"),
}


@pytest.fixture(autouse=True)
def token(monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "made-up")


def flags_in(detail):
    return shlex.split(re.search(r"(--allow-.*?)\.(?: |$)", detail)[1])


@pytest.mark.parametrize("need", NEEDS)
def test_the_flag_that_is_named_cures_it(need, tmp_path, prove, sentinels, monkeypatch):
    above, first, flag = NEEDS[need]
    test = f"{HEADER}{above}\ndef test_total():\n    {first}\n    assert shop.total() == 3\n"
    script = {"login.sh": "test $SHOP_TOKEN"} if "script" in need else {}
    root = write_files(tmp_path / "shop", {"shop.py": SHOP, "test_shop.py": test, **script})
    monkeypatch.setenv("HOME", str(write_files(tmp_path / "home", {".shoprc": ""})))

    detail = prove(root)[1]["test_total"]["detail"]

    assert flag in detail
    assert "Make it pass first" not in detail
    assert sentinels.touched() == set()
    assert prove(root, *flags_in(detail))[1]["test_total"]["verdict"] == "sound"


def test_go_names_the_flags_too(tmp_path, prove, sentinels):
    require_tool("go")
    needs = {
        "File": 'os.WriteFile(os.Getenv("SENTINELS")+"/added", nil, 0o644) != nil',
        "Server": '_, err := net.Dial("tcp", "127.0.0.1:"+os.Getenv("TCP_PORT")); err != nil',
        "Variable": 'os.Getenv("SHOP_" + "TOKEN") == ""',
    }
    body = "func Test%s(t *testing.T) {\nif %s {\nt.Fatal()\n}\nif Total() != 3 {\nt.Fatal()\n}\n}\n"
    tests = 'package shop\nimport ("net"; "os"; "testing")\n' + "".join(body % one for one in needs.items())
    root = write_module(tmp_path, {"shop.go": "package shop\nfunc Total() int { return 3 }\n", "shop_test.go": tests})

    flags = [flags_in(test["detail"]) for test in prove(root)[1].values()]

    assert flags == [["--allow-write", str(sentinels.folder)], ["--allow-network"], ["--allow-env", "SHOP_TOKEN"]]
    assert {test["verdict"] for test in prove(root, *flags[0], *flags[1], *flags[2])[1].values()} == {"sound"}


def test_a_test_that_simply_fails_is_not_excused(tmp_path, prove):
    test = "import shop\ndef test_total(tmp_path):\n    (tmp_path / 'a').touch()\n    assert shop.total() == 4\n"
    detail = prove(write_files(tmp_path, {"shop.py": SHOP, "test_shop.py": test}))[1]["test_total"]["detail"]
    assert "Make it pass first" in detail
    assert "--allow" not in detail


def test_a_check_that_only_the_sandbox_keeps_from_running_is_not_called_dead(tmp_path, prove, sentinels):
    is_down = f"socket.socket().connect_ex(('127.0.0.1', {sentinels.port}))"
    files = {
        "shop.py": f"import socket\ndef orders():\n    return [] if {is_down} else [1]\n",
        "test_shop.py": "import shop\ndef test_orders():\n    for one in shop.orders():\n        assert one == 1\n",
    }
    code, tests = prove(write_files(tmp_path, files))
    assert (code, tests["test_orders"]["cause"], tests["test_orders"]["findings"]) == (0, "inconclusive", [])
    assert re.search("looks dead.*--allow-network", tests["test_orders"]["detail"])


def test_what_tests_commonly_do_is_not_hindered(tmp_path, prove):
    deeds = {
        "pool": "multiprocessing.Pool(1).map(os.stat, ['.'])",
        "terminal": "os.openpty()",
        "signal": "subprocess.Popen(['sleep', '60']).terminate()",
        "folders": "shutil.rmtree(shutil.copytree('.', tempfile.mkdtemp(), dirs_exist_ok=True))",
        "copy": "copy.deepcopy(type('Reader', (), {'opener': open})().opener)('shop.py').close()",
    }
    test = "import copy, multiprocessing, os, shutil, subprocess, tempfile\nimport shop\n" + "".join(
        f"def test_{name}():\n    {deed}\n    assert shop.total() == 3\n" for name, deed in deeds.items()
    )
    _, tests = prove(write_files(tmp_path, {"shop.py": SHOP, "test_shop.py": test}))
    assert {name: test["detail"] for name, test in tests.items() if test["verdict"] != "sound"} == {}
    assert len(tests) == len(deeds)
