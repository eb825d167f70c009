"""One chain of helpers and code under test, which must be sliced alike in every language."""

import re

import pytest

from support.files import write_files
from support.tools import require_tool
from testcritic.analysis.slice import Slicer
from testcritic.pipeline.review import analyse_path
from testcritic.project.settings import load_settings

HELPERS = {"h1": "h2(); s2()", "h2": "h3(); s3()", "h3": "h4()", "h4": "h5()", "h5": "h1()", "spare": "s1()"}
CODE = {"s1": "inner()", "s2": "s1()", "s3": "innermost()", "inner": "innermost()", "innermost": "s1()"}


def written(template, functions):
    return "".join(template.format(name, body) + "\n" for name, body in functions.items())


PROJECTS = {
    "test_shop.py": {
        "pyproject.toml": "",
        "shop.py": written("def {}(): {}", CODE),
        "test_shop.py": "from shop import s1, s2, s3\n"
        + written("def {}(): {}", HELPERS)
        + "def test_it(): h1(); s1()\n",
    },
    "shop.test.js": {
        "package.json": "{}",
        "shop.js": written("export function {}() {{ {} }}", CODE),
        "shop.test.js": "import { s1, s2, s3 } from './shop';\n"
        + written("function {}() {{ {} }}", HELPERS)
        + "test('it', () => { h1(); s1(); });\n",
    },
    "shop_test.go": {
        "go.mod": "module shop\n\ngo 1.21\n",
        "shop.go": "package shop\n" + written("func {}() {{ {} }}", CODE),
        "shop_test.go": 'package shop\nimport "testing"\n'
        + written("func {}() {{ {} }}", HELPERS)
        + "func TestIt(t *testing.T) { h1(); s1() }\n",
    },
}


@pytest.fixture(params=PROJECTS)
def listing(request, tmp_path):
    if request.param.endswith(".go"):
        require_tool("go")
    write_files(tmp_path, PROJECTS[request.param])
    return analyse_path(str(tmp_path / request.param), load_settings(str(tmp_path), {"use_model": False})).listing


def by_name(pieces):
    names = ((re.search(r"(?:def|function|func) ([a-z]\w*)\(\)", piece.text), piece) for piece in pieces)
    return {name[1]: piece for name, piece in names if name and name[1] != "test_it"}


def test_a_prompt_has_the_near_helpers_and_what_they_call(listing):
    roles = {name: one.role for name, one in by_name(Slicer(listing).context_of(listing.tests[0])).items()}
    assert roles == {
        **dict.fromkeys(["h1", "h2", "h3"], "helper"),
        **dict.fromkeys(["s1", "s2"], "subject"),
        **dict.fromkeys(["h4", "s3", "inner"], "background"),
    }


def test_a_change_can_touch_any_helper_and_no_code_under_test(listing):
    assert sorted(by_name(Slicer(listing).test_code_of(listing.tests[0]))) == ["h1", "h2", "h3", "h4", "h5"]
