"""A suite's fixed test set: every sixth tic of seeded games under the suite's own rules."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from combobot.arena.evaluation.suites import PreparedSuite
from combobot.arena.jobs.executor import Executor
from combobot.support.errors import EngineLost
from combobot.support.files import sha256
from combobot.world.kinds import ENEMY
from combobot.world.observation import Rendering
from combobot_training.vision.data.collect import collect
from combobot_training.vision.data.record import Recording
from combobot_training.vision.data.shard import Shard
from combobot_training.vision.scoring import counted

SEED = 2019
STEP_TICS = 2
MINUTES = 60.0  # This is only a limit, since a game ends when it has its frames.
# The first round records this many frames for each enemy wanted. A rate of 0.01 false alarms a
# frame takes many frames to measure.
FRAMES_PER_ENEMY = 3
MOST_ROUNDS = 10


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
            setup = course.setup(number, SEED, MINUTES)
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
