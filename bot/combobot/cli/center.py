"""`bot eval --suite center`, which has no opponents, maps or profiles."""

from dataclasses import asdict
from functools import partial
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
    jobs = [seeds[start : start + GAMES_PER_JOB] for start in range(0, games, GAMES_PER_JOB)]
    rows: list[dict[str, int]] = []
    with terminal.progress_bar(NAME, len(jobs)) as advance:
        for outcome in executor.run(InChild(partial(play, model, device)), jobs):
            rows += outcome.result()
            advance(f"{len(rows)} games")
    kills = [row["score"] for row in rows]
    result = {
        **{"suite": NAME, "unit": UNIT, "mode": "single player", "seed": seed},
        "models": {model.name: sha256(model)},
        "score": asdict(estimate(kills)),
        "worst": min(kills),
        "count": len(rows),
        "matches": sorted(rows, key=lambda row: seeds.index(row["seed"])),
    }
    headers = "suite", "games", f"{UNIT} (95%)", "worst", "best"
    row = NAME, len(rows), estimate(kills), min(kills), max(kills)
    terminal.print_result(as_json, result, headers, [row])
