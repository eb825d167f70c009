"""`testcritic check`."""

from argparse import Namespace

from testcritic.batch import analyse_targets
from testcritic.cli.parser import setting_overrides
from testcritic.cli.progress import ProgressBar
from testcritic.cli.report import print_report
from testcritic.discovery import find_targets
from testcritic.verdicts import Report


def run(arguments: Namespace) -> int:
    targets = find_targets(arguments.paths, setting_overrides(arguments), arguments.force_exclude)
    with ProgressBar("Analysing files", len(targets)) as bar:
        files = analyse_targets(targets, bar.advance, arguments.jobs)
    return print_report(Report(tuple(files)), arguments.format, strict=arguments.strict, verbose=arguments.verbose)
