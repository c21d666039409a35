"""The learner's presets, and the settings that result from a command line."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from combobot.support.errors import BadInput
from combobot_training.common.checkpoint import Checkpoint, checkpoint_path
from combobot_training.common.overrides import overridden
from combobot_training.drqn.network import ARNOLD, Design
from combobot_training.drqn.rewards import RewardWeights
from combobot_training.drqn.settings import LearnerSettings

_SCENARIO_REWARDS = RewardWeights(
    new_enemy=0.0, pickup=0.0, per_health_lost=-0.002, per_unit_moved=0.0, frag=1.0, per_shot=-0.15
)
_COMBO_ACTION_PAPER = {
    **{"burn_in": 0, "learnt_steps": 5, "batch": 32, "n_step": 1, "double": False},
    **{"optimiser": "rmsprop", "learning_rate": 3e-4, "design": ARNOLD},
}
_SNAPSHOT_PAPER = {
    **{"burn_in": 4, "learnt_steps": 3, "batch": 20, "n_step": 1, "double": False, "cycles": 5},
    **{"frame_skip": 10, "discount_per_tic": 0.9**0.1, "design": ARNOLD, "enemy_weight": 1.0},
    **{"exploring_share": 1.0, "prioritised": True, "learning_rate": 2e-4},
}
_SCENARIO = {"games": 1200, "games_per_round": 48, "games_per_job": 24, "bots": 0}

# The keys are what is trained, and then the preset's name.
PRESETS: dict[str, dict[str, dict[str, Any]]] = {
    "supervisor": {
        "best": {
            "design": Design(
                bottleneck=64,
                memory=64,
                enemy_head=0,
                senses=("last_choice", "way", "approach"),
                picture=False,
            ),
            "rewards": RewardWeights(0.03, 0.0, 0.0, 0.0, 0.3, per_damage=0.003, new_weapon=0.15),
            **{"games": 1080, "minutes": 2.0, "respawn_delay_s": 10, "rough": True},
            **{"games_per_round": 60, "games_per_job": 15, "exploring_share": 0.5},
            # Returns are mostly noise. Weight decay keeps the network from fitting it.
            **{"batch": 256, "burn_in": 2, "learnt_steps": 4, "reuse": 8.0, "weight_decay": 3e-4},
            **{"discount_per_tic": 0.995, "learning_rate": 1e-3, "target_every_updates": 25},
            "replay_decisions": 500_000,
        },
        "guided": {
            # Shoot takes over when an enemy is in view, so that head would have nothing to learn.
            "design": Design(enemy_head=0, senses=("last_choice", "outlook")),
            "rewards": RewardWeights(per_unit_moved=0.001, frag=0.5),
            **{"games": 54, "minutes": 2.5, "bots": 3, "respawn_delay_s": 10},
            **{
                "imitation_share": 0.25,
                "guidance_weight": 0.1,
                "reuse": 12.0,
                "learning_rate": 1e-3,
            },
            **{"first_epsilon": 0.25, "discount_per_tic": 0.99},
        },
        "combo-action": _COMBO_ACTION_PAPER,
        "snapshots": _SNAPSHOT_PAPER,
    },
    "champion": {
        "best": {
            "design": Design(enemy_head=0, senses=("last_choice", "scene"), picture=False),
            "rewards": RewardWeights(0.0, 0.0, -0.002, 0.0, 0.6, -1.0, per_damage=0.004),
            **{"games": 68, "minutes": 2.5, "respawn_delay_s": 10, "games_per_round": 4},
            **{"imitation_share": 0.25, "guidance_weight": 0.05, "reuse": 32.0, "batch": 64},
            **{"first_epsilon": 0.2, "final_epsilon": 0.05, "discount_per_tic": 0.995},
            **{"n_step": 5, "replay_decisions": 500_000, "learning_rate": 1e-3},
        },
        "combo-action": _COMBO_ACTION_PAPER,
        "snapshots": _SNAPSHOT_PAPER,
    },
    "drqn": {
        "best": {
            **_SCENARIO,
            **{"rewards": _SCENARIO_REWARDS, "exploring_share": 0.4, "final_epsilon": 0.02},
            **{"cycles": 5, "replay_decisions": 100_000},
        },
        "combo-action": {**_SCENARIO, **_COMBO_ACTION_PAPER},
        "snapshots": {
            **_SCENARIO,
            **_SNAPSHOT_PAPER,
            "rewards": RewardWeights(0.0, 0.0, -0.002, 0.0, frag=1.0),
        },
    },
}
# These were `best` in earlier releases, whose runs the same command must still resume.
FORMER_BEST: dict[str, list[dict[str, Any]]] = {
    "supervisor": [PRESETS["supervisor"]["guided"], {"design": Design(enemy_head=0)}]
}


def learner_settings(
    network: str, preset: str, changes: Sequence[str], out: Path, init: Path | None
) -> LearnerSettings:
    """Apply the user's changes to a preset. With `init`, the design is that checkpoint's."""
    if preset not in PRESETS[network]:
        raise BadInput(f"{network} has no preset {preset}: choose {', '.join(PRESETS[network])}")
    former = FORMER_BEST.get(network, []) if preset == "best" else []
    meanings = [LearnerSettings(**values) for values in (PRESETS[network][preset], *former)]
    if init is not None:
        design = Checkpoint.load(init, network).settings(LearnerSettings).design
        meanings = [replace(settings, design=design) for settings in meanings]
    meanings = [overridden(settings, changes) for settings in meanings]
    path = checkpoint_path(out, network)
    begun = Checkpoint.load(path, network).settings(LearnerSettings) if path.exists() else None
    return next((settings for settings in meanings if settings == begun), meanings[0])
