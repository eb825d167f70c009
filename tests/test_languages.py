"""What differs between languages is in their specs."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import testcritic
from testcritic.languages import SOURCE_SUFFIXES, SPECS, spec_for

PACKAGE = Path(testcritic.__file__).parent
NAMES = {spec.name for spec in SPECS}
TITLES = re.compile(rf"\b({'|'.join(title for spec in SPECS for title in spec.titles)})\b")
OWN_WORDS = {*NAMES, *SOURCE_SUFFIXES, *(marker for spec in SPECS for marker in spec.root_markers)}
# These speak of the `--python` flag, or of the language that testcritic itself is written in.
NOT_ABOUT_A_FRONT_END = {"cli/parser.py", "cli/completion_command.py", "cli/doctor_command.py", "ir/library.py"}


def shared_files():
    for path in sorted(PACKAGE.rglob("*.py")):
        parts = path.relative_to(PACKAGE).parts
        # A rule's page names the language that it is for.
        if parts[0] != "rules" and NAMES.isdisjoint(parts) and NAMES.isdisjoint(path.stem.split("_")):
            yield "/".join(parts), ast.parse(path.read_text(encoding="utf-8"))


def languages_named_in(tree):
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and not NAMES.isdisjoint(re.split("[._]", node.module)):
            yield node.module
        is_text = isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings
        if is_text and (node.value in OWN_WORDS or TITLES.search(node.value)):
            yield node.value


def test_no_shared_file_names_a_language():
    named = [
        (path, text)
        for path, tree in shared_files()
        for text in languages_named_in(tree)
        if not (path in NOT_ABOUT_A_FRONT_END and re.search(r"(?i)(?<!\.)python|^\.py$", text))
    ]
    assert named == []


def test_the_specs_load_no_parser_and_no_front_end():
    program = "import sys, testcritic.languages; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    own = {name for name in loaded if re.match(r"testcritic\.languages\.\w+\.|tree_sitter|pygments", name)}
    assert own == {f"testcritic.languages.{name}.spec" for name in NAMES}


@pytest.mark.parametrize(
    ("path", "text", "comments"),
    [
        ("a.py", 'x = a // b  # one\ny = "# no"  # two', ["# one", "# two"]),
        ("a.py", "x = '''\n# no\n'''  # it's one\ny = r'\\'# no'", ["# it's one"]),
        ("a.go", 'x := `\n// no\n` // one\nr := \'"\' /* two\n*/ + "//"', ["// one", "/* two\n*/"]),
        ("a.js", "this.#count = /[/]\\/\\/'/.test(x) // one\ny = a / b // two / 2", ["// one", "// two / 2"]),
        ("a.ts", "x = `a ${f(`// no ${{ a: 1 }.a}`)} // no` // one", ["// one"]),
        ("a.tsx", "x = <a>it's https://no.test</a> // one\ny = <B c={d} /> /* two */", ["// one", "/* two */"]),
        ("a.rb", 'x = "#{no}" # one', ["# one"]),
        ("a.unheard-of", 'x = "// no" // one', ["// one"]),
    ],
)
def test_comments_are_told_from_what_only_looks_like_one(path, text, comments):
    syntax = spec_for(path).comments
    assert syntax.comments(text) == comments
    assert "".join(piece.text for piece in syntax.pieces(text)) == text
