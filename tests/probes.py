"""Experiments on the engine, each to be called in an `EngineProcess`."""

import time

import numpy as np

from combobot.engine.guest import guest_game
from combobot.engine.setup import GameFiles
from combobot.world.controls import Controls


def turn_slowly(address):
    """Turn right and back, missing tics. Says how far each next frame is from the first."""
    with guest_game(GameFiles.checked(), address, "probe", False, 60) as game:
        while game.observe().tic < 90:  # until the teleport fog has cleared
            game.act(Controls())
        first, distances = game.observe().frame.astype(int), []
        for turn_deg in (90, -90) * 4:
            time.sleep(0.1)
            game.act(Controls(turn_deg=turn_deg))
            distances.append(float(np.abs(game.observe().frame - first).mean()))
    return distances
