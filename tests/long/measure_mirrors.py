"""The longest stay at a mirror in each of some lockstep games on `cig.wad`'s map02.

python tests/long/measure_mirrors.py [GAMES] [MINUTES]
"""

import sys

import numpy as np

from combobot.agent.agent import load_agent
from combobot.agent.spec import AgentSpec
from combobot.engine.files import assets
from combobot.engine.files.wad import Wad
from combobot.engine.lockstep import lockstep_game
from combobot.engine.process.parent import call_in_child
from combobot.engine.setup import GameFiles, Rules, Setup
from combobot.lockstep.lag import REAL_LAG_TICS
from combobot.lockstep.loop import play_agent

AT_MIRROR_UNITS = 64


def places_in_a_game(seed, minutes):
    """Our place in each tic, which is NaN while we are dead."""
    agent, places = load_agent(AgentSpec.checked("ace", device="cpu"), seed), []
    setup = Setup(GameFiles.checked(), "map02", Rules(minutes, respawn_delay_s=1), seed=seed)
    with lockstep_game(setup, False, agent.rendering) as game:
        for _ in play_agent(game, agent, REAL_LAG_TICS):
            places.append(complex(*game.situation().position) if agent.scene else np.nan)
    return np.array(places)


def stays_s(places, starts, ends):
    along = ((places[:, None] - starts) / (ends - starts)).real.clip(0, 1)
    near = np.abs(starts + along * (ends - starts) - places[:, None]).min(1) < AT_MIRROR_UNITS
    edges = np.flatnonzero(np.diff(near, prepend=False, append=False))
    return (edges[1::2] - edges[::2]) / 35


if __name__ == "__main__":
    import measure_mirrors
    from combobot_training.ace.sandbox.maps.blueprint import Blueprint

    games, minutes = int((sys.argv[1:] or [10])[0]), float((sys.argv[2:] or [2])[0])
    blueprint = Blueprint.read(Wad.open(assets.default_wad()), "map02")
    ends = [
        one[blueprint.mirrors] @ (1, 1j) for one in (blueprint.lines.start, blueprint.lines.end)
    ]
    for seed in range(games):
        stays = stays_s(call_in_child(measure_mirrors.places_in_a_game, seed, minutes), *ends)
        print(f"game {seed}: longest stay {stays.max(initial=0):.1f} s, {stays.sum():.1f} s in all")
