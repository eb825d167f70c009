"""One policy says what is test code: for the analysis of every language, and for `prove`."""

import pytest

from support.cli import check_json, project
from support.files import write_files
from support.tools import require_tool
from testcritic.base.disk import Disk
from testcritic.languages import read_source
from testcritic.languages.python.layout import Layout
from testcritic.proof.python.subject import Modules

PACKAGE = {"shop/__init__.py": "", "tests/test_cart.py": ""}


@pytest.mark.parametrize(
    ("path", "is_test_code"),
    [
        ("shop/testing.py", True),
        ("shop/testutils.py", True),
        ("t/unit/case.py", True),
        ("conftest.py", True),
        ("helpers.py", True),
        ("shop/helpers.py", False),
        ("shop/latest.py", False),
        ("shop/spec.py", False),
        ("great_expectations/core.py", False),
    ],
)
def test_the_analysis_and_prove_agree(tmp_path, path, is_test_code):
    write_files(tmp_path, {**PACKAGE, path: ""})
    layout = Layout(Disk(read_source), str(tmp_path), str(tmp_path))
    assert layout.is_test_code(str(tmp_path / path)) is is_test_code
    assert Modules(str(tmp_path)).is_subject(path) is not is_test_code


@pytest.mark.parametrize(
    ("files", "is_subject"),
    [
        ({"same.py": "import pytest"}, False),
        ({"shop/plugin.py": "import pytest"}, True),
        ({"verifier.py": "", "test_verifier.py": ""}, True),
    ],
)
def test_prove_breaks_what_only_looks_like_test_code_if_it_is_shipped_or_tested(tmp_path, files, is_subject):
    write_files(tmp_path, {**PACKAGE, **files})
    assert Modules(str(tmp_path)).is_subject(next(iter(files))) is is_subject


def python_project(name):
    return {
        f"{name}/same.py": "def same(a, b):\n    if a != b:\n        raise ValueError(a)\n",
        "tests/test_a.py": f"from {name}.same import same\nfrom shop import total\ndef test_a(): same(total(), 3)\n",
    }


def javascript_project(name):
    return {
        f"{name}/same.js": "export function same(a, b) { if (a !== b) throw new Error(a); return a; }\n",
        "a.test.js": f'import {{ same }} from "./{name}/same";\ntest("a", () => {{ same(Date.now(), 3); }});\n',
    }


def go_project(name):
    require_tool("go")
    return {
        "go.mod": "module shop\n",
        f"{name}/same.go": f"package {name}\nfunc Same(a, b int) {{ if a != b {{ panic(a) }} }}\n",
        "shop.go": "package shop\nvar n int\nfunc total() int { return n }\n",
        "a_test.go": f'package shop\nimport ("testing"; "shop/{name}")\n'
        f"func TestA(t *testing.T) {{ {name}.Same(total(), 3) }}\n",
    }


@pytest.mark.parametrize("files_for", [python_project, javascript_project, go_project])
@pytest.mark.parametrize(("folder", "rules"), [("testutil", []), ("fakes", []), ("latest", ["no-check"])])
def test_a_folder_has_the_same_role_in_every_language(tmp_path, files_for, folder, rules):
    result = check_json(project(tmp_path, files_for(folder)))
    assert result.report["complete"]
    assert [rule for _, rule in result.findings] == rules
