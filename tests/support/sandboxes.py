"""The sandboxes that tests play in."""

import numpy as np
import pytest
from filelock import FileLock

from combobot.agent.ace.features import (
    DIRECTIONS,
)
from combobot.engine.files.wad import Wad
from combobot_training.ace.sandbox.maps.blueprint import Blueprint
from combobot_training.ace.sandbox.maps.generator import generate
from combobot_training.ace.sandbox.maps.terrain import Terrain
from combobot_training.ace.sandbox.matches import Variety
from combobot_training.ace.sandbox.sandbox import Sandbox

STAND = DIRECTIONS


def generated_sandbox(games, seed):
    terrain = Terrain.build(generate(np.random.default_rng(seed)))
    return Sandbox([terrain], Variety(players=(8,)), games, seed)


@pytest.fixture(scope="module", autouse=True)
def compiled_once(tmp_path_factory):
    """One worker compiles the sandbox, and the others then find it in numba's cache."""
    with FileLock(tmp_path_factory.getbasetemp().parent / "numba.lock"):
        generated_sandbox(1, 0)


def plain_sandbox(wad, map_name, games):
    """Two learners in each game, with no lag. The second stands far outside the map."""
    terrain = Terrain.build(Blueprint.read(Wad.open(wad), map_name))
    variety = Variety((2,), (2,), lags_tics=(1,), auto_aim_share=0, rockets_only_share=0)
    sandbox = Sandbox([terrain], variety, games, seed=0)
    sandbox.games["rules"]["end_tic"] = 10**6
    sandbox.games["players"]["place"][:, 1] = -1000
    return sandbox, lambda x, y: np.conj(x + 1j * y - terrain.corner)
