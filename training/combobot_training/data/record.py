"""Recording one shard, in an engine's child process."""

import random
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from combobot.engine import child
from combobot.engine.lockstep import lockstep_game
from combobot.engine.setup import Setup
from combobot.engine.wad import Wad
from combobot.policy.assembly import assemble
from combobot.world.controls import Controls
from combobot.world.errors import EngineLost
from combobot.world.observation import FRAME_WIDTH, Observation
from combobot.world.sighting import Truth
from combobot_training.data.collect import Recording
from combobot_training.data.remix import Remix, RemixSettings
from combobot_training.data.rover import Rover
from combobot_training.data.shard import ShardWriter

KEEP_EVERY_TICS = 6


def record(recording: Recording, folder: Path) -> None:
    rng = random.Random(recording.setup.seed)
    setup = _remixed(recording.setup, rng) if recording.remix else recording.setup
    act = _actor(recording, rng)
    writer = ShardWriter(folder, recording.frames)
    kept_tic = 0
    hears = recording.player is not None and recording.player.profile.hears
    with lockstep_game(setup, with_truth=True, drawing=recording.drawing, hears=hears) as game:
        for observation in game:
            truth = game.truth()
            if observation.tic - kept_tic >= KEEP_EVERY_TICS and not observation.status.dead:
                kept_tic = observation.tic
                if not _blinded(truth) or rng.random() < recording.blinded_share:
                    writer.add(observation.frame, truth)
                child.report(kept_tic)
                if len(writer) == recording.frames:
                    break
            game.act(act(observation, truth), recording.step_tics)
    if not writer:
        raise EngineLost("the game ended before its first frame")
    writer.finish(recording.map_key, recording.split, setup.seed)


def _blinded(truth: Truth) -> bool:
    return any(box.kind == "TeleportFog" and box.width > FRAME_WIDTH / 2 for box in truth.boxes)


def _remixed(setup: Setup, rng: random.Random) -> Setup:
    path = Path("remix.wad").absolute()
    remix = Remix(Wad.open(setup.files.iwad), rng, RemixSettings())
    path.write_bytes(remix.wad(Wad.open(setup.files.wad), setup.map))
    return replace(setup, files=replace(setup.files, wad=path))


def _actor(recording: Recording, rng: random.Random) -> Callable[[Observation, Truth], Controls]:
    if recording.player is None:
        return Rover(rng).act
    scheduler = assemble(recording.player, recording.setup.seed).scheduler
    return lambda observation, _: scheduler.act(observation)
