"""`testcritic prove`: settles verdicts by running the tests against broken code."""

import asyncio
import os
import signal
from argparse import Namespace
from collections.abc import Sequence
from contextlib import aclosing
from difflib import get_close_matches

from msgspec.structs import replace

from testcritic.base.errors import UsageError
from testcritic.cli.parser import setting_overrides
from testcritic.cli.progress import ProgressBar
from testcritic.cli.report import print_report
from testcritic.cli.selection import search_problem
from testcritic.cli.terminal import shown_path
from testcritic.ir.frontend import Analysed
from testcritic.languages import SPECS
from testcritic.pipeline.policy import apply_policy
from testcritic.pipeline.review import Reviewer, analyse_path
from testcritic.project.discovery import find_targets
from testcritic.project.settings import Settings
from testcritic.proof.options import ProofError, proof_options
from testcritic.proof.runner import runner_of
from testcritic.proof.scratch import sharing_copies
from testcritic.results.types import FileResult, Report


def run(arguments: Namespace) -> int:
    requests = [_split(given) for given in arguments.paths]
    paths = [path for path, _ in requests]
    overrides = setting_overrides(arguments) | {"use_model": False}
    targets = find_targets(paths, overrides)
    whole = {
        os.path.realpath(one.path) for one in find_targets([path for path, name in requests if not name], overrides)
    }
    jobs = []
    for target in targets:
        names = [name for path, name in requests if name and os.path.realpath(path) == os.path.realpath(target.path)]
        analysed = analyse_path(target.path, target.settings)
        chosen = {test_id for name in names for test_id in _ids_named(name, analysed.result)}
        jobs.append((target.settings, analysed, None if os.path.realpath(target.path) in whole else chosen))
    if arguments.python and targets:
        try:
            for spec in SPECS:
                if spec.runner:
                    runner_of(spec).check_options(proof_options(targets[0].settings, arguments.python))
        except ProofError as error:
            raise UsageError(str(error)) from None
    try:
        files = asyncio.run(_prove_all(jobs, arguments))
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None
    report = Report(files, problem=search_problem(paths, (analysed.result for _, analysed, _ in jobs)))
    return print_report(report, arguments.format, strict=arguments.strict, verbose=arguments.verbose)


def _split(given: str) -> tuple[str, str]:
    path, separator, name = given.partition("::")
    if separator and (not name or os.path.isdir(path)):
        raise UsageError(f"{given} names no test. Write FILE::TEST, with an id from `testcritic list`.")
    return path, name


def _ids_named(name: str, file: FileResult) -> list[str]:
    """A name may be a class or a suite, and may carry the parameters or the subtest that a runner printed."""
    ids = [test.id for test in file.tests]
    bare = name if name in ids else name.partition("[")[0].partition("/")[0]
    found = [one for one in ids if one == bare or one.startswith((f"{bare}::", f"{bare}."))]
    if (file.listed or file.tests) and not found:
        close = get_close_matches(name, ids, n=1)
        cure = f"Did you mean {close[0]}?" if close else "`testcritic list` shows its tests."
        raise UsageError(f"{shown_path(file.path)} has no test {name}. {cure}")
    return found


async def _prove_all(
    jobs: Sequence[tuple[Settings, Analysed, set[str] | None]], arguments: Namespace
) -> tuple[FileResult, ...]:
    task = asyncio.current_task()
    if task and os.name == "posix":
        # Like Ctrl-C, these must end the children first.
        for number in (signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
    total = sum(len(analysed.result.tests if only is None else only) for _, analysed, only in jobs)
    with ProgressBar("Proving tests", total) as bar, sharing_copies():
        async with aclosing(Reviewer()) as reviewer:
            return tuple([await _prove_file(reviewer, *job, arguments, bar) for job in jobs])


async def _prove_file(
    reviewer: Reviewer,
    settings: Settings,
    analysed: Analysed,
    only: set[str] | None,
    arguments: Namespace,
    bar: ProgressBar,
) -> FileResult:
    options = proof_options(settings, arguments.python, arguments.timeout)
    result = await reviewer.prove(analysed, only, settings, options, lambda _: bar.advance())
    if only is not None:
        result = replace(result, tests=tuple(test for test in result.tests if test.id in only), findings=())
    return apply_policy(analysed.source, result, settings)
