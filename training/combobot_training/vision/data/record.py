"""Recording one shard, in an engine's child process."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from combobot.agent.agent import load_agent
from combobot.agent.spec import AgentSpec
from combobot.engine.files.wad import Wad
from combobot.engine.lockstep import LockstepGame, lockstep_game
from combobot.engine.setup import Setup
from combobot.lockstep.loop import play
from combobot.support.errors import EngineLost
from combobot.world.controls import Controls
from combobot.world.detections import Truth
from combobot.world.observation import FRAME_WIDTH, PLAIN, Observation, Rendering
from combobot_training.common.maps import TrainingMap, describe_maps
from combobot_training.common.resuming import MAP_CONTENTS
from combobot_training.vision.data.remix import Remix, RemixSettings
from combobot_training.vision.data.rover import Rover
from combobot_training.vision.data.shard import ShardWriter, Split

KEEP_EVERY_TICS = 6


@dataclass(frozen=True)
class Recording:
    name: str
    map_key: str
    split: Split
    setup: Setup
    frames: int
    step_tics: int = 6  # The player decides once in this many tics.
    remix: bool = False
    blinded_share: float = 1.0  # We keep this share of the frames that our own teleport fog fills.
    rendering: Rendering = PLAIN
    player: AgentSpec | None = None  # This agent plays from pixels in the rover's place.

    @property
    def map_contents(self) -> str:
        one = TrainingMap(self.map_key, self.setup.files, self.setup.map)
        return str(describe_maps([one])[MAP_CONTENTS])


def record(recording: Recording, folder: Path) -> None:
    rng = random.Random(recording.setup.seed)
    setup = _remixed(recording.setup, rng) if recording.remix else recording.setup
    writer = ShardWriter(folder, recording.frames, recording.rendering)
    kept_tic = 0
    hears = recording.player is not None and recording.player.profile.hears
    with lockstep_game(setup, with_truth=True, rendering=recording.rendering, hears=hears) as game:
        decide = _driver(recording, game, rng)
        for tick in play(game, decide, hold_tics=lambda _: recording.step_tics):
            observation = tick.observation
            if observation.tic - kept_tic >= KEEP_EVERY_TICS and not observation.status.dead:
                kept_tic, truth = observation.tic, game.truth()
                if not _blinded(truth) or rng.random() < recording.blinded_share:
                    writer.add(observation, truth)
                if len(writer) == recording.frames:
                    break
    if not writer:
        raise EngineLost("the game ended before its first frame")
    writer.finish(recording.map_key, recording.split, setup.seed, recording.map_contents)


def _blinded(truth: Truth) -> bool:
    return any(box.kind == "TeleportFog" and box.width > FRAME_WIDTH / 2 for box in truth.boxes)


def _remixed(setup: Setup, rng: random.Random) -> Setup:
    path = Path("remix.wad").absolute()
    remix = Remix(Wad.open(setup.files.iwad), rng, RemixSettings())
    source = setup.files.maps[setup.map]
    path.write_bytes(remix.wad(source, setup.map))
    if source.path != setup.files.wad:  # The remix must be loaded after the file with the map.
        return replace(setup, files=replace(setup.files, more=(*setup.files.more, path)))
    return replace(setup, files=replace(setup.files, wad=path))


def _driver(
    recording: Recording, game: LockstepGame, rng: random.Random
) -> Callable[[Observation], Controls]:
    if recording.player is not None:
        return load_agent(recording.player, recording.setup.seed).act
    rover = Rover(rng)
    return lambda observation: rover.act(observation, game.truth())
