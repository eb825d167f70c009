"""The Python front end's entry points."""

import ast
import os
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from testcritic.base.errors import Unlistable
from testcritic.base.source import Source
from testcritic.ir.fault_templates import FaultTemplates
from testcritic.ir.frontend import Language, Listing, Project
from testcritic.languages.python.discovery import is_test_file
from testcritic.languages.python.layout import Layout
from testcritic.languages.python.symbols import Module, Workspace, parse

if TYPE_CHECKING:
    from testcritic.languages.python.edited_trees import EditedTrees


class Frontend(Language):
    def __init__(self) -> None:
        self._workspaces: dict[Project, Workspace] = {}

    def _workspace(self, project: Project) -> Workspace:
        if project not in self._workspaces or self._workspaces[project].is_full():
            self._workspaces[project] = Workspace(project)
        return self._workspaces[project]

    def is_test_file(self, path: str, project: Project) -> bool:
        return is_test_file(path, self._layout(path, project))

    def _layout(self, path: str, project: Project) -> Layout:
        return Layout(self._workspace(project).disk, project.root, os.path.dirname(path))

    def list_tests(self, source: Source, project: Project) -> Listing:
        return self._listing(source, project, parse)

    def list_edited(self, source: Source, project: Project) -> Listing:
        return self._listing(source, project, self._edited_trees.parse)

    @cached_property
    def _edited_trees(self) -> "EditedTrees":
        from testcritic.languages.python.edited_trees import EditedTrees

        return EditedTrees()

    def _listing(self, source: Source, project: Project, parse: Callable[[Source], ast.Module]) -> Listing:
        try:
            tree = parse(source)
        except SyntaxError as error:
            from testcritic.languages.python.syntax_errors import syntax_problem

            raise syntax_problem(error, source, self._layout(source.path, project)) from error
        except (ValueError, MemoryError) as error:
            raise Unlistable(f"Python cannot parse it: {error or 'it is nested too deeply'}. Correct it.") from error
        # A run that finds every result in its cache never gets here.
        from testcritic.languages.python.listing import PythonListing

        return PythonListing(Module(self._workspace(project), source, tree, has_tests=True))

    def fault_templates(self) -> FaultTemplates:
        from testcritic.languages.python.faults import TEMPLATES

        return TEMPLATES

    def refresh(self) -> None:
        self._workspaces = {project: space for project, space in self._workspaces.items() if space.disk.is_current()}
