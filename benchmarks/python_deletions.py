"""Deletes the checks from some tests of real files, and counts which tests are then flagged.

python benchmarks/python_deletions.py PROJECT…
"""

import ast
import random
import sys
from collections import Counter
from pathlib import Path

from testcritic.base.source import Source
from testcritic.pipeline.review import analyse
from testcritic.project.settings import load_settings

FILES_PER_PROJECT = 10
TESTS_PER_FILE = 3


class WithoutChecks(ast.NodeTransformer):
    """Keeps the code that each check runs. It goes by spelling alone, so as not to share the analysis's view."""

    def visit_Assert(self, node):
        return self.kept([node.test])

    def visit_Raise(self, node):
        return ast.Pass()

    def visit_Expr(self, node):
        return self.kept(node.value.args) if is_check(node.value) else node

    def visit_With(self, node):
        self.generic_visit(node)
        node.items = [item for item in node.items if not is_check(item.context_expr)]
        return node if node.items else node.body

    def kept(self, values):
        return ast.Assign([ast.Name("_", ast.Store())], ast.List(values), lineno=0)


def is_check(node):
    name = ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else ""
    return name.startswith("assert") or name in ("raises", "warns", "fail", "deprecated_call")


def outcomes(path, text, settings):
    return {test.id: test for test in analyse(Source(str(path), text), settings).result.tests}


def plant(path, settings, rng, counts):
    tree = ast.parse(path.read_bytes())
    before = outcomes(path, ast.unparse(tree), settings)
    scopes = [("", tree), *((f"{node.name}::", node) for node in tree.body if isinstance(node, ast.ClassDef))]
    written = {prefix + getattr(node, "name", ""): node for prefix, scope in scopes for node in scope.body}
    # A test that checks through a helper keeps that check, so it is no plant.
    direct = [name for name, test in before.items() if test.checks and name in written and not test.findings]
    direct = [name for name in direct if all(site.kind in ("assertion", "expectation") for site in before[name].checks)]
    chosen = rng.sample(direct, min(TESTS_PER_FILE, len(direct)))
    for name in chosen:
        WithoutChecks().visit(written[name])
    for name, test in outcomes(path, ast.unparse(tree), settings).items():
        if name in chosen:
            kinds = {site.kind for site in test.checks}
            reason = test.cause or (f"still has a check: {min(kinds)}" if kinds else test.detail)
            counts["flagged" if test.verdict == "vacuous" else reason] += 1
        elif test.home is None and test.verdict != before[name].verdict:
            counts["OTHER TEST CHANGED"] += 1


def main(*projects):
    for project in map(Path, projects):
        rng, counts, settings = random.Random(0), Counter(), load_settings(str(project.resolve()))
        files = sorted(project.resolve().rglob("test_*.py"))
        for path in rng.sample(files, min(FILES_PER_PROJECT, len(files))):
            plant(path, settings, rng, counts)
        print(project.name, dict(counts))


if __name__ == "__main__":
    main(*sys.argv[1:])
