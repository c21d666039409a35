"""Compare two checkpoints of the ace in the sandbox, on `validation`'s maps.

python tests/long/measure_sandbox.py NEW.safetensors OLD.safetensors [MINUTES OF EACH KIND OF GAME]
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from combobot.agent.ace.choices import DECISION_TICS
from combobot.agent.profiles import ACE
from combobot.engine.files import assets
from combobot.engine.files.holdout import held_out_maps
from combobot.engine.files.wad import Wad
from combobot_training.ace.ppo.network import sample
from combobot_training.ace.ppo.settings import load_network
from combobot_training.ace.sandbox.maps.blueprint import Blueprint
from combobot_training.ace.sandbox.maps.terrain import Terrain
from combobot_training.ace.sandbox.matches import PLAIN_MAPS
from combobot_training.ace.sandbox.sandbox import Outcome, Sandbox
from combobot_training.ace.sandbox.state import DEATHS, FRAGS, SUICIDES, TURNS
from combobot_training.common.precision import half_precision

MATCH_MINUTES = 2
USUAL = replace(
    PLAIN_MAPS, lags_tics=(2,), missed_shares=(0,), sight_ranges=(2.3,), protection_visibility=(1,),
    hosted_share=1, protected_share=1, auto_aim_share=0, jumping_share=1, botless_share=0,
    duel_map_draws=1, minutes=MATCH_MINUTES, bot_skills=(0.6,), respawn_delays_s=(10,),
)  # fmt: skip
FAST = replace(USUAL, auto_aim_share=1, jumping_share=0, bot_skills=(1,), respawn_delays_s=(0,))
KINDS = {
    "one on one": replace(USUAL, learners=(2,), players=(2,), respawn_delays_s=(1,)),
    "two on two": replace(USUAL, learners=(4,), players=(4,)),
    "7 bots": replace(USUAL, learners=(1,), players=(8,)),
    "7 bots, no delay": replace(FAST, learners=(1,), players=(8,)),
    "1 bot": replace(FAST, learners=(1,), players=(2,), respawn_delays_s=(2,)),
}


def validation_terrains():
    wad = Wad.open(assets.find_wad("freedm.wad"))
    return [Terrain.build(Blueprint.read(wad, name)) for name in sorted(held_out_maps(wad))]


@torch.no_grad()
@half_precision(torch.device("cpu"))
def events_per_10_minutes(sandbox, networks):
    """The networks take the seats in turn, and the first seat in turn, since it fires first."""
    sandbox.games["rules"]["end_tic"], sides = 10**6, len(networks)
    turns = (sandbox.clients["game"] + sandbox.clients["seat"]) % sides
    seats = [np.flatnonzero(turns == side) for side in range(sides)]
    states = [torch.zeros(len(sandbox.rows) // sides, one.design.memory) for one in networks]
    choices, events = np.zeros((len(sandbox.rows), 7), np.int64), 0
    for _ in range(MATCH_MINUTES * 60 * 35 // DECISION_TICS):
        seen = [torch.as_tensor(part) for part in Outcome.of(sandbox.rows)]
        for side, network in enumerate(networks):
            inputs, new_lives = seen[0][None, seats[side]], seen[4][None, seats[side]]
            logits, _, states[side] = network(inputs, states[side], new_lives)
            choices[seats[side]] = sample(logits[0] / ACE.temperature)
        sandbox.step(choices)
        events += Outcome.of(sandbox.rows).events
    return np.stack([events[rows].mean(0) for rows in seats]) * 10 / MATCH_MINUTES


if __name__ == "__main__":
    torch.set_num_threads(1)
    networks = [load_network(Path(path)).policy for path in sys.argv[1:3]]
    terrains, games = validation_terrains(), int((sys.argv[3:] or [200])[0]) // MATCH_MINUTES
    for kind, variety in KINDS.items():
        sides = [networks] if variety.learners[0] > 1 else [[one] for one in networks]
        events = np.vstack(
            [events_per_10_minutes(Sandbox(terrains, variety, games, 0), one) for one in sides]
        )
        frags, deaths = events[:, FRAGS] - events[:, SUICIDES], events[:, DEATHS]
        print(
            f"{kind}: frags {frags.round(1)} ({frags[0] / frags[1]:.2f} times), "
            f"deaths {deaths.round(1)}, turns a second {(events[:, TURNS] / 600).round(1)}"
        )
