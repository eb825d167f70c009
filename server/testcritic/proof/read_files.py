"""Breaks what a test reaches by no call, such as a template or a program that it starts, by emptying the file."""

import os

from testcritic.languages import spec_for
from testcritic.languages.roles import role_of
from testcritic.proof.records import EMPTIED, Mutation
from testcritic.proof.runner import Runner
from testcritic.results.types import TestResult


async def emptied_files(runner: Runner, test: TestResult) -> list[Mutation]:
    """In the order in which a run reads them, which puts a program before its parts. Those that it names go first."""
    scratch = runner.scratch
    await scratch.forget_reads()
    await runner.run(test)
    paths = (path for path in scratch.files_read() if not runner.keeps_loaded(path))
    found = [os.path.relpath(path, scratch.copy) for path in paths if _is_subject(path, scratch.copy)]
    found.sort(key=lambda path: os.path.basename(path).partition(".")[0] not in runner.source.text)
    return [Mutation(path, EMPTIED, 1, "", f"`{os.path.basename(path)}` is empty", 3) for path in found]


def _is_subject(path: str, copy: str) -> bool:
    """Among the tests' own files, only a program can stand for the project. The rest is input."""
    is_program = spec_for(path).has_front_end or os.access(path, os.X_OK)
    return is_program or role_of(os.path.relpath(path, copy)) == "product"
