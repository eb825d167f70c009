"""The open files, each kept analysed as its text, its settings and the files that it rests on change."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from tempfile import TemporaryDirectory

from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from testcritic.base.errors import UsageError
from testcritic.ir.frontend import Project
from testcritic.languages import (
    SPECS,
    close_languages,
    language_for,
    spec_for,
)
from testcritic.languages.others import UNTITLED_NAMES
from testcritic.lsp.document import Document, Draft
from testcritic.lsp.editor import Editor
from testcritic.lsp.options import Configuration, Loaded
from testcritic.lsp.threads import FrontEndThread, Tasks
from testcritic.lsp.view import View
from testcritic.pipeline.memo import Snapshot, reanalyse
from testcritic.pipeline.review import language_name
from testcritic.project.discovery import find_targets
from testcritic.project.root import find_root
from testcritic.project.settings import SettingsError

# After this long without a keystroke, the user no longer counts as typing.
PAUSE_SECONDS = 10.0
# A first analysis that takes longer is shown as progress.
_LONG_WAIT_SECONDS = 1.0

_UNTITLED_NAMES = UNTITLED_NAMES | {key: name for spec in SPECS for key, name in spec.untitled_names.items()}


class Session:
    def __init__(self, server: LanguageServer, configuration: Configuration, editor: Editor) -> None:
        self._server = server
        self._configuration = configuration
        self._editor = editor
        self._views: dict[str, View | None] = {}
        # In the order of their last use.
        self.documents: dict[str, Document] = {}
        self._threads: defaultdict[str, FrontEndThread] = defaultdict(FrontEndThread)
        self.tasks = Tasks(lambda error: editor.warn(f"Internal error ({error!r}). Please report it, with the log."))

    def open(self, uri: str, language_id: str, text: str, version: int) -> Document:
        path = path_of(uri)
        draft = Draft(path or self._untitled_path(language_id), text, version)
        document = self.documents[uri] = Document(uri, draft, is_untitled=path is None)
        self.tasks.start((uri, "analysis"), self._keep_analysed(document))
        if sum(language_name(other.path) == language_name(document.path) for other in self.documents.values()) == 1:
            self.tasks.start((uri, "wait"), self._show_a_long_wait(document))
        return document

    def change(self, document: Document, text: str, version: int) -> None:
        document.edit(text, version)
        self.documents[document.uri] = self.documents.pop(document.uri)
        self.tasks.start((document.uri, "pause"), self._stop_typing_after_pause(document))
        self._analyse_soon(document)

    def stop_typing(self, document: Document) -> None:
        """The user has saved by hand or given a command, which says that the text is meant as it is."""
        self.tasks.cancel((document.uri, "pause"))
        document.is_typing = False

    async def wait_for_pause(self, *documents: Document) -> None:
        """Until the user is typing in none of them."""
        await self.tasks.wait_for(*((document.uri, "pause") for document in documents))

    def close(self, uri: str) -> None:
        self.tasks.cancel((uri, "analysis"), (uri, "wait"))
        self._views.pop(uri, None)
        if document := self.documents.pop(uri, None):
            self.stop_typing(document)
            self._editor.forget(uri)

    async def view(self, document: Document) -> View | None:
        """Waits until the analysis has caught up with the text. None for a file that is not reviewed."""
        self._analyse_soon(document)
        await self.tasks.wait_for((document.uri, "analysis"))
        return self._views.get(document.uri)

    def show(self, document: Document) -> None:
        """Results for an old text are never shown: the analysis that is under way will show them for the new one."""
        if self.is_open(document) and document.is_analysed:
            view = document.view(self._server.workspace.position_codec, self._configuration.grants.trusted)
            self._views[document.uri] = view
            self._editor.show(document.uri, view, is_working=document.jobs > 0)

    async def refresh(self, changed: Iterable[str]) -> list[Document]:
        """Analyses again the documents that rest on the changed paths or whose settings changed, and returns them."""
        paths = {spelling for path in changed for spelling in (path, os.path.realpath(path))}
        documents = list(self.documents.values())
        self._configuration.forget_files()
        for thread, document in {self.thread_of(document): document for document in documents}.items():
            await thread.run(_refresh_front_end, document)
        settings = [await self.thread_of(document).run(self._settings_of, document) for document in documents]
        stale = [
            document
            for document, loaded in zip(documents, settings, strict=True)
            if document.loaded != loaded or document.depends_on(paths - {document.path})
        ]
        for document in stale:
            document.needs_whole = True
        # One at a time, so that a keystroke never queues behind them all.
        for document in sorted(documents, key=lambda document: document in stale):
            await self.view(document)
        self._editor.refresh_lenses()
        return [document for document in stale if self.is_open(document)]

    async def refresh_one(self, document: Document) -> None:
        """Not every editor tells of changes on disk, and a command should not rest on old files."""
        self._configuration.forget_files()
        self.stop_typing(document)
        document.needs_whole = True
        await self.view(document)

    async def close_all(self) -> None:
        await self.tasks.cancel_all()
        # A front end that is still busy is not waited for, and closing it ends its subprocess.
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*(thread.drained() for thread in self._threads.values())), 1)
        close_languages()
        if "_empty_folder" in self.__dict__:
            self._empty_folder.cleanup()

    def thread_of(self, document: Document) -> FrontEndThread:
        return self._threads[language_name(document.path)]

    def is_open(self, document: Document) -> bool:
        return self.documents.get(document.uri) is document

    def _analyse_soon(self, document: Document) -> None:
        key = (document.uri, "analysis")
        if self.is_open(document) and not document.is_current and not self.tasks.running(key):
            self.tasks.start(key, self._keep_analysed(document))

    async def _keep_analysed(self, document: Document) -> None:
        """Keystrokes that arrive during an analysis are taken together by the next."""
        thread = self.thread_of(document)
        while not document.is_current:
            draft, is_whole, document.needs_whole = document.draft, document.needs_whole, False
            if is_whole:
                document.memo = None
                loaded, snapshot = await thread.run(self._analyse_whole, document, draft)
            elif loaded := document.loaded:
                snapshot = await thread.run(reanalyse, document.memo, draft.source, loaded.settings)
            else:
                snapshot = None
            document.accept(draft, loaded, snapshot)
        self.show(document)

    async def _show_a_long_wait(self, document: Document) -> None:
        """The first Go file waits for its front end to be built, and should not look clean meanwhile."""
        await asyncio.sleep(_LONG_WAIT_SECONDS)
        if document.uri not in self._views:
            async with self._editor.progress(f"Preparing to analyse {os.path.basename(document.path)}"):
                await self.view(document)

    async def _stop_typing_after_pause(self, document: Document) -> None:
        await pause()
        document.is_typing = False
        self.show(document)
        self._editor.refresh_lenses()

    def _analyse_whole(self, document: Document, draft: Draft) -> tuple[Loaded | None, Snapshot | None]:
        _refresh_front_end(document)
        loaded = self._settings_of(document)
        if loaded is None:
            return None, None
        return loaded, reanalyse(None, draft.source, loaded.settings)

    def _settings_of(self, document: Document) -> Loaded | None:
        """None for a file that is not reviewed."""
        loaded = self._configuration.settings_for(find_root(document.path))
        is_reviewed = document.is_named or _is_test_file(document, loaded.settings.project)
        return loaded if is_reviewed else None

    def _untitled_path(self, language_id: str) -> str:
        """An untitled buffer may import from the first workspace folder."""
        folders = (path_of(folder.uri.rstrip("/")) for folder in self._server.workspace.folders.values())
        folder = next(filter(None, folders), None) or self._empty_folder.name
        return os.path.join(folder, _UNTITLED_NAMES.get(language_id, "untitled"))

    @cached_property
    def _empty_folder(self) -> "TemporaryDirectory[str]":
        return TemporaryDirectory(prefix="testcritic-")


async def pause() -> None:
    await asyncio.sleep(PAUSE_SECONDS)


def path_of(uri: str) -> str | None:
    """None for a buffer that is no file. Neovim calls an unnamed one `file://`."""
    path = to_fs_path(uri)
    return os.path.normpath(path) if path and os.path.basename(path) else None


def _refresh_front_end(document: Document) -> None:
    # The analysis reports a front end that cannot be loaded.
    with suppress(ImportError):
        if language := language_for(document.path):
            language.refresh()


def _is_test_file(document: Document, project: Project) -> bool:
    """Whether `check` would find it, so that what a project excludes or git ignores is left alone here too."""
    if document.is_untitled:
        return spec_for(document.path).has_front_end
    try:
        return bool(find_targets([document.path], {"use_model": False}, filter_named=True))
    except (UsageError, SettingsError):
        # It is not on disk yet, or its settings are wrong, which is reported in its diagnostics.
        language = language_for(document.path)
        return language is not None and language.is_test_file(document.path, project)
