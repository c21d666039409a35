"""Recording one shard, in an engine's child process."""

import random
from dataclasses import dataclass, replace
from pathlib import Path

from combobot.engine import child
from combobot.engine.lockstep import lockstep_game
from combobot.perception.truth import Noise, TruthSight
from combobot.policy.profiles import PAPER
from combobot.policy.scheduler import RandomChooser, Scheduler
from combobot.world.errors import EngineLost
from combobot_training.data.collect import Recording
from combobot_training.data.shard import ShardWriter


@dataclass(frozen=True)
class Sampling:
    enemy_every_tics: int = 3  # enemies are what the detector lacks
    empty_every_tics: int = 9
    use_every_tics: int = 20  # opens doors, so that more of the map is seen


def record(recording: Recording, folder: Path) -> None:
    """Play the paper's agent, choosing at random, so that the frames look like its own."""
    rng = random.Random(recording.setup.seed)
    sampling = Sampling()
    sight = TruthSight(rng, Noise())
    policy = Scheduler(PAPER, sight, RandomChooser(len(PAPER.combos), rng), rng)
    writer = ShardWriter(folder, recording.frames)
    kept_tic = 0
    with lockstep_game(recording.setup, with_truth=True) as game:
        for observation in game:
            sight.truth = truth = game.truth()
            gap = sampling.enemy_every_tics if truth.enemy_ids else sampling.empty_every_tics
            if not observation.status.dead and observation.tic - kept_tic >= gap:
                kept_tic = observation.tic
                writer.add(observation.frame, truth)
                child.report(kept_tic)
                if writer.full:
                    break
            controls = policy.act(observation)
            game.act(replace(controls, use=observation.tic % sampling.use_every_tics == 0))
    if not kept_tic:
        raise EngineLost("the game ended before its first frame")
    writer.finish(recording.map_key, recording.split, recording.setup.seed)
