"""`testcritic bench`."""

import asyncio
from argparse import Namespace
from collections.abc import Sequence
from contextlib import aclosing

from msgspec import to_builtins

from testcritic.base.errors import UsageError
from testcritic.bench.advice import conclude
from testcritic.bench.faults import KINDS, Kind
from testcritic.bench.figures import Figures, Unmeasured, as_json
from testcritic.bench.planting import PlantedFile, Recipe, plant
from testcritic.bench.trials import Bench, Judge
from testcritic.cli.exit_codes import EXIT_INCOMPLETE
from testcritic.cli.formats.bench_table import print_table
from testcritic.cli.formats.json import dumps
from testcritic.cli.parser import setting_overrides
from testcritic.cli.progress import ProgressBar
from testcritic.cli.selection import search_problem
from testcritic.cli.terminal import say, shown_path
from testcritic.pipeline.review import analyse_path, list_path
from testcritic.project.discovery import Target, find_targets
from testcritic.project.settings import ModelSettings, load_settings
from testcritic.proof.options import proof_options
from testcritic.proof.scratch import sharing_copies

SCHEMA = 1


def run(arguments: Namespace) -> int:
    judge = _judge(arguments)
    recipe = Recipe(arguments.plant, _kinds(arguments.kinds), arguments.seed)
    overrides = setting_overrides(arguments)
    names = list(dict.fromkeys(arguments.model or ()))
    overrides |= {"use_model": False} if judge == "analysis" else {"model": names[0]} if names else {}
    targets = find_targets(arguments.paths, overrides)
    if problem := search_problem(arguments.paths, (list_path(one.path, one.settings).result for one in targets)):
        say(problem)
        if arguments.format == "json":
            _print_json([], [], recipe, is_complete=False)
        return EXIT_INCOMPLETE
    models = [None] if judge == "analysis" else _models(targets, overrides, names)
    files, results = asyncio.run(_measure(targets, recipe, judge, models, arguments))
    is_complete = _is_complete(files, results)
    if arguments.format == "json":
        _print_json(files, results, recipe, is_complete)
    else:
        print_table(files, results)
    return 0 if is_complete else EXIT_INCOMPLETE


def _judge(arguments: Namespace) -> Judge:
    if arguments.no_model and arguments.judge == "model":
        raise UsageError("--no-model and --judge model contradict each other. Leave one out.")
    judge: Judge = "analysis" if arguments.no_model else arguments.judge
    return judge


def _kinds(given: Sequence[str] | None) -> tuple[Kind, ...]:
    names = {name.strip() for word in given or ["deleted"] for name in word.split(",")}
    if unknown := sorted(names - {*KINDS, "all"}):
        raise UsageError(f"--kinds: {unknown[0]!r} is not a kind. Choose from {', '.join(KINDS)} and all.")
    return tuple(kind for kind in KINDS if kind in names or "all" in names)


def _models(targets: Sequence[Target], overrides: dict[str, object], names: list[str]) -> list[ModelSettings]:
    for target in targets:
        if not target.settings.use_model:
            raise UsageError(f"Settings turn the model off for {shown_path(target.path)}. Pass --judge analysis.")
    first = targets[0].settings
    return [first.model, *(load_settings(first.project.root, overrides | {"model": name}).model for name in names[1:])]


async def _measure(
    targets: Sequence[Target],
    recipe: Recipe,
    judge: Judge,
    models: Sequence[ModelSettings | None],
    arguments: Namespace,
) -> tuple[list[PlantedFile], list[Figures | Unmeasured]]:
    files = []
    with ProgressBar("Planting and proving", len(targets)) as bar, sharing_copies():
        for target in targets:
            settings = target.settings
            options = proof_options(settings, arguments.python, arguments.timeout)
            files.append(await plant(analyse_path(target.path, settings), settings, recipe, options))
            bar.advance()
    usable = [file for file in files if not file.problem]
    return files, [await _trial(Bench(usable, judge, model), len(usable), arguments.runs) for model in models]


async def _trial(bench: Bench, files: int, runs: int) -> Figures | Unmeasured:
    async with aclosing(bench):
        if warning := await bench.budget_warning(runs):
            say(warning)
        with ProgressBar("Reviewing", files * runs) as bar:
            trial = await bench.run(runs, bar.advance)
    return conclude(trial)


def _is_complete(files: Sequence[PlantedFile], results: Sequence[Figures | Unmeasured]) -> bool:
    """A model that answers badly has been measured. One that could not be asked has not."""
    is_unheard = any(isinstance(result, Unmeasured) for result in results)
    return any(file.plants for file in files) and not any(file.problem for file in files) and not is_unheard


def _print_json(
    files: Sequence[PlantedFile], results: Sequence[Figures | Unmeasured], recipe: Recipe, is_complete: bool
) -> None:
    shown = list(map(as_json, results))
    for case in (case for one in shown if one["measured"] for case in one["missed"] + one["flagged_unplanted"]):
        case["path"] = shown_path(case["path"])
    report = {
        "schema": SCHEMA,
        "complete": is_complete,
        "seed": recipe.seed,
        "replaced": sum(file.replaced for file in files),
        "files": [
            {
                "path": shown_path(file.source.path),
                "problem": file.problem,
                "shortfall": file.shortfall,
                "plants": to_builtins(file.plants),
                "replaced": file.replaced,
            }
            for file in files
        ],
        "results": shown,
    }
    print(dumps(report))
