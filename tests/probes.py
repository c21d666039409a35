"""Experiments on the engine, each to be called in an `EngineProcess`."""

import random
import time

import numpy as np
from vizdoom import GameVariable

from combobot.engine.guest import guest_game
from combobot.engine.lockstep import lockstep_game
from combobot.engine.setup import GameFiles
from combobot.world.controls import Controls
from combobot.world.view import WALK_BEARINGS_DEG, WALK_LIMIT_UNITS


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


def walk_until_stopped(setup):
    """Pairs of the distance that the labels promise, and that which we then walk in a line."""
    rng, pairs = random.Random(0), []
    with lockstep_game(setup, with_truth=True) as game:
        frames = iter(game)

        def after(controls, tics):
            game.act(controls, tics)
            next(frames)
            return game.truth()

        next(frames)
        while len(pairs) < 12:
            after(Controls(forward=-1.0), 4)  # off the wall
            after(Controls(), 50)
            start = after(Controls(turn_deg=rng.uniform(-180, 180)), 1)
            after(Controls(turn_deg=WALK_BEARINGS_DEG[20]), 1)
            heading = np.exp(1j * np.radians(game.game.get_game_variable(GameVariable.ANGLE)))
            places = [start.situation.position]
            while len(places) < 60:
                places.append(after(Controls(forward=0.5), 2).situation.position)
                steps = np.diff(places, axis=0) @ (1, 1j)
                slides = abs(np.angle(steps[-1] / heading)) > 0.05
                if slides or abs(steps[-1]) < 0.5:
                    break
            walked = min(abs(steps.sum()), WALK_LIMIT_UNITS)
            pairs.append((float(start.space.walk[20]), walked))
    return pairs
