"""`bot collect`: one shard a game, and games until there are enough frames."""

import logging
import random
import shutil
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from combobot.agent.spec import AgentSpec
from combobot.arena.jobs.executor import Executor
from combobot.arena.jobs.job import InChild
from combobot.engine.setup import Rules
from combobot.support.errors import BadInput, EngineLost
from combobot.support.terminal import progress_bar
from combobot.world.observation import Rendering
from combobot_training.common.maps import TrainingMap, checking_maps
from combobot_training.vision.data.record import Recording, record
from combobot_training.vision.data.shard import frame_bytes, recorded_contents

log = logging.getLogger(__name__)

SHARD_FRAMES = 500
BOTS = 14  # More bots than in a match give more enemies in each frame.
RULES = Rules(minutes=20, respawn_delay_s=1)
REMIXED_SHARE = 0.85
# The agent draws only particles, if anything. Others who use its detector may draw all of these.
CLUTTER = ("weapon", "crosshair", "decals", "particles", "effects_sprites", "corpses")
EXTRAS_SHARES = {("particles",): 0.6, (): 0.32, CLUTTER: 0.08}


def plan(
    maps: Sequence[TrainingMap],
    frames_per_map: int,
    seed: int,
    player: AgentSpec | None = None,
    remix: bool = True,
) -> Iterator[Recording]:
    checking = checking_maps([one.key for one in maps])
    for start in range(0, frames_per_map, SHARD_FRAMES):
        for one in maps:
            frames = min(SHARD_FRAMES, frames_per_map - start)
            name = f"{one.key}-{'own' if player else 'seed'}{seed}-{start}-{start + frames}"
            name += "" if remix else "-plain"
            rng = random.Random(name)
            (extras,) = rng.choices(list(EXTRAS_SHARES), list(EXTRAS_SHARES.values()))
            recording = Recording(
                name=name,
                map_key=one.key,
                split="check" if one.key in checking else "train",
                setup=one.game(RULES, BOTS, zlib.crc32(name.encode())),
                frames=frames,
                remix=(remix and rng.random() < REMIXED_SHARE) or one.foreign_textures,
                blinded_share=0.05,
                rendering=Rendering(sharp=True, extras=frozenset(extras)),
            )
            yield replace(recording, player=player, step_tics=1) if player else recording


def collect(recordings: Sequence[Recording], out: Path, executor: Executor) -> list[str]:
    """Record the shards that `out` lacks. Returns the maps that crashed the engine."""
    for one in recordings:
        if (contents := recorded_contents(out / one.name)) and contents != one.map_contents:
            raise BadInput(f"{out} holds frames of another {one.map_key}: choose another --out")
    missing = [one for one in recordings if not (out / one.name).exists()]
    needed = sum(one.frames * frame_bytes(one.rendering) for one in missing)
    if needed > shutil.disk_usage(out).free:
        raise BadInput(f"the frames need {needed / 1e9:.1f} GB, more than is free in {out}")
    crashed: set[str] = set()
    with progress_bar("collecting", len(recordings), len(recordings) - len(missing)) as advance:
        for outcome in executor.run(InChild(record), missing, scratch=out):
            if outcome.error is None:
                outcome.folder.chmod(out.stat().st_mode)
                outcome.folder.rename(out / outcome.spec.name)
            else:
                log.warning("skipping %s: %s", outcome.spec.map_key, outcome.error)
                crashed.add(outcome.spec.map_key)
            advance(outcome.spec.map_key)
    if not any((out / one.name).exists() for one in recordings):
        raise EngineLost("every map crashed the engine, so nothing was collected")
    return sorted(crashed)
