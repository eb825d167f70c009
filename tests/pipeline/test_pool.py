import os
import signal
import sys

import pytest

from support.cli import ALWAYS_TRUE, NO_CHECK, SOUND, check_json, project, run_child
from testcritic.pipeline.pool import plan_batches
from testcritic.project.discovery import Target

DIES_ON_ONE_FILE = f"""
import os, sys
from testcritic.pipeline import batch
from testcritic.cli.main import main

def analyse_or_die(path, settings, analyse_path=batch.analyse_path):
    if "fatal" in path:
        os.kill(os.getpid(), {int(signal.SIGTERM)})
    return analyse_path(path, settings)

batch.analyse_path = analyse_or_die
sys.exit(main())
"""


def test_workers_give_the_same_report_as_one_process(tmp_path):
    texts = (SOUND, ALWAYS_TRUE, NO_CHECK, "def (")
    project(tmp_path, {f"{number % 3}/test_{number}.py": texts[number % 4] for number in range(20)})
    pooled = run_child(tmp_path, "check", "--no-model", "--format", "json", "--jobs", "3")
    assert pooled == check_json(tmp_path, "--no-cache", "--jobs", "1")


@pytest.mark.skipif(sys.platform != "linux", reason="the fault reaches a worker only through fork")
def test_worker_that_dies_costs_only_the_file_in_hand(tmp_path):
    project(tmp_path, {f"test_{number}.py": SOUND for number in range(60)} | {"test_1_fatal.py": SOUND})
    arguments = ("check", "--no-model", "--format", "json", "--jobs", "2")
    result = run_child(tmp_path, *arguments, command=(sys.executable, "-c", DIES_ON_ONE_FILE))
    assert (result.code, len(result.paths)) == (3, 61)
    assert [file["path"] for file in result.report["files"] if not file["listed"]] == ["test_1_fatal.py"]


def test_heaviest_batch_goes_first_and_folders_stay_together():
    sizes = {"a/1": 10, "b/1": 30, "a/2": 25, "c/huge": 1500, "c/small": 5}
    targets = [Target(os.path.abspath(name), None) for name in sizes]
    batches = plan_batches(targets, list(sizes.values()), workers=2)
    assert [[list(sizes)[index] for index in batch] for batch in batches] == [
        ["c/huge"],
        ["a/2", "a/1"],
        ["b/1"],
        ["c/small"],
    ]
