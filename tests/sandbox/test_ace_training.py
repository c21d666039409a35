"""Widening the ace's network, and its sandbox and learner on a GPU."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
import torch

from combobot.agent.ace import features_6
from combobot.support.errors import BadInput
from combobot_training.ace.ppo.actors import Actors
from combobot_training.ace.ppo.league import League
from combobot_training.ace.ppo.network import ActorCritic, Design
from combobot_training.ace.ppo.settings import PpoSettings, load_network
from combobot_training.ace.ppo.train import open_sandbox
from combobot_training.ace.ppo.widening import widen
from combobot_training.ace.sandbox.client_state import CRITIC_INPUTS
from combobot_training.ace.sandbox.maps.generator import generate
from combobot_training.ace.sandbox.maps.terrain import Terrain
from combobot_training.ace.sandbox.sandbox import Outcome
from combobot_training.ace.sandbox.state import SELF_DAMAGE
from combobot_training.common.checkpoint import Checkpoint
from combobot_training.common.cuda_graph import Replayed

SHIPPED = Path(__file__).parents[2] / "models/checkpoints/ace.safetensors"
needs_gpu = pytest.mark.skipif(
    not (find_spec("numba_cuda") and torch.cuda.is_available()),
    reason="it needs a CUDA device and the train-cuda extra",
)


def logits_and_values(model):
    torch.manual_seed(0)
    inputs, facts = torch.rand(6, 5, features_6.SIZE), torch.rand(6, 5, CRITIC_INPUTS)
    state, new_lives = torch.zeros(5, model.policy.design.memory), torch.zeros(6, 5, dtype=bool)
    logits, hidden, _ = model.policy(inputs, state, new_lives)
    return logits, model.critic(hidden, facts)


@pytest.mark.parametrize("sizes", [(16, 6, 8), (48, 24, 16), (16, 12, 8)])
def test_a_widened_network_does_what_the_narrow_one_did(sizes):
    narrow, wide = ActorCritic(Design(16, 6, 8)), ActorCritic(Design(*sizes))
    with torch.no_grad():
        for parameter in narrow.parameters():
            parameter += 0.2 * torch.randn_like(parameter)
    widen(narrow, wide)
    expected, found = logits_and_values(narrow), logits_and_values(wide)
    torch.testing.assert_close(found, expected, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("width", [8, 24])
def test_a_network_is_widened_only_by_whole_multiples(width):
    with pytest.raises(BadInput, match="multiple"):
        widen(ActorCritic(Design(16, 6, 8)), ActorCritic(Design(width, 6, 8)))


def mean_play(device):
    """The shipped ace's mean inputs and events in the first 20 s of many matches."""
    model = load_network(SHIPPED).to(device)
    settings = PpoSettings(design=model.policy.design, games=800, horizon=240)
    terrains = [Terrain.build(generate(np.random.default_rng(seed))) for seed in range(4)]
    league = League(model.policy, model.policy, settings, Checkpoint("ace", {}))
    actors = Actors(
        open_sandbox(terrains, settings, 0, torch.device(device)), settings, model, league
    )
    rollout, _ = actors.next_rollout()
    return Outcome.of(rollout.rows).inputs.mean((0, 1)).cpu(), rollout.events.mean((0, 1)).cpu()


@needs_gpu
def test_the_gpu_plays_the_same_games_as_the_processor():
    (inputs, events), (gpu_inputs, gpu_events) = mean_play("cpu"), mean_play("cuda")
    torch.testing.assert_close(gpu_inputs, inputs, atol=0.05, rtol=0.05)
    common = slice(SELF_DAMAGE)  # It hurts itself too seldom for a steady mean.
    torch.testing.assert_close(gpu_events[common], events[common], atol=1e-3, rtol=0.15)


@needs_gpu
def test_a_replayed_function_takes_each_new_input_once():
    total = torch.zeros((), device="cuda")
    add = Replayed(lambda number: total.add_(number).clone())
    sums = [add(torch.tensor(float(number), device="cuda")).item() for number in range(8)]
    assert sums == [0, 1, 3, 6, 10, 15, 21, 28]
