"""`testcritic list`: the tests of each file, as its runner would name them."""

from argparse import Namespace

from testcritic.cli.formats import ReportOptions
from testcritic.cli.report import exit_code
from testcritic.cli.selection import search_problem
from testcritic.cli.terminal import plain, plain_path, say, shown_path
from testcritic.pipeline.batch import list_targets
from testcritic.project.discovery import find_targets
from testcritic.results.types import Report


def run(arguments: Namespace) -> int:
    targets = find_targets(arguments.paths, {"use_model": False})
    files = list_targets(targets, arguments.jobs)
    report = Report(tuple(files), problem=search_problem(arguments.paths, files))
    notes = [report.problem] if report.problem else []
    for note in notes:
        say(note)
    if arguments.format == "json":
        from testcritic.cli.formats.json import render_listing

        print(render_listing(report, ReportOptions(notes=notes)))
    else:
        _print_ids(report)
    return exit_code(report)


def _print_ids(report: Report) -> None:
    for file in report.files:
        if not file.listed:
            say(f"{shown_path(file.path)}: not listed. {file.problem}")
        path = plain_path(file.path)
        for test in file.tests:
            print(f"{path}::{plain(test.id)}")
