"""A name, a comment or a message may excuse a finding, and never raises one."""

import random
import re
import shutil
from pathlib import Path

import pytest

import testcritic
from support.tools import require_tool
from testcritic.languages import language_for, read_source, refresh_languages
from testcritic.pipeline.review import analyse
from testcritic.project.settings import load_settings

PROJECTS = sorted(path for path in (Path(__file__).parents[1] / "fixtures" / "rules").glob("*/*") if path.is_dir())
SEEDS = range(3)

DECLARED = re.compile(r"(?m)(?:\b(?:def|func|function|const|let|var) |^\s+(?=\w+ :?= ))([A-Za-z]\w+)")
TEXT = r'''"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`'''
TOKEN = re.compile(rf"(?P<text>{TEXT})|(?P<comment>(?:#|//) .*)|(?P<name>\w+)")
# A runner or a library acts on these.
MEANINGFUL = re.compile(r"(?i)set_?up|tear_?down|pytest|TestMain|^(?:run|expect|assert|it|test|done|fail)$")


def product_words():
    """The words in the product's own patterns and lists."""
    root = Path(testcritic.__file__).parent
    files = [path for folder in ("excuses", "languages", "rules") for path in (root / folder).rglob("*.*")]
    texts = (path.read_text(encoding="utf-8") for path in files if path.suffix in (".py", ".go"))
    patterns = (line for text in texts for line in re.findall(r"""(?:\brb?f?["']|MustCompile\(`).*""", text))
    words = (word for line in patterns for word in re.findall(r"[A-Z]?[a-z]{2,}", re.sub(r"\\\w", " ", line)))
    return sorted({word.lower() for word in words} | {"got", "want", "bad", "autospec", "benchmark", "diff"})


def reworded(path, others, pick):
    """Gives new words to the file's own names, to its messages and to a comment on each statement's line."""
    text = path.read_text(encoding="utf-8")
    marker = "#" if path.suffix == ".py" else "//"
    own = [name for name in dict.fromkeys(DECLARED.findall(text)) if not MEANINGFUL.search(name)]
    free = [name for name in own if not re.search(rf"\b{name}\b", others) and not re.search(rf"\.{name}\b", text)]
    names = {name: new_name(name, number, pick) for number, name in enumerate(free)}
    messages = {}

    def replace(token):
        if token["comment"]:
            return ""
        if token["name"]:
            return names.get(token[0], token[0])
        quote = token[0][0]
        is_message = " " in token[0] and "{" not in token[0] and "\n" not in token[0] and token[0][1] != quote
        return messages.setdefault(token[0], f"{quote}{' '.join(pick(4))}{quote}") if is_message else token[0]

    lines = TOKEN.sub(replace, text).split("\n")
    return "\n".join(
        f"{line}  {marker} {' '.join(pick(3))}" if line.endswith((")", ";", ":")) else line for line in lines
    )


def new_name(old, number, pick):
    words = [*pick(2), f"n{number}"]
    if old.startswith("test"):
        return "_".join(["test", *words])
    joined = "".join(word.title() for word in words)
    return f"Test{joined}" if old.startswith("Test") else joined if old[0].isupper() else joined[0].lower() + joined[1:]


def warnings_with(project, copy, pick):
    shutil.copytree(project, copy)
    settings = load_settings(str(copy))
    sources = sorted(path for path in copy.rglob("*.*") if language_for(str(path)))
    tests = [path for path in sources if language_for(str(path)).is_test_file(str(path), settings.project)]
    texts = {path: path.read_text(encoding="utf-8") for path in sources}
    for path in tests:
        others = "\n".join(text for other, text in texts.items() if other != path)
        path.write_text(reworded(path, others, pick), encoding="utf-8")
    refresh_languages()
    results = {path.name: analyse(read_source(str(path)), settings).result for path in tests}
    assert [result.problem for result in results.values()] == [None] * len(tests)
    findings = ((name, finding) for name, result in results.items() for finding in result.all_findings())
    return {(name, finding.span.line, finding.rule) for name, finding in findings if finding.severity == "warning"}


@pytest.mark.parametrize("project", PROJECTS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_no_word_adds_a_warning(tmp_path, project):
    if project.parent.name == "go":
        require_tool("go")
    words, numbers = product_words(), iter(range(10**9))
    plain = warnings_with(project, tmp_path / "plain", lambda count: [f"zq{next(numbers)}z" for _ in range(count)])
    for seed in SEEDS:
        chance = random.Random(f"{project.name} {seed}")
        worded = warnings_with(project, tmp_path / str(seed), lambda count, chance=chance: chance.sample(words, count))
        assert worded - plain == set(), f"seed {seed}"
