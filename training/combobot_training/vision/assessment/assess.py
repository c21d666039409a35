"""All the figures of `bot assess`, from the ONNX files as the runtime runs them."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from combobot.agent.spec import AgentSpec
from combobot.agent.vision.sight import Attention, NetworkSight, open_sight
from combobot.arena.evaluation.suites import PreparedSuite
from combobot.arena.jobs.executor import Executor
from combobot.arena.jobs.job import InChild
from combobot.engine.setup import Setup
from combobot.support.errors import CheckFailed, EngineLost
from combobot.support.files import make_folder, sha256
from combobot.support.terminal import progress_bar
from combobot.world.detections import Space
from combobot.world.kinds import ENEMY
from combobot.world.observation import FRAME_HEIGHT, Observation, Rendering, Status
from combobot_training.vision.assessment.false_enemies import count_false_enemies
from combobot_training.vision.assessment.pictures import draw_curves, draw_errors
from combobot_training.vision.data.collect import collect
from combobot_training.vision.data.record import Recording
from combobot_training.vision.data.shard import Shard
from combobot_training.vision.scoring import (
    MIN_HEIGHT_PX,
    MIN_SCORE,
    FrameResult,
    Tally,
    counted,
    depth_errors,
    match,
)

LARGE_PX = 20
SIZES_PX = (MIN_HEIGHT_PX, 13, LARGE_PX, 40, 80, FRAME_HEIGHT + 1)
MIN_THING_AREA_PX = 40
FAR_UNITS = (620.0, 1100.0)
FAR_MIN_HEIGHT_PX = 6.0  # A whole enemy at the far end is 7 pixels tall.
FAR_ALARMS_PER_FRAME = 0.05

# A suite's fixed test set is every sixth tic of seeded games under the suite's own rules.
SEED = 2019
STEP_TICS = 2
LIMIT_MINUTES = 60.0  # A game ends sooner, when it has its frames.
# The first round records this many frames for each enemy wanted. A rate of 0.01 false alarms a
# frame takes many frames to measure.
FRAMES_PER_ENEMY = 3
MOST_ROUNDS = 10


def assess(
    course: PreparedSuite,
    player: AgentSpec,
    enemies: int,
    minutes: float,
    out: Path,
    executor: Executor,
) -> dict[str, Any]:
    sight = open_sight(player.vision, player.device, MIN_SCORE)
    setups = [course.setup(n, SEED, minutes) for n in range(len(course.suite.maps))]
    shards = record_test_set(course, sight.rendering, enemies, make_folder(out, "frames"), executor)
    answers, spaces = _answers(sight, shards)
    tallies = {
        f"{overlap:.0%} overlap{note}": match(
            answers[ENEMY], overlap, partial(counted, min_height_px=min_px)
        )
        for overlap in (0.5, 0.7)
        for note, min_px in (("", MIN_HEIGHT_PX), (f", from {LARGE_PX} px", LARGE_PX))
    }
    tallies = {name: tally for name, tally in tallies.items() if tally.truths}
    if not tallies:
        raise CheckFailed("no enemy came into view on these maps")
    plain, threshold = tallies["50% overlap"], player.profile.tracker.confirm_score
    draw_curves(tallies, out / f"{course.suite.name}-curves.png")
    draw_errors(plain, out / f"{course.suite.name}-errors.jpg")
    return {
        "test_set": {
            "frames": plain.frames,
            "enemies": len(plain.truths),
            "id": fingerprint(shards),
        },
        "miss_rate": {name: tally.log_average_miss_rate() for name, tally in tallies.items()},
        "threshold": threshold,
        "recall_by_height_px": _recall_by_height(plain, threshold),
        "far_enemies": _far_enemies(answers[ENEMY]),
        "other_kinds": {
            kind: _recall_and_alarms(answers[kind], player.profile.tracker.min_score)
            for kind in answers
            if kind != ENEMY
        },
        "tracked": _false_enemies(player, setups, executor),
        "depth": depth_errors([(one.depth, one.walk, one.pitch_deg) for one in spaces], shards),
    }


def record_test_set(
    course: PreparedSuite, rendering: Rendering, enemies: int, folder: Path, executor: Executor
) -> list[Shard]:
    """Play the maps in turn until there are enough enemies. Games in `folder` are reused."""
    maps, shards = course.suite.maps, list[Shard]()
    frames = -(-FRAMES_PER_ENEMY * enemies // len(maps))
    files = "-".join(sha256(path)[:8] for path in course.files.paths)
    for start in range(0, MOST_ROUNDS * len(maps), len(maps)):
        recordings = []
        for number, name in enumerate(maps, start):
            setup = course.setup(number, SEED, LIMIT_MINUTES)
            key = f"{course.suite.name}-{name}"
            title = f"{key}-{files}-{number}-{frames}{'-sharp' * rendering.sharp}"
            recordings.append(
                Recording(title, key, "check", setup, frames, STEP_TICS, rendering=rendering)
            )
        if crashed := collect(recordings, folder, executor):
            raise EngineLost(f"the test set is incomplete: {crashed[0]} crashed the engine")
        shards += [Shard.open(folder / recording.name) for recording in recordings]
        found = sum(counted(shard.box[shard.box_kind == ENEMY]).sum() for shard in shards)
        if found >= enemies:
            break
    return shards


def fingerprint(shards: Sequence[Shard]) -> str:
    """Return a hash that is equal for two test sets with the same labels."""
    return hashlib.sha256(
        b"".join(shard.box.astype("<i2").tobytes() for shard in shards)
    ).hexdigest()[:12]


def _answers(
    sight: NetworkSight, shards: Sequence[Shard]
) -> tuple[dict[str, list[FrameResult]], list[Space]]:
    answers, spaces = defaultdict(list), []
    with progress_bar("detecting", len(shards)) as advance:
        for shard in shards:
            for index in range(len(shard.frames)):
                seen = Observation(index, shard.frame(index), Status(), band=shard.band(index))
                found, space = sight.look(seen, True, Attention.THREATS)
                assert space is not None
                spaces.append(space)
                for kind in sight.models[0].metadata.labels:
                    answers[kind].append(FrameResult.of(shard, index, found, kind))
            advance(shard.map_key)
    return answers, spaces


def _far_enemies(answers: Sequence[FrameResult]) -> dict[str, float | None]:
    tally = match(answers, 0.5, partial(counted, min_height_px=FAR_MIN_HEIGHT_PX), FAR_UNITS)
    recall = 1 - tally.miss_rate(FAR_ALARMS_PER_FRAME) if tally.truths else None
    return {"boxes": len(tally.truths), "recall": recall}


def _recall_by_height(tally: Tally, threshold: float) -> dict[str, float]:
    heights, scores = np.array([(case.box[3], case.score) for case in tally.truths]).T
    bands = {f"{a:.0f}-{b - 1}": (heights >= a) & (heights < b) for a, b in pairwise(SIZES_PX)}
    return {
        name: float((scores[rows] >= threshold).mean())
        for name, rows in bands.items()
        if rows.any()
    }


def _recall_and_alarms(answers: Sequence[FrameResult], threshold: float) -> dict[str, float | None]:
    tally = match(answers, 0.5, counts=lambda boxes: boxes[:, 2] * boxes[:, 3] >= MIN_THING_AREA_PX)
    found = [case.score >= threshold for case in tally.truths]
    return {
        "boxes": len(found),
        "recall": sum(found) / len(found) if found else None,
        "false_per_frame": sum(case.score >= threshold for case in tally.alarms) / tally.frames,
    }


def _false_enemies(
    player: AgentSpec, setups: Sequence[Setup], executor: Executor
) -> dict[str, float]:
    haunted = frames = 0
    job = InChild(partial(count_false_enemies, player))
    with progress_bar("tracking", len(setups)) as advance:
        for outcome in executor.run(job, setups):
            found, seen = outcome.result()
            haunted, frames = haunted + found, frames + seen
            advance(outcome.spec.map)
    return {"frames": frames, "with_a_false_enemy": haunted, "share": haunted / max(1, frames)}
