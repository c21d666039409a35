"""Test games of `defend_the_center` for checkpoints, in an `EngineProcess`'s child."""

from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import torch
from torch.nn import functional

from combobot.agent.combos.features import status_input
from combobot.agent.vision.camera import resized
from combobot.arena.evaluation.suites import match_seed
from combobot.engine.files.scenario_file import CENTER, Scenario
from combobot.engine.process import child
from combobot.engine.scenario import ScenarioGame, scenario_game
from combobot_training.common.checkpoint import Checkpoint
from combobot_training.drqn.actor import load_ensemble


@dataclass(frozen=True)
class CheckpointGames:
    candidates: dict[str, tuple[Path, ...]]  # Several checkpoints make an ensemble.
    games: int


def play_checkpoints(request: CheckpointGames, folder: Path) -> dict[str, dict[str, float | None]]:
    """Play the same games with each candidate.

    Returns its mean `kills`, and the `enemy_loss` of its first member.
    """
    loaded = {
        name: [Checkpoint.load(path, "drqn") for path in paths]
        for name, paths in request.candidates.items()
    }
    labels = next(iter(loaded.values()))[0].recipe["labels"]
    with scenario_game(Scenario.find(CENTER), labels, with_labels=True) as game:
        return {name: _play(game, members, request.games) for name, members in loaded.items()}


@torch.inference_mode()
def _play(game: ScenarioGame, members: list[Checkpoint], games: int) -> dict[str, float | None]:
    network, kills, losses = load_ensemble(members), [], []
    for number in range(games):
        state, frames, statuses, in_view = network.blank_state, [], [], []
        for observation in game.episode(match_seed(0, number)):
            frames.append(torch.tensor(resized(observation.frame, *network.design.frame_size)))
            statuses.append(torch.tensor(status_input(observation.status)))
            in_view.append(float(bool(game.situation().enemy_ids)))
            q, state = network(frames[-1], statuses[-1], state)
            game.act(int(q.argmax()), members[0].recipe["frame_skip"])
        kills.append(game.kills)
        whole = torch.stack(frames)[None], torch.stack(statuses)[None], network.blank_state[0]
        if (logits := network.members[0](*whole)[1]) is not None:
            losses += functional.binary_cross_entropy_with_logits(
                logits[0], torch.tensor(in_view), reduction="none"
            ).tolist()
        child.report(number)
    return {"kills": fmean(kills), "enemy_loss": fmean(losses) if losses else None}
