"""`testcritic prove`: settles verdicts by running the tests against broken code."""

import asyncio
import os
import signal
from argparse import Namespace
from collections.abc import Sequence
from contextlib import aclosing

from msgspec import Struct

from testcritic.base.errors import UsageError
from testcritic.cli.parser import setting_overrides
from testcritic.cli.progress import ProgressBar
from testcritic.cli.report import print_report
from testcritic.cli.scope import Scope
from testcritic.cli.selection import Requests, only_tests, search_problem
from testcritic.ir.frontend import Analysed
from testcritic.languages import spec_for
from testcritic.pipeline.batch import analyse_targets
from testcritic.pipeline.policy import apply_policy
from testcritic.pipeline.review import Reviewer, analyse_path
from testcritic.project.discovery import Target
from testcritic.proof.options import ProofError, proof_options
from testcritic.proof.runner import runner_of
from testcritic.proof.scratch import sharing_copies
from testcritic.results.types import FileResult, Report


class _Job(Struct, frozen=True):
    target: Target
    ids: set[str]
    # The user has named these very tests, and so wants to see them run.
    is_named: bool
    analysed: Analysed | None


def run(arguments: Namespace) -> int:
    requests = Requests(arguments.paths)
    targets = requests.targets(setting_overrides(arguments) | {"use_model": False})
    scope = Scope(arguments)
    _check_options(targets, arguments)
    # Many files are analysed side by side, and again when their turn comes, since their trees would fill the memory.
    only = analyse_path(targets[0].path, targets[0].settings) if len(targets) == 1 else None
    files = [only.result] if only else analyse_targets(targets, lambda _: None)
    scope.choose(targets, files)
    named = {file.path: requests.ids_in(file) for file in files}
    jobs = []
    for target, file in zip(targets, files, strict=True):
        ids = {test.id for test in only_tests(file, named[file.path]).tests}
        if ids := ids if scope.tests is None else ids & scope.tests.get(file.path, set()):
            jobs.append(_Job(target, ids, named[file.path] is not None, only))
    try:
        proven = asyncio.run(_prove_all(jobs, arguments))
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None
    problem = search_problem(requests.paths, files)
    shown, notes = scope.conclude([proven.get(file.path, file) for file in files], is_astray=bool(problem))
    report = Report(tuple(only_tests(file, named.get(file.path)) for file in shown), problem=problem)
    is_verbose = arguments.verbose or sum(len(job.ids) for job in jobs) == 1
    return print_report(report, arguments.format, strict=arguments.strict, verbose=is_verbose, notes=notes)


def _check_options(targets: Sequence[Target], arguments: Namespace) -> None:
    try:
        for spec in {spec_for(target.path) for target in targets} if arguments.python else ():
            if spec.has_front_end:
                runner_of(spec).check_options(proof_options(targets[0].settings, arguments.python))
    except ProofError as error:
        raise UsageError(str(error)) from None


async def _prove_all(jobs: Sequence[_Job], arguments: Namespace) -> dict[str, FileResult]:
    task = asyncio.current_task()
    if task and os.name == "posix":
        # Like Ctrl-C, these must end the children first.
        for number in (signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
    with ProgressBar("Proving tests", sum(len(job.ids) for job in jobs)) as bar, sharing_copies():
        async with aclosing(Reviewer()) as reviewer:
            return {job.target.path: await _prove_file(reviewer, job, arguments, bar) for job in jobs}


async def _prove_file(reviewer: Reviewer, job: _Job, arguments: Namespace, bar: ProgressBar) -> FileResult:
    settings = job.target.settings
    analysed = job.analysed or analyse_path(job.target.path, settings)
    options = proof_options(settings, arguments.python, arguments.timeout)
    result = await reviewer.prove(
        analysed, job.ids, settings, options, lambda _: bar.advance(), reuses=not job.is_named
    )
    return apply_policy(analysed.source, result, settings)
