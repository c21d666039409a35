import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from builders import observation
from combobot.world.errors import BadInput
from combobot.world.scene import Truth
from combobot_training import supervised
from combobot_training.checkpoint import Checkpoint
from combobot_training.drqn.network import QNetwork
from combobot_training.drqn.replay import DECISION, Replay
from combobot_training.drqn.rewards import Rewards, RewardWeights
from combobot_training.drqn.train import SupervisorSettings, q_loss
from combobot_training.run import Run


@given(
    st.lists(st.lists(st.booleans(), min_size=1, max_size=9), min_size=1, max_size=5),
    st.integers(1, 20),
)
def test_replay_learns_only_from_true_successors_within_one_life(games, capacity):
    replay, count = Replay(capacity), 0
    for deaths in games:
        decisions = np.zeros(len(deaths), DECISION)
        decisions["action"], decisions["died"] = count + np.arange(len(deaths)), deaths
        decisions["cut"][-1] = not deaths[-1]
        replay.add_game(decisions)
        count += len(deaths)
    assert len(replay) == min(count, capacity)
    sequences, usable = replay.sample(np.random.default_rng(0), 16, 4)
    assert (usable[:, 0] == ~sequences["cut"][:, 0]).all()
    for row, step in np.argwhere(usable):
        numbers, died = sequences["action"][row], sequences["died"][row]
        length = step + (1 if died[step] else 2)
        assert numbers[:length].tolist() == list(range(numbers[0], numbers[0] + length))
        assert numbers[0] >= count - capacity
        assert not died[:step].any()


def constant_q(values):
    network = QNetwork(len(values))
    network.values.weight.data.zero_()
    network.values.bias.data = torch.tensor(values)
    return network


def test_the_q_target_worked_by_hand():
    sequence = np.zeros((1, 4), DECISION)
    sequence["action"], sequence["reward"] = [0, 1, 0, 0], [0.5, 1.2, 99, 99]
    sequence["tics"], sequence["died"] = [2, 1, 1, 1], [False, True, False, False]
    usable = np.array([[True, True, False]])
    loss = q_loss(constant_q([1.0, 2.0]), constant_q([4.0, 0.0]), sequence, usable, 0.5)
    errors = (0.5 + 0.5**2 * 4) - 1, 1.2 - 2
    assert loss.item() == pytest.approx(sum(error**2 / 2 for error in errors) / 2)


def test_epsilon_falls_from_one_to_a_tenth():
    settings = SupervisorSettings(games=10)
    assert [settings.epsilon(game) for game in (0, 7, 9)] == pytest.approx([1, 0.1, 0.1])


def test_the_four_rewards_are_summed_over_an_action():
    rewards = Rewards(RewardWeights(1000, 100, per_health_lost=-1, per_unit_moved=0.01))
    steps = [
        (100, [], (0, 0), 50),
        (90, [7], (30, 0), 50),  # hit, and a new enemy
        (90, [], (30, 40), 49),  # a shot is no pickup
        (90, [7], (900, 40), 60),  # the same enemy, a teleport and a pickup
    ]
    for tic, (health, enemies, position, stock) in enumerate(steps):
        truth = Truth((), None, frozenset(enemies), position, stock)
        rewards.observe(observation(tic, health=health), truth)
    assert [rewards.collect(), rewards.collect()] == [pytest.approx(1000 + 100 - 10 + 0.5), 0]


def fitted(out, stop_at=None, seed=0):
    torch.manual_seed(0)
    network, run = torch.nn.Linear(3, 1), Run.prepare(out, "cpu", None, None)
    schedule, steps = supervised.Schedule(10, seed), []
    checkpoint = run.open("depth", network, schedule)

    def batch_loss(step, rng):
        if step == stop_at:
            raise InterruptedError
        steps.append(step)
        return (network(torch.tensor(rng.random((4, 3), np.float32))) - 1).square().sum()

    supervised.fit(network, batch_loss, schedule, checkpoint, run)
    return network.weight.tolist(), steps


def test_a_resumed_run_ends_as_an_unbroken_one_and_no_other_overwrites_it(tmp_path, monkeypatch):
    monkeypatch.setattr(supervised, "SAVE_EVERY_S", 0)
    weights, _ = fitted(tmp_path / "whole")
    with pytest.raises(InterruptedError):
        fitted(tmp_path, stop_at=6)
    assert fitted(tmp_path) == (weights, [6, 7, 8, 9])
    with pytest.raises(BadInput, match="differs in seed"):
        fitted(tmp_path, seed=1)


def test_a_damaged_checkpoint_is_named(tmp_path):
    (tmp_path / "x").write_bytes(b"junk")
    with pytest.raises(BadInput, match="x is damaged"):
        Checkpoint.load(tmp_path / "x", "depth")
