"""Source under `use-model = false`, excluded or ignored by git reaches no prompt."""

import pytest
from platformdirs import user_cache_dir

from support.cli import commit_all, git, run
from support.files import write_files
from support.scripted_critic import flags_everything
from support.tools import require_tool

SECRET = "SENTINEL"
OFF = {"private/testcritic.toml": "use-model = false"}
OPEN_TEST = "from shop import total\ndef test_open():\n    assert total() == 3\n"
CODE = {
    "private/core.py": f"def price():\n    return '{SECRET}'\n",
    "test_a.py": "from private.core import price\ndef test_a():\n    assert price() == 1\n",
}
REACHES = {
    "code under test": CODE,
    "helper": {
        "private/helpers.py": f"def verify(x):\n    assert x == '{SECRET}'\n",
        "test_a.py": "from private.helpers import verify\nfrom shop import total\ndef test_a():\n    verify(total())\n",
    },
    "fixture": {
        "private/fixtures.py": f"import pytest\n@pytest.fixture\ndef key():\n    return '{SECRET}'\n",
        "test_a.py": "from private.fixtures import key\ndef test_a(key):\n    assert key.isupper()\n",
    },
    "set-up of a base class": {
        "private/base.py": f"class Base:\n    def setup_method(self):\n        self.key = '{SECRET}'\n",
        "test_a.py": "from private.base import Base\nclass TestA(Base):\n"
        "    def test_a(self):\n        assert self.key.isupper()\n",
    },
    "re-export": {
        **CODE,
        "api.py": "from private.core import *\n",
        "test_a.py": "import api\ndef test_a():\n    assert api.price() == 1\n",
    },
    "typescript re-export": {
        "private/core.ts": f"export function price() {{ return '{SECRET}'; }}\n",
        "index.ts": "export * from './private/core';\n",
        "a.test.ts": "import * as api from './index';\ntest('a', () => { expect(api.price()).toBe(1); });\n",
    },
    "inherited test": {
        "private/base.py": f"class Base:\n    def test_{SECRET}(self):\n        assert self.make() == '{SECRET}'\n",
        "test_a.py": "from private.base import Base\nclass TestA(Base):\n    pass\n",
    },
    "typescript": {
        "private/core.ts": f"export function price() {{ return '{SECRET}'; }}\n",
        "a.test.ts": "import { price } from './private/core';\ntest('a', () => { expect(price()).toBe(1); });\n",
    },
    "go": {
        "go.mod": "module shop\n\ngo 1.21\n",
        "private/core.go": f'package private\n\nfunc Price() string {{ return "{SECRET}" }}\n',
        "a_test.go": 'package shop\n\nimport (\n"shop/private"\n"testing"\n)\n\n'
        'func TestA(t *testing.T) {\nif private.Price() != "1" {\nt.Error("price")\n}\n}\n',
    },
}
# Relative to the project, which lies beside the user's folders.
RULES = {
    "use-model": OFF,
    "use-model in pyproject": {"private/pyproject.toml": "[tool.testcritic]\nuse-model = false"},
    "broken settings": {"private/testcritic.toml": "use-model = flase"},
    "exclude": {"testcritic.toml": 'exclude = ["private"]'},
    "nested exclude": {"private/testcritic.toml": 'exclude = ["core.py"]'},
    "exclude taken back below": {
        "testcritic.toml": 'exclude = ["core.py"]',
        "private/testcritic.toml": 'exclude = ["!*"]',
    },
    "the user's exclude": {
        "../config/testcritic/config.toml": 'exclude = ["private"]',
        "testcritic.toml": "exclude = []",
    },
    "gitignore": {".gitignore": "\ufeff/private/\r\n"},
    "nested gitignore": {"private/.gitignore": "core.*"},
    "ignored repository": {".gitignore": "private", "private/.git/HEAD": ""},
    "info/exclude": {".git/info/exclude": "core.py"},
    "default global excludes": {"../config/git/ignore": "core.py"},
    "core.excludesFile": {"../.gitconfig": "[core]\nexcludesFile = ~/mine", "../mine": "core.py"},
    "core.ignoreCase": {"../.gitconfig": "[core]\nignoreCase = true", ".gitignore": "Core.py"},
}


@pytest.fixture
def root(tmp_path, monkeypatch):
    # Otherwise Go's program is built anew in each home.
    monkeypatch.setenv("XDG_CACHE_HOME", user_cache_dir())
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    root = write_files(tmp_path / "project", {"pyproject.toml": "", "shop.py": "def total():\n    return 3\n"})
    commit_all(root)
    return root


@pytest.fixture
def check(root, model_server):
    """The model flags every test, so that second questions are asked too. Gives the run, and all that was sent."""
    model_server.behaviour = flags_everything

    def check(*arguments, folder=root):
        model_server.calls.clear()
        done = run(folder, "check", "--format=json", *model_server.flags(), *arguments)
        return done, "".join(str(call.body) for call in model_server.calls)

    return check


@pytest.mark.parametrize("reach", REACHES)
def test_no_test_carries_withheld_source_to_the_model(root, check, reach):
    if reach == "go":
        require_tool("go")
    write_files(root, REACHES[reach] | {"test_open.py": OPEN_TEST})
    assert SECRET in check()[1]
    write_files(root, OFF)
    done, sent = check()
    assert SECRET not in sent
    # The flag that was cached while the source could be read is gone too.
    assert (done.code, done.findings) == (0, [("test_open", "suspected-vacuous")])
    assert "lies under `use-model = false`" in done.err


