"""PPO's arithmetic, that it learns, and its league."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from combobot.agent.ace import features
from combobot.agent.ace.choices import DIRECTIONS
from combobot_training.ace.ppo.actors import Actors, Rollout
from combobot_training.ace.ppo.league import League
from combobot_training.ace.ppo.learner import Learner, estimate_advantages
from combobot_training.ace.ppo.network import ActorCritic, Design
from combobot_training.ace.ppo.settings import PpoSettings
from combobot_training.ace.sandbox import client_state, state
from combobot_training.common.checkpoint import Checkpoint

TINY = PpoSettings(design=Design(16, 4, 8), games=64, horizon=8, sequence=4, minibatches=2)


@pytest.mark.parametrize(
    ("flag", "expected"),
    [
        (None, [0.625, -0.5, 4]),
        (client_state.WAITING, [0.875, 0.5, 4]),
        (client_state.MATCH_OVER, [0.75, 0, 4]),
    ],
    ids=["plain", "a wait passes its advantage on whole", "nothing crosses a match's end"],
)
def test_advantages_of_a_worked_example(flag, expected):
    """The errors are 1 + 0.5 * 5.5 - 3, 0.5 + 0.5 * 7 - 5.5 and 2 + 0.5 * 18 - 7."""
    rows, events = torch.zeros(3, 1, client_state.ROW_SIZE), torch.zeros(3, 1, len(state.EVENTS))
    events[:, 0, state.FRAGS], values = torch.tensor([1, 0.5, 2]), torch.tensor([[3], [5.5], [7]])
    if flag:
        rows[1, 0, flag] = 1
    rollout, settings = (
        Rollout(rows, None, None, None, values, events),
        PpoSettings(discount=0.5, gae_lambda=0.5),
    )
    assert estimate_advantages(rollout, torch.tensor([18.0]), settings)[:, 0].tolist() == expected


class FetchTheWeapon:
    """Each step shows a weapon in some direction, and running that way scores a frag."""

    def __init__(self, games):
        self.learners, self._rng = np.ones(games, int), np.random.default_rng(0)
        self.clients = {"game": np.arange(games), "seat": np.zeros(games, int)}
        self.rows, self._ways = (
            np.zeros((games, client_state.ROW_SIZE), np.float32),
            np.zeros(games),
        )

    def step(self, choices):
        self.rows[:] = 0
        self.rows[:, client_state.EVENTS_START + state.FRAGS] = choices[:, 0].numpy() == self._ways
        self._ways = self._rng.integers(DIRECTIONS, size=len(self.rows))
        self.rows[self.clients["game"], self._ways * features.PER_DIRECTION + features.WEAPON] = 2


def league_of(model, settings, checkpoint=None):
    return League(model.policy, model.policy, settings, checkpoint or Checkpoint("ace", {}))


def test_it_learns_a_tiny_task():
    torch.manual_seed(0)
    settings = replace(TINY, discount=0.3, adam_rate=0.01, muon_rate=0.02)
    model, shares = ActorCritic(settings.design), []
    learner = Learner(model, settings)
    actors = Actors(FetchTheWeapon(settings.games), settings, model, league_of(model, settings))
    for _ in range(25):
        rollout, last_values = actors.next_rollout()
        learner.update(rollout, last_values, 1.0, 1.0)
        shares.append(rollout.events[..., state.FRAGS].mean().item())
    assert shares[0] < 0.12 and shares[-1] > 0.6


def test_the_league_draws_the_snapshot_that_wins_drops_the_one_that_loses_and_resumes():
    settings = replace(TINY, snapshots_kept=3, snapshots_playing=50)
    model, checkpoint = ActorCritic(settings.design), Checkpoint("ace", {})
    league, snapshots = league_of(model, settings), []
    for bias, frags in ((11, 900), (12, 10), (13, 100)):
        torch.nn.init.constant_(model.policy.head.bias, bias)
        snapshots.append(league.add_snapshot())
        snapshots[-1].add(frags, 300)
    league.draw()
    assert sum(one is snapshots[0] for one in league.playing) > 35
    league.keep(checkpoint)
    resumed = league_of(ActorCritic(settings.design), settings, checkpoint)
    biases = {one.player.head.bias[0].item() for one in resumed.playing[len(resumed.fixed) :]}
    assert len(biases) == 3 and {11, 13} < biases and 12 not in biases
