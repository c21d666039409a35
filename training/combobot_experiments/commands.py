"""`bot experiment`. Importing this loads no torch."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from combobot.arena.jobs.executor import open_executor
from combobot.support import options, terminal
from combobot.support.extras import require_extra
from combobot_experiments.budget import Budget
from combobot_experiments.tune_command import tune
from combobot_training.commands.shared import Assignments, Threads

if TYPE_CHECKING:
    from combobot_experiments.findings import Findings
    from combobot_experiments.lab import Lab

app = Typer()
experiment = Typer(help="The papers' experiments, and ours. Run the same command again to resume.")
app.add_typer(experiment, name="experiment")
app.command()(tune)

RUNS = Path("runs")

Factor = Annotated[
    float, Option("--budget", help="Scales the games; 1 is the manual's size.", metavar="X")
]
Out = Annotated[Path, Option(help="For the runs, table.md and plot.png.", metavar="DIR")]
Variants = Annotated[
    list[str] | None, Option("--variant", help="Only this; repeatable.", metavar="NAME")
]
Seeds = Annotated[int, Option(min=1, max=100, help="Runs of each variant.", metavar="N")]


@experiment.command()
def center(
    budget: Factor = 1.0,
    out: Out = RUNS / "center",
    variants: Variants = None,
    seeds: Seeds = 2,
    assignments: Assignments = None,
    device: options.DeviceName = options.Device.AUTO,
    threads: Threads = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Plain, Double-Q and prioritised learners, with and without snapshot cycles."""
    with _lab(out, budget, workers, cluster, assignments, device, threads) as lab:
        from combobot_experiments.center import run

        _report(run(lab, variants or (), seeds), lab, as_json)


@experiment.command()
def curves(
    budget: Factor = 1.0,
    out: Out = RUNS / "curves",
    variants: Variants = None,
    seeds: Seeds = 2,
    assignments: Assignments = None,
    device: options.DeviceName = options.Device.AUTO,
    threads: Threads = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Learning curves with Combo-Actions, without Rotate, and with primitive actions."""
    with _lab(out, budget, workers, cluster, assignments, device, threads) as lab:
        from combobot_experiments.curves import run

        _report(run(lab, variants or (), seeds), lab, as_json)


@experiment.command()
def eight_agents(
    budget: Factor = 1.0,
    out: Out = RUNS / "eight-agents",
    models: options.Models = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Learnt choice, Rotate and aim-ahead, each on and off, in the same games."""
    with _lab(out, budget, workers, cluster) as lab:
        from combobot_experiments.eight_agents import run

        _report(run(lab, models), lab, as_json)


@experiment.command()
def self_play(
    budget: Factor = 1.0,
    out: Out = RUNS / "self-play",
    seed: options.Seed = 0,
    assignments: Assignments = None,
    device: options.DeviceName = options.Device.AUTO,
    threads: Threads = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Train the champion's supervisor on against itself, and compare it with the original."""
    with _lab(out, budget, workers, cluster, assignments, device, threads) as lab:
        from combobot_experiments.self_play import run

        _report(run(lab, seed), lab, as_json)


@experiment.command()
def skills(
    budget: Factor = 1.0,
    out: Out = RUNS / "skills",
    variants: Variants = None,
    models: options.Models = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """What each of the champion's skills is worth."""
    with _lab(out, budget, workers, cluster) as lab:
        from combobot_experiments.skills import run

        _report(run(lab, variants or (), models), lab, as_json)


@contextmanager
def _lab(
    out: Path,
    factor: float,
    workers: int | None,
    cluster: str | None,
    changes: list[str] | None = None,
    device: str = "cpu",
    threads: int | None = None,
) -> Iterator["Lab"]:
    budget = Budget(factor)
    require_extra("train")
    from combobot_experiments.lab import Lab

    with tempfile.TemporaryDirectory() as scratch, open_executor(workers, cluster) as executor:
        yield Lab(out, budget, executor, Path(scratch), changes or (), device, threads)


def _report(findings: "Findings", lab: "Lab", as_json: bool) -> None:
    paths = {name: str(path) for name, path in findings.write(lab.out).items()}
    if as_json:
        tables = [table.plain() for table in findings.tables]
        terminal.print_json({"budget": lab.budget.factor, "tables": tables, **paths})
        return
    for table in findings.tables:
        terminal.print_text(f"{table.title}:")
        terminal.print_table(table.headers, table.texts)
    terminal.print_text(f"Wrote {' and '.join(paths.values())}")
