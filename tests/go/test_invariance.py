"""Renaming, reformatting, adding neutral comments, or moving a check into a helper changes no verdict."""

import random
import re
import shutil
from pathlib import Path

import pytest

from support.go import analysed, write_module
from testcritic.languages import refresh_languages

FIXTURES = Path(__file__).parents[1] / "fixtures" / "rules" / "go"
SEEDS = range(3)


def rename(text, chance):
    """Renames `t`, and local variables whose names say nothing about what is expected."""
    declared = set(re.findall(r"\b([a-z]\w*)(?:, \w+)? :=", text)) | {"t"}
    names = {name: f"v{chance.randrange(10**6)}" for name in sorted(declared) if not name.startswith("want")}
    # Strings, comments and selected names are matched first, so that they are left alone.
    return re.sub(r'"[^"\n]*"|//.*|\.(?!t\b)\w+|\w+', lambda word: names.get(word[0], word[0]), text)


def reformat(text, chance):
    def spread(token):
        return token[0] + chance.choice(["", " ", "\n", "\n\n\t"]) if token[1] else token[0]

    return re.sub(r'"[^"\n]*"|//.*|(, |&& |\|\| |\{\n)', spread, text).replace("\t", chance.choice(["", "  "]))


def comment(text, chance):
    notes = ["", "", "\n// See the größe { of `it`.", '\n/* "a" } */']
    return "\n".join(line + chance.choice(notes) for line in text.split("\n"))


def verdicts(root):
    refresh_languages()
    results = [analysed(root, path.name).result for path in sorted(root.glob("*_test.go"))]
    assert [result.problem for result in results] == [None] * len(results)
    return {test.id: test.verdict for result in results for test in result.tests}


@pytest.mark.parametrize("fixture", sorted(path.name for path in FIXTURES.iterdir()))
def test_spelling_changes_no_verdict(tmp_path, fixture):
    expected = verdicts(FIXTURES / fixture)
    for seed in SEEDS:
        chance, root = random.Random(seed), shutil.copytree(FIXTURES / fixture, tmp_path / str(seed))
        for path in sorted(root.glob("*_test.go")):
            text = path.read_text(encoding="utf-8")
            for change in chance.sample([rename, reformat, comment], 3):
                text = change(text, chance)
            path.write_text(text, encoding="utf-8")
        assert verdicts(root) == expected, f"seed {seed}"


SHOP = "package shop\nfunc Count() uint { return 1 }\nfunc Pay() error { return nil }\n"
# Each is about `count` and `err`, which no check has seen before.
CHECKS = [
    "if count != 1 { t.Error(count) }",
    "if count < 0 { t.Fatal(count) }",
    "if count != count { t.Fail() }",
    "if count == 1 && count == 2 { t.Fail() }",
    "if count != 1 { panic(count) }",
    "if count != 1 { t.Log(count) }",
    'if count != 1 { fmt.Errorf("wrong") }',
    "assert.Equal(t, count, count)",
    "assert.NotNil(t, count)",
    "errors.Is(err, nil)",
    "require.NoError(t, err)",
    "t.Log(count)",
]
IMPORTS = 'package shop\nimport ("errors"; "fmt"; "testing"; "{0}/assert"; "{0}/require")\n'.format(
    "github.com/stretchr/testify"
)


def module_with(root, bodies, helpers=""):
    tests = "".join(
        f"func Test{number}(t *testing.T) {{\ncount, err := Count(), Pay()\n{body}\n}}\n"
        for number, body in enumerate(bodies)
    )
    return write_module(root, {"shop.go": SHOP, "shop_test.go": IMPORTS + tests, "help_test.go": IMPORTS + helpers})


@pytest.mark.parametrize("seed", SEEDS)
def test_moving_a_check_into_a_helper_changes_no_verdict(tmp_path, seed):
    chance = random.Random(seed)
    chosen = [chance.sample(range(len(CHECKS)), chance.randint(1, 3)) for _ in range(60)]
    helpers = "".join(
        f"func step{index}(t *testing.T, count uint, err error) {{\nt.Helper()\n{check}\n}}\n"
        for index, check in enumerate(CHECKS)
    )
    inline = ["\n".join(CHECKS[index] for index in indices) for indices in chosen]
    moved = [
        "\n".join(chance.choice([CHECKS[index], f"step{index}(t, count, err)"]) for index in indices)
        for indices in chosen
    ]
    expected = verdicts(module_with(tmp_path / "inline", inline))
    assert set(expected.values()) == {"sound", "vacuous", "dead_check"}
    assert verdicts(module_with(tmp_path / "moved", moved, helpers)) == expected
