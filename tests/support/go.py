"""Builds small Go modules, and reads what the product makes of them."""

from support.files import write_files
from testcritic.pipeline.review import analyse_path
from testcritic.project.settings import load_settings

GO_MOD = "module example.com/shop\n\ngo 1.22\n"


def write_module(root, files):
    return write_files(root, {"go.mod": GO_MOD, **files})


def analysed(root, name, **overrides):
    return analyse_path(str(root / name), load_settings(str(root), overrides))


def outcomes(result):
    """For each test: its rules if it has findings, else its cause if it has one, else its verdict."""
    assert result.listed, result.problem
    return {
        test.id: " ".join(finding.rule for finding in test.findings) or test.cause or test.verdict
        for test in result.tests
    }


def judge(root, name, **overrides):
    return outcomes(analysed(root, name, **overrides).result)
