"""The front end for JavaScript and TypeScript. The parser is imported when the first file is listed."""

from typing import TYPE_CHECKING

from testcritic.base.errors import Unlistable
from testcritic.base.source import Source
from testcritic.ir.frontend import Language, Listing, Project
from testcritic.languages.javascript.discovery import is_test_file

if TYPE_CHECKING:
    from testcritic.languages.javascript.files import Files


class Frontend(Language):
    def __init__(self) -> None:
        self._files: Files | None = None

    def is_test_file(self, path: str, project: Project) -> bool:
        return is_test_file(path, project.root)

    def list_tests(self, source: Source, project: Project) -> Listing:
        return self._listing(source, project, is_edited=False)

    def list_edited(self, source: Source, project: Project) -> Listing:
        return self._listing(source, project, is_edited=True)

    def _listing(self, source: Source, project: Project, is_edited: bool) -> Listing:
        from testcritic.languages.javascript.files import Files
        from testcritic.languages.javascript.listing import JavaScriptListing
        from testcritic.languages.javascript.parsing import BadSyntax

        if self._files is None or self._files.is_full():
            self._files = Files()
        try:
            module = self._files.parse_edited(source) if is_edited else self._files.parse(source)
            return JavaScriptListing(module, project, self._files)
        except BadSyntax as error:
            raise Unlistable(
                f"Syntax error on line {error.line}. Correct it; if it is valid, the parser does not know that "
                "syntax yet, so write it another way or exclude the file.",
                error_line=error.line,
            ) from None

    def refresh(self) -> None:
        if self._files is not None and not self._files.disk.is_current():
            self._files = None
