"""`bot experiment` and `bot tune`. Importing this loads no torch."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, Typer

from combobot.arena.jobs.executor import open_executor
from combobot.support import options, terminal
from combobot.support.errors import BadInput
from combobot.support.extras import require_extra
from combobot_training.commands.shared import RUNS, Assignments, Maps, Threads, Wads

if TYPE_CHECKING:
    from combobot_experiments.findings import Findings
    from combobot_experiments.lab import Lab

Out = Annotated[Path, Option(help="For the runs, table.md and plot.png.", metavar="DIR")]
Variants = Annotated[
    list[str] | None, Option("--variant", help="Only this; repeatable.", metavar="NAME")
]
Seeds = Annotated[int, Option(min=1, max=100, help="Runs of each variant.", metavar="N")]


@dataclass(frozen=True)
class Experiment:
    """The options of every experiment."""

    budget: Annotated[
        float, Option(help="Scales the games; 1 is the manual's size.", metavar="X")
    ] = 1.0
    workers: options.Workers = None
    cluster: options.Cluster = None
    as_json: options.Json = False

    def __post_init__(self) -> None:
        require_extra("train")

    def for_training(self) -> dict[str, Any]:
        return {}

    def conduct(self, out: Path, run: Callable[["Lab"], "Findings"]) -> None:
        from combobot_experiments.lab import Budget, Lab

        budget = Budget(self.budget)
        with TemporaryDirectory() as scratch, open_executor(self.workers, self.cluster) as executor:
            findings = run(Lab(out, budget, executor, Path(scratch), **self.for_training()))
        paths = {name: str(path) for name, path in findings.write(out).items()}
        if self.as_json:
            tables = [table.plain() for table in findings.tables]
            terminal.print_json({"budget": self.budget, "tables": tables, **paths})
            return
        for table in findings.tables:
            terminal.print_text(f"{table.title}:")
            terminal.print_table(table.headers, table.texts)
        terminal.print_text(f"Wrote {' and '.join(paths.values())}")


@dataclass(frozen=True)
class Learning(Experiment):
    """The options of an experiment that trains."""

    assignments: Assignments = None
    device: options.DeviceName = "auto"
    threads: Threads = None

    def for_training(self) -> dict[str, Any]:
        return {"changes": self.assignments or (), "device": self.device, "threads": self.threads}


def center(
    given: Learning, out: Out = RUNS / "center", variants: Variants = None, seeds: Seeds = 2
) -> None:
    """Plain, Double-Q and prioritised learners, with and without snapshot cycles."""
    from combobot_experiments.center import run

    given.conduct(out, lambda lab: run(lab, variants or (), seeds))


def curves(
    given: Learning, out: Out = RUNS / "curves", variants: Variants = None, seeds: Seeds = 2
) -> None:
    """Learning curves with Combo-Actions, without Rotate, and with primitive actions."""
    from combobot_experiments.curves import run

    given.conduct(out, lambda lab: run(lab, variants or (), seeds))


def eight_agents(
    given: Experiment, out: Out = RUNS / "eight-agents", models: options.Models = None
) -> None:
    """Learnt choice, Rotate and aim-ahead, each on and off, in the same games."""
    from combobot_experiments.eight_agents import run

    given.conduct(out, lambda lab: run(lab, models))


def self_play(given: Learning, out: Out = RUNS / "self-play", seed: options.Seed = 0) -> None:
    """Train the champion's supervisor on against itself, and compare it with the original."""
    from combobot_experiments.self_play import run

    given.conduct(out, lambda lab: run(lab, seed))


def skills(
    given: Experiment,
    out: Out = RUNS / "skills",
    variants: Variants = None,
    models: options.Models = None,
) -> None:
    """What each of the champion's skills is worth."""
    from combobot_experiments.skills import run

    given.conduct(out, lambda lab: run(lab, variants or (), models))


def tune(
    profile: Annotated[
        str, Option(help="A name or a .py file.", metavar="P")
    ] = "champion-scripted",
    settings: Annotated[
        list[str] | None,
        Option("--setting", help="Repeatable. Default: twelve of the champion's.", metavar="NAME"),
    ] = None,
    wad: Wads = None,
    more: options.MoreFiles = None,
    iwad: options.IwadFile = None,
    map_names: Maps = None,
    models: options.Models = None,
    generations: Annotated[int, Option(min=1, max=10**4, metavar="N")] = 27,
    population: Annotated[
        int, Option(min=4, max=1000, help="Games in a generation.", metavar="N")
    ] = 16,
    minutes: Annotated[float, Option(help="Of a game.", metavar="X")] = 1.0,
    out: Annotated[Path, Option(help="For tuned.py and the journal.", metavar="DIR")] = Path(
        "tuning"
    ),
    seed: options.Seed = 0,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Search for better settings of a profile. Run the same command again to resume."""
    require_extra("tune")
    from combobot.agent.spec import AgentSpec
    from combobot_experiments import tuning
    from combobot_training.common.maps import default_wads, training_maps

    player = AgentSpec.checked(profile, models, "cpu")
    if player.source == (out / "tuned.py").absolute():
        raise BadInput(f"{profile} would be overwritten: choose another --out")
    names = dict.fromkeys(name.lower() for name in settings or tuning.DEFAULT_SETTINGS)
    search = tuning.Search(tuple(names), population, minutes, seed)
    with TemporaryDirectory() as scratch, open_executor(workers, cluster) as executor:
        wads = wad or default_wads(deathmatch_only=True)
        maps = training_maps(wads, map_names or (), iwad, Path(scratch), more or ())
        tuned = tuning.tune(player, maps, search, generations, out, executor)
    result = {**vars(tuned), "path": str(tuned.path)}
    rows = [(name, tuned.before[name], value) for name, value in tuned.after.items()]
    terminal.print_result(as_json, result, (str(tuned.path), "before", "after"), rows)


experiment = Typer(help="The papers' experiments, and ours. Run the same command again to resume.")
for command in (center, curves, eight_agents, self_play, skills):
    experiment.command()(options.with_option_group(command))
app = Typer()
app.add_typer(experiment, name="experiment")
app.command()(tune)
