"""The report for a terminal: one column for each judge."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.table import Table
from rich.text import Text

from testcritic.base.wording import counted
from testcritic.bench.faults import Kind
from testcritic.bench.figures import CONFIDENCE, Case, Figures, Rate, Unmeasured
from testcritic.bench.planting import PlantedFile
from testcritic.cli.terminal import Screen, plain, plain_path

Row = tuple[str, Callable[[Figures], str]]

# Wide enough that a piped table never wraps its figures.
_PIPED_WIDTH = 400


def print_table(files: Sequence[PlantedFile], results: Sequence[Figures | Unmeasured]) -> None:
    screen = Screen()
    measured = [result for result in results if isinstance(result, Figures)]
    if measured:
        print(screen.paragraph(_summary(files, measured[0].runs)))
        _print_columns(measured)
    for line in (*_notes(files, results, screen), *_cases(measured, screen)):
        print(line)
    for result in results:
        print(screen.paragraph(result.advice, label="Advice:"))


def _print_columns(results: Sequence[Figures]) -> None:
    table = Table(box=SIMPLE_HEAD, pad_edge=False)
    table.add_column("")
    for figures in results:
        table.add_column(Text(plain(_name(figures))), justify="right", overflow="fold")
    for label, cell in _rows(results[0]):
        table.add_row(label, *(Text(cell(figures)) for figures in results))
    console = Console()
    console.width = console.width if console.is_terminal else _PIPED_WIDTH
    console.print(table)


def _name(figures: Figures | Unmeasured) -> str:
    if figures.model is None:
        return "analysis"
    return f"analysis + {figures.model}" if figures.judge == "all" else figures.model


def _summary(files: Sequence[PlantedFile], runs: int) -> str:
    plants, replaced = sum(len(file.plants) for file in files), sum(file.replaced for file in files)
    return (
        f"Planted {counted(plants, 'proven fault')} in {counted(sum(bool(file.plants) for file in files), 'file')}; "
        f"{replaced} more could not be proven. Counts are summed over {counted(runs, 'run')}, "
        f"with {CONFIDENCE:.0%} intervals in brackets."
    )


def _rows(sample: Figures) -> Iterator[Row]:
    yield "Plants caught", lambda one: _of(one.caught, one.planted, one.catch_rate)
    yield from ((f"  {kind}", partial(_of_kind, kind)) for kind in sample.kinds)
    yield "Flags on unplanted tests", lambda one: _of(one.false_flags, one.unplanted, one.false_flag_rate)
    yield "Tests judged", lambda one: _of(one.tests_judged, one.tests_listed, one.judged_rate)
    if sample.model is not None:
        yield from _model_rows(sample)
    yield "Agreement between runs", lambda one: _share(one.agreement) or "n/a"
    yield "Time", lambda one: f"{one.seconds:,.1f} s"


def _model_rows(sample: Figures) -> Iterator[Row]:
    yield "Before the second question", lambda _: ""
    yield "  plants caught", lambda one: f"{one.before_second_question.caught}/{one.planted}"
    yield from ((f"    {kind}", partial(_of_kind_at_first, kind)) for kind in sample.kinds)
    yield "  flags on unplanted tests", lambda one: f"{one.before_second_question.false_flags}/{one.unplanted}"
    yield "  tests judged", lambda one: f"{one.before_second_question.tests_judged}/{one.tests_listed}"
    yield "Answers that did not parse", lambda one: str(one.unreadable_answers)
    yield "Re-asks", lambda one: str(one.reasks)
    yield "Fallbacks: plain, tool loop", lambda one: f"{one.plain_calls}, {one.tool_loops}"
    yield "Calls", lambda one: f"{one.usage.calls:,}"
    yield "Tokens: in, out", lambda one: f"{one.usage.input_tokens:,}, {one.usage.output_tokens:,}"
    yield "Cost", lambda one: "cost unavailable" if one.usage.cost_usd is None else f"${one.usage.cost_usd:,.4f}"


def _of_kind(kind: Kind, figures: Figures) -> str:
    tally = figures.kinds[kind]
    return _of(tally.caught, tally.planted, tally.catch_rate)


def _of_kind_at_first(kind: Kind, figures: Figures) -> str:
    return f"{figures.kinds[kind].caught_before_second_question}/{figures.kinds[kind].planted}"


def _of(hits: int, total: int, rate: Rate | None) -> str:
    return f"{hits:,}/{total:,}  {_share(rate)}".rstrip()


def _share(rate: Rate | None) -> str:
    return f"{_percent(rate.share)} [{_percent(rate.low)}, {_percent(rate.high)}]" if rate else ""


def _percent(share: float) -> str:
    """Rounding must not turn "a few" into "none", or "most" into "all"."""
    return f"{share:.1%}" if 0 < share < 0.01 or 0.99 < share < 1 else f"{share:.0%}"


def _notes(files: Sequence[PlantedFile], results: Sequence[Figures | Unmeasured], screen: Screen) -> Iterator[str]:
    for file in files:
        path = plain_path(file.source.path)
        if file.problem:
            yield screen.paragraph(f"{path}: {file.problem}", label="Left out:", style="yellow")
        elif file.shortfall:
            yield screen.paragraph(f"{path}: {file.shortfall}", label="Short:")
    for figures in results:
        name = _name(figures)
        for gap in figures.unjudged:
            yield screen.paragraph(f"{gap.tests:,} by {name} ({gap.cause}). {gap.detail}", label="Unjudged:")
    if withheld := max(result.withheld for result in results):
        text = f"{counted(withheld, 'test')}, since the model may not read them or code that they use."
        yield screen.paragraph(text, label="Not counted:")


def _cases(results: Sequence[Figures], screen: Screen) -> Iterator[str]:
    for figures in results:
        name = _name(figures)
        yield from _listed(f"Plants that {name} missed:", figures.missed, screen)
        yield from _listed(f"Unplanted tests that {name} flagged; some may be real:", figures.flagged_unplanted, screen)
    if any(figures.model and figures.usage.cost_usd is None for figures in results):
        yield screen.paragraph("Set `input-price` and `output-price` to see the cost.")


def _listed(title: str, cases: Sequence[Case], screen: Screen) -> Iterator[str]:
    if cases:
        yield screen.paint(plain(title), "bold")
    for case in cases:
        where = f"{plain_path(case.path)}::{case.test} ({counted(case.runs, 'run')})"
        yield screen.paragraph(f"{where}: {case.message or case.kind}", indent=2)
