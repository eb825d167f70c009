"""Edits that keep a test's meaning keep its verdict. Each is applied at random, with a seed, to the rule fixtures."""

import random
from pathlib import Path

import pytest

from testcritic.analysis.judge import judge_test
from testcritic.base.source import Edit, Span
from testcritic.ir.frontend import Project
from testcritic.languages import read_source
from testcritic.languages.javascript import syntax
from testcritic.languages.javascript.files import Files

FIXTURES = Path(__file__).parent.parent / "fixtures" / "rules" / "javascript"
FILES = sorted(path for pattern in ("*/*.test.*", "*/*.spec.*") for path in FIXTURES.glob(pattern))
SEEDS = range(3)


def descendants(node):
    for child in node.children:
        yield child
        yield from descendants(child)


def after(node, text):
    span = syntax.span(node)
    return Edit(Span(span.end_line, span.end_column, span.end_line, span.end_column), text)


def spaced(module, rng, fillers):
    openers = [node for node in descendants(module.root) if node.type in ("(", "[", "{", ",", ";", "=>", "&&", "||")]
    return [after(node, rng.choice(fillers)) for node in openers if rng.random() < 0.5]


def reformat(module, rng):
    breaks = [after(node.children[0], "\n  ") for node in descendants(module.root) if node.type == "member_expression"]
    return [*spaced(module, rng, [" ", "\n", "\n\t"]), *rng.sample(breaks, len(breaks) // 2)]


def comment(module, rng):
    return spaced(module, rng, ["/* a note */", " // é\n"])


def rename(module, rng):
    names = {}
    edits = []
    for node in descendants(module.root):
        binding = module.scope_at(node).find(syntax.text(node)) if node.type in syntax.IDENTIFIERS else None
        if binding and binding.kind != "import" and binding.scope.parent:
            name = names.setdefault(binding.id, f"V{rng.randrange(10**9)}")
            edits.append(Edit(syntax.span(node), name if node.type == "identifier" else f"{binding.name}: {name}"))
    return edits


def move_bodies(module, rng):
    """Each test names a function that holds its checks."""
    edits, moved = [], []
    for statement in module.root.named_children:
        given = syntax.arguments(statement.children[0]) if statement.type == "expression_statement" else []
        if len(given) == 2 and given[1].type == "arrow_function" and "@ts-" not in syntax.text(given[1]):
            name = f"step{rng.randrange(10**9)}"
            edits.append(Edit(syntax.span(given[1]), name))
            moved.append(f"\nconst {name} = {syntax.text(given[1])};")
    return [*edits, after(module.root, "".join(moved))]


def move_checks(module, rng):
    """A check that uses no variable of its test goes into a helper of its own.

    Left in place: those whose meaning depends on where they stand, which are markers and reads of a stub.
    """
    if "mock_only" in module.path:
        return []
    edits, moved = [], []
    for node in descendants(module.root):
        text = syntax.text(node)
        if node.type != "expression_statement" or not text.startswith(("expect(", "assert")):
            continue
        names = (syntax.text(name) for name in descendants(node) if name.type in syntax.IDENTIFIERS)
        bindings = filter(None, map(module.scope_at(node).find, names))
        is_async = any(word in text for word in ("await", "resolves", "reject", "revert", "eventually", "yield"))
        if (
            not is_async
            and "=>" not in text
            and "ok('" not in text
            and not any(binding.scope.parent for binding in bindings)
        ):
            name = f"step{rng.randrange(10**9)}"
            edits.append(Edit(syntax.span(node), f"{name}();"))
            moved.append(f"\nfunction {name}() {{ {text} }}")
    return [*edits, after(module.root, "".join(moved))]


@pytest.mark.parametrize("change", [rename, reformat, comment, move_bodies, move_checks])
def test_a_neutral_edit_changes_no_verdict(frontend, change):
    def verdicts(source):
        listing = frontend.list_tests(source, Project(str(Path(source.path).parent)))
        name = Path(source.path).relative_to(FIXTURES)
        return {f"{name}::{test.id}": judge_test(listing, test).verdict for test in listing.tests}

    changed, edit_count = set(), 0
    for path in FILES:
        source = read_source(str(path))
        before = verdicts(source)
        for seed in SEEDS:
            edits = change(Files().parse(source), random.Random(seed))
            edit_count += len(edits)
            changed |= before.items() ^ verdicts(source.edited(edits)).items()
    assert edit_count > 100
    assert sorted(changed) == []
