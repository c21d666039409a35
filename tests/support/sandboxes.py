"""The sandboxes that tests play in."""

from dataclasses import replace

import numpy as np
import pytest
from filelock import FileLock

from combobot.agent.ace.choices import CHOICES, DIRECTIONS
from combobot.engine.files.wad import Wad
from combobot_training.ace.sandbox.maps.blueprint import Blueprint
from combobot_training.ace.sandbox.maps.generator import generate
from combobot_training.ace.sandbox.maps.terrain import Terrain
from combobot_training.ace.sandbox.matches import PLAIN_MAPS, Variety
from combobot_training.ace.sandbox.sandbox import Outcome, Sandbox

STAND = DIRECTIONS


def choices_of(*rows):
    """Each row is the start of a learner's choice."""
    return np.array([(*row, *[0] * (len(CHOICES) - len(row))) for row in rows])


def unfrozen(sandbox):
    """Play on until everyone can move, in matches that never end."""
    sandbox.games["rules"]["end_tic"] = 10**6
    while Outcome.of(sandbox.rows).waiting.any():
        sandbox.step(choices_of(*[(STAND,)] * len(sandbox.rows)))
    return sandbox


def generated_sandbox(games, seed, **variety):
    terrain = Terrain.build(generate(np.random.default_rng(seed)))
    return Sandbox([terrain], Variety(players=(8,), **variety), games, seed)


@pytest.fixture(scope="module", autouse=True)
def compiled_once(tmp_path_factory):
    """One worker compiles the sandbox, and the others then find it in numba's cache."""
    with FileLock(tmp_path_factory.getbasetemp().parent / "numba.lock"):
        generated_sandbox(1, 0)


def plain_sandbox(wad, map_name, games):
    """Two learners in each game, with no lag. The second stands far outside the map."""
    terrain = Terrain.build(Blueprint.read(Wad.open(wad), map_name))
    variety = replace(
        PLAIN_MAPS,
        learners=(2,),
        players=(2,),
        lags_tics=(1,),
        missed_shares=(0,),
        auto_aim_share=0,
    )
    sandbox = unfrozen(Sandbox([terrain], variety, games, seed=0))
    sandbox.games["players"]["place"][:, 1] = -1000
    return sandbox, lambda x, y: np.conj(x + 1j * y - terrain.corner)
