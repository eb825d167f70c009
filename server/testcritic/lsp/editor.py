"""Everything that the server sends to the editor unasked."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any
from uuid import uuid4

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from testcritic.lsp.diagnostics import SOURCE, diagnostics_of
from testcritic.lsp.markup import plain
from testcritic.lsp.options import Configuration
from testcritic.lsp.view import View
from testcritic.lsp.wording import failure_of, summary_of
from testcritic.results.types import Fix

STATUS = "testcritic/status"
# Work goes on without a progress bar if the editor has not offered one by then.
PROGRESS_SECONDS = 1.0

# Is given a message, and how much is done as a percentage.
Reporter = Callable[[str, int | None], None]


class Editor:
    def __init__(self, server: LanguageServer, configuration: Configuration) -> None:
        self._server = server
        self._watched: set[str] = set()
        self._configuration = configuration
        self._published: dict[str, object] = {}
        self._statuses: dict[str, object] = {}

    @property
    def has_status_bar(self) -> bool:
        return self._configuration.grants.status_notifications

    def supports(self, capability: str) -> bool:
        """Takes a dotted path into the client's capabilities."""
        value: object = self._server.client_capabilities
        for name in capability.split("."):
            value = getattr(value, name, None)
        return bool(value)

    def show(self, uri: str, view: View | None, is_working: bool) -> None:
        """Sends what has changed. `view` is None for a file that is not reviewed."""
        diagnostics = diagnostics_of(view, self.has_status_bar) if view else []
        version = view.version if view else None
        params = types.PublishDiagnosticsParams(uri=uri, version=version, diagnostics=diagnostics)
        if self._published.get(uri) != params:
            self._published[uri] = params
            self._server.text_document_publish_diagnostics(params)
        if view and self.has_status_bar and self._statuses.get(uri) != (status := _status(view, is_working)):
            self._statuses[uri] = status
            self._server.protocol.notify(STATUS, status)

    def forget(self, uri: str) -> None:
        self.show(uri, None, False)
        del self._published[uri]
        self._statuses.pop(uri, None)

    def say(self, message: str, level: types.MessageType = types.MessageType.Info) -> None:
        self._server.window_show_message(types.ShowMessageParams(type=level, message=plain(f"{SOURCE}: {message}")))

    def warn(self, message: str) -> None:
        self.say(message, types.MessageType.Warning)

    def refresh_lenses(self) -> None:
        if self.supports("workspace.code_lens.refresh_support"):
            self._server.workspace_code_lens_refresh(None)

    def watch(self, pattern: str) -> None:
        if pattern in self._watched or not self.supports("workspace.did_change_watched_files.dynamic_registration"):
            return
        self._watched.add(pattern)
        method = types.WORKSPACE_DID_CHANGE_WATCHED_FILES
        options = types.DidChangeWatchedFilesRegistrationOptions(watchers=[types.FileSystemWatcher(pattern)])
        registration = types.Registration(id=pattern, method=method, register_options=options)
        self._server.client_register_capability(types.RegistrationParams(registrations=[registration]))

    async def apply(self, view: View, fix: Fix) -> None:
        edit = view.positions.workspace_edit(fix.edits, view.version)
        answer = await self._server.workspace_apply_edit_async(
            types.ApplyWorkspaceEditParams(edit=edit, label=plain(fix.title))
        )
        if not answer.applied:
            self.warn("The editor did not apply the fix. Ask for it again.")

    @asynccontextmanager
    async def progress(self, message: str) -> AsyncIterator[Reporter]:
        """Cancels the current task when the user cancels the progress."""
        progress, token, task = self._server.work_done_progress, str(uuid4()), asyncio.current_task()
        if self.supports("window.work_done_progress"):
            with suppress(JsonRpcException, TimeoutError):
                await asyncio.wait_for(progress.create_async(token), PROGRESS_SECONDS)
        if token not in progress.tokens or task is None:
            yield lambda message, percentage: None
            return

        def report(message: str, percentage: int | None) -> None:
            if token in progress.tokens:
                progress.report(token, types.WorkDoneProgressReport(message=plain(message), percentage=percentage))

        progress.begin(token, types.WorkDoneProgressBegin(title=SOURCE, message=plain(message), cancellable=True))
        progress.tokens[token].add_done_callback(lambda _: task.cancel())
        try:
            yield report
        finally:
            progress.end(token, types.WorkDoneProgressEnd())


def _status(view: View, is_working: bool) -> dict[str, Any]:
    findings = list(view.result.all_findings())
    state, problem, cause = "ready", None, None
    model_failures = [test for test in view.failures if test.cause != "run_failed"]
    if not view.result.listed or view.settings_problem:
        state, problem = "unlisted", view.result.problem or view.settings_problem
    elif model_failures:
        state, problem, cause = "modelFailed", failure_of(model_failures), model_failures[0].cause
    return {
        "uri": view.uri,
        "version": view.version,
        "state": "working" if is_working else state,
        "tests": len(view.result.tests),
        "findings": len(findings),
        "warnings": sum(finding.severity == "warning" for finding in findings),
        "unjudged": view.verdict_counts["unjudged"],
        "unread": len(view.unread),
        "summary": summary_of(view),
        "problem": problem,
        "cause": cause,
    }
