"""`bot eval --suite center`, which has no opponents, maps or profiles."""

from dataclasses import asdict
from pathlib import Path

from combobot.arena.jobs.executor import Executor
from combobot.arena.jobs.job import InChild
from combobot.support import terminal
from combobot.support.files import sha256

NAME = "center"
GAMES = 100
GAMES_PER_JOB = 25
UNIT = "kills per game"


def evaluate(
    models: Path | None, device: str, games: int, seed: int, executor: Executor, as_json: bool
) -> None:
    from combobot.agent.vision.model_files import model_path
    from combobot.arena.evaluation.center import play
    from combobot.arena.evaluation.statistics import estimate
    from combobot.arena.evaluation.suites import match_seed

    model = model_path(models, "drqn")
    seeds = [match_seed(seed, number) for number in range(games)]
    jobs = [
        (model, device, seeds[start : start + GAMES_PER_JOB])
        for start in range(0, len(seeds), GAMES_PER_JOB)
    ]
    rows: list[dict[str, int]] = []
    with terminal.progress_bar(NAME, len(jobs)) as advance:
        for outcome in executor.run(InChild(play), jobs):
            if outcome.error is not None:
                raise outcome.error
            rows += outcome.value
            advance(f"{len(rows)} games")
    kills = [row["score"] for row in rows]
    if as_json:
        heading = {"suite": NAME, "unit": UNIT, "mode": "single player", "seed": seed}
        terminal.print_json(
            {
                **heading,
                "models": {model.name: sha256(model)},
                "score": asdict(estimate(kills)),
                "worst": min(kills),
                "count": len(rows),
                "matches": sorted(rows, key=lambda row: seeds.index(row["seed"])),
            }
        )
    else:
        row = NAME, len(rows), estimate(kills), min(kills), max(kills)
        terminal.print_table(("suite", "games", f"{UNIT} (95%)", "worst", "best"), [row])
