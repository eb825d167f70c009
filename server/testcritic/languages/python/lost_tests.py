"""Names the tests inside a class that never runs."""

import ast
import os
from collections.abc import Iterator

from testcritic.languages.python import markers
from testcritic.languages.python.config import PytestConfig
from testcritic.languages.python.workspace import Workspace, parse
from testcritic.project import Project
from testcritic.source import Source


def tests_by_line(source: Source, project: Project) -> dict[int, tuple[str, ...]]:
    """By the line of each class's name, which is where a finding about the class stands."""
    config, _ = Workspace(project).config(os.path.dirname(source.path))
    classes = (node for node in ast.walk(parse(source)) if type(node) is ast.ClassDef)
    return {node.lineno: tuple(_tests_in(node, config)) for node in classes}


def _tests_in(scope: ast.AST, config: PytestConfig) -> Iterator[str]:
    for node in ast.iter_child_nodes(scope):
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield from _tests_in(node, config)
        elif config.names_function(node.name) and markers.is_plain_test(node):
            yield node.name
