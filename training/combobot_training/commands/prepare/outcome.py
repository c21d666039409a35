"""The end of `bot prepare`: paired games in the engine, and the better models into the folder."""

import logging
import zlib
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any

from combobot.agent.vision.model_files import shipped_models
from combobot.arena.evaluation.statistics import Estimate, estimate, verdict
from combobot.support.errors import BadInput
from combobot.support.files import replacing, sha256
from combobot_training.commands.train.recipe import result_of
from combobot_training.commands.train.stages import command_line

log = logging.getLogger(__name__)


def check_folder(out: Path, work: Path) -> None:
    if any(out.glob("*.onnx")) and not work.is_dir():
        raise BadInput(f"{out} holds models that would be replaced: choose another --out")


def compare_and_keep(
    bot: Any, flags: dict[str, Any], workers: object, trained: Path, out: Path
) -> dict[str, Any]:
    """Games that were played with the same models and rules count, also towards more pairs."""
    models = sorted(trained.glob("*.onnx"))
    terms = *command_line(flags | {"matches": []}), *map(sha256, models)
    games = trained.with_name(f"games-{zlib.crc32(repr(terms).encode()):08x}")
    log.info("comparing with the starting models, in %d paired games", flags["matches"])
    words = command_line(flags | {"models": trained.absolute(), "out": games, "workers": workers})
    played = result_of(bot, ["eval", *words, "--device=cpu"])
    rows = played["matches"]
    if "against" in played:
        before = [row["score"] for row in played["against"]["matches"]]
    else:
        per_minutes = float(played["unit"].split()[-2])
        before = [row["rival_frags"] * per_minutes / row["minutes"] for row in rows]
    after = [row["score"] for row in rows]
    difference = estimate([new - old for new, old in zip(after, before, strict=True)])
    source = shipped_models() if difference.mean < 0 else trained
    with ExitStack() as files:
        for path in models:
            file = files.enter_context(replacing(out / path.name))
            file.write((source / path.name).read_bytes())
            file.flush()
    return {
        "unit": played["unit"],
        "before": asdict(estimate(before)),
        "after": asdict(estimate(after)),
        "difference": asdict(difference),
        "pairs": len(rows),
        "verdict": verdict(difference),
        "kept": "trained" if source == trained else "start",
    }


def describe(result: dict[str, Any], out: Path) -> list[str]:
    lines = [f"{key}: {Estimate(**result[key])}" for key in ("before", "after", "difference")]
    heading = f"{result['unit']} (95%), in {result['pairs']} paired lockstep games"
    if result["kept"] == "start":
        ending = f"The starting models scored more, so {out} holds those."
    else:
        ending = f"{out} holds the trained models."
    if result["verdict"] == "undecided":
        ending += " The difference may be chance: more --pairs would narrow it."
    return [heading, *lines, ending]
