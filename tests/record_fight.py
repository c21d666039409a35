"""Renews `fight.rec`: a second of the default player meeting an enemy, from a fresh start."""

import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from combobot.arena.bench import film
from combobot.engine.process import call_in_child
from combobot.engine.setup import GameFiles, Setup
from combobot.policy.assembly import assemble
from combobot.policy.player import Player
from combobot.view.moment import Moment, Opening
from combobot.view.recording import Recorder
from combobot.world.files import sha256

TICS, CALM_TICS, SEED = 36, 10, 1


def played(player, observations):
    assembly = assemble(player, SEED)
    for seen in observations:
        yield Moment.of(assembly, seen, assembly.scheduler.act(seen), 0.0)


def main():
    player, setup = Player.checked(device="cpu"), Setup(GameFiles.checked(), "map02", seed=SEED)
    with tempfile.TemporaryDirectory() as scratch:
        arguments = setup, player, 900, Path(scratch, "reel")
        reel = call_in_child(f"{film.__module__}:film", *arguments)
        seen = [replace(one, frame=one.frame.copy()) for one in reel]
    firing = [moment.controls.attack for moment in played(player, seen)]
    start = next(
        n
        for n in range(len(seen))
        if not any(firing[n : n + CALM_TICS]) and sum(firing[n : n + TICS]) >= 8
    )
    models = {path.name: sha256(path) for path in player.model_files}
    opening = Opening(player.profile_name, player.skill, SEED, models)
    with closing(Recorder(Path(__file__).with_name("fight.rec"), opening)) as recorder:
        for moment in played(player, seen[start : start + TICS]):
            recorder.add(moment)


if __name__ == "__main__":
    main()