BACKGROUNDS = {
    "python": {
        "private/cases.py": f"CASES = ['{SECRET}']\n",
        "test_a.py": "from private.cases import CASES\ndef test_a():\n    assert CASES[0].isupper()\n",
    },
    "typescript": {
        "private/key.ts": f"export function key() {{ return '{SECRET}'; }}\n",
        "core.ts": "import { key } from './private/key';\nexport function price() { return key().length; }\n",
        "a.test.ts": "import { price } from './core';\ntest('a', () => { expect(price()).toBe(1); });\n",
    },
    "go": {
        **REACHES["go"],
        "private/core.go": f'package private\n\nvar Key = "{SECRET}"\n',
        "a_test.go": REACHES["go"]["a_test.go"].replace("Price()", "Key"),
    },
}


@pytest.mark.parametrize("language", BACKGROUNDS)
def test_withheld_background_stays_out_of_the_second_question_and_costs_no_flag(root, check, language):
    if language == "go":
        require_tool("go")
    write_files(root, BACKGROUNDS[language])
    assert SECRET in check()[1]
    write_files(root, OFF)
    done, sent = check()
    assert (SECRET in sent, [rule for _, rule in done.findings]) == (False, ["suspected-vacuous"])


@pytest.mark.parametrize("rule", RULES)
def test_every_way_to_withhold(root, check, rule):
    write_files(root, CODE | RULES[rule])
    _, sent = check("test_a.py")
    assert ("price() == 1" in sent, SECRET in sent) == (True, False)


@pytest.mark.parametrize(
    "files", [{".gitignore": "*.py\n!core.py\n!test_*"}, {".gitignore": "Private"}, {"../.gitignore": "*"}]
)
def test_what_git_does_not_ignore_is_sent(root, check, files):
    write_files(root, CODE | files)
    assert SECRET in check()[1]


def test_a_worktree_obeys_the_excludes_of_its_repository(root, check):
    git(root, "worktree", "add", "../other")
    write_files(root, {".git/info/exclude": "core.py"})
    _, sent = check(folder=write_files(root.parent / "other", CODE))
    assert ("price() == 1" in sent, SECRET in sent) == (True, False)


@pytest.mark.parametrize(
    ("link", "target", "module"), [("alias.py", "private/core.py", "alias"), ("alias", "private", "alias.core")]
)
def test_a_link_does_not_free_its_target(root, check, link, target, module):
    write_files(root, CODE | {"test_a.py": CODE["test_a.py"].replace("private.core", module)})
    (root / link).symlink_to(target)
    assert SECRET in check()[1]
    write_files(root, {".gitignore": "/private"})
    assert SECRET not in check()[1]


def test_a_test_inherited_from_outside_the_project_is_not_sent(root, check):
    files = REACHES["inherited test"]
    write_files(root, {"test_a.py": files["test_a.py"], "../private/base.py": files["private/base.py"]})
    (root / "private").symlink_to("../private")
    done, sent = check()
    assert (len(done.tests), sent) == (1, "")


@pytest.mark.parametrize("count", [1, 12])
def test_withheld_tests_that_are_named_get_analysis_alone_and_need_no_server(root, check, model_server, count):
    write_files(root, {".gitignore": "private", **{f"private/test_{n}.py": OPEN_TEST for n in range(count)}})
    model_server.go_down()
    done, _ = check("private")
    [test] = done.tests.values()
    assert (done.code, test["verdict"], test["basis"]) == (0, "sound", "analysis")
    assert "The model did not read it" in test["detail"]
    assert f"Only analysis read {count} test" in done.err


def test_a_withheld_file_with_no_lister_is_not_sent_nor_recalled(root, check, model_server):
    write_files(root, {"a_spec.rb": f"it('{SECRET}') {{ 1 }}\n"})
    model_server.behaviour = {"findings": [{"line": 1, "reason": "r", "verdict": "vacuous", "hint": "h"}]}
    assert SECRET in check("a_spec.rb")[1]
    write_files(root, {".gitignore": "*.rb"})
    done, sent = check("a_spec.rb")
    [file] = done.report["files"]
    assert (done.code, sent, file["findings"]) == (3, "", [])
    assert "a_spec.rb is ignored by git" in file["problem"]


@pytest.mark.parametrize(("reach", "basis"), [("code under test", "model"), ("helper", "analysis")])
def test_the_model_vouches_only_for_checks_that_it_saw(root, check, model_server, reach, basis):
    write_files(root, REACHES[reach] | OFF)
    model_server.behaviour = {"t1": "sound"}
    test = check()[0].tests["test_a"]
    assert (test["verdict"], test["basis"]) == ("sound", basis)
    assert "The model did not see all that it uses: private/" in test["detail"]


def test_a_doubt_without_the_whole_context_is_neither_a_flag_nor_sound(root, check):
    write_files(root, CODE | OFF)
    done, _ = check("--strict")
    test = done.tests["test_a"]
    assert (done.code, test["verdict"], test["cause"]) == (0, "unjudged", "opaque")
