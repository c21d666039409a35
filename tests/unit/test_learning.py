"""The Q-learner's mathematics, against cases worked by hand."""

import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from builders import observation
from combobot.support.errors import BadInput
from combobot.world.detections import Situation
from combobot_training.common.overrides import overridden
from combobot_training.drqn.actor import Actor, game_file
from combobot_training.drqn.learner import Learner, n_step_returns
from combobot_training.drqn.network import ARNOLD, Design, Ensemble, QNetwork
from combobot_training.drqn.presets import PRESETS, learner_settings
from combobot_training.drqn.replay import NO_TEACHER, Replay, Sample, SumTree
from combobot_training.drqn.rewards import Rewards, RewardWeights
from combobot_training.drqn.settings import LearnerSettings

TINY = Design(planes=(2, 2), bottleneck=8, memory=16, enemy_head=4)
DECISION = QNetwork(2, TINY).decision


def decisions(count, **columns):
    made = np.zeros(count, DECISION)
    for name, values in {"teacher": NO_TEACHER, "tics": 1, **columns}.items():
        made[name] = values
    return made


@given(
    st.lists(st.lists(st.booleans(), min_size=1, max_size=9), min_size=1, max_size=5),
    st.integers(2, 20),
)
def test_a_sequence_holds_true_neighbours_of_one_life_and_all_of_them(games, capacity):
    replay, lives = Replay(capacity, DECISION), []
    for deaths in games:
        game = decisions(len(deaths), action=len(lives) + np.arange(len(deaths)), died=deaths)
        game["cut"][-1] = not deaths[-1]
        replay.add_game(game)
        lives += (max(lives, default=-1) + 1 + np.cumsum(deaths) - deaths).tolist()
    assert len(replay) == min(len(lives), capacity)
    if replay.can_sample:
        sample = replay.sample(np.random.default_rng(0), 16, before=4, after=3)
        assert not sample.sequences["cut"][:, 4].any()
        for numbers, same in zip(sample.sequences["action"], sample.same_life, strict=True):
            kept = range(max(0, len(lives) - capacity), len(lives))
            near = [n for n in kept if -4 <= n - numbers[4] <= 3 and lives[n] == lives[numbers[4]]]
            assert numbers[same].tolist() == near


@given(st.lists(st.integers(0, 9), min_size=1, max_size=33).filter(any))
def test_the_tree_draws_in_proportion(priorities):
    tree, total = SumTree(len(priorities)), sum(priorities)
    tree[np.arange(len(priorities))] = np.full(len(priorities), 5.0)
    tree[np.arange(len(priorities))] = np.array(priorities, float)
    drawn = tree.find((np.arange(total) + 0.5) / total)
    assert np.bincount(drawn, minlength=len(priorities)).tolist() == priorities
    assert all(priorities[leaf] for leaf in tree.find(np.array([0.0, 1.0])))


@pytest.mark.parametrize(
    ("ending", "n", "expected"),
    [
        (None, 1, 1 + 0.25 * 20),
        (None, 3, 1 + 0.25 * (2 + 0.5 * (3 + 0.5 * 40))),
        ("died", 3, 1 + 0.25 * 2),
        ("cut", 3, 1 + 0.25 * 20),  # a time limit is not the end of the world
    ],
)
def test_returns_are_discounted_by_duration(ending, n, expected):
    steps = {"reward": [1.0, 2, 3, 4], "tics": [2.0, 1, 1, 1]}
    steps |= {name: [False, name == ending, False, False] for name in ("died", "cut")}
    steps = {name: torch.tensor([column]) for name, column in steps.items()}
    assert n_step_returns(steps, torch.tensor([[10.0, 20, 30, 40]]), 0.5, n)[0, 0] == expected


def constant_learner(online, target, **changes):
    settings = LearnerSettings(burn_in=0, learnt_steps=1, n_step=1, discount_per_tic=0.5)
    learner = Learner(QNetwork(2, TINY), replace(settings, replay_decisions=8, **changes))
    for network, values in ((learner.network, online), (learner.target, target)):
        network.values.weight.data.zero_()
        network.values.bias.data = torch.tensor(values)
    return learner


def sample_of(*sequences, chances=None):
    table = np.stack(sequences)
    chances = np.array(chances or [1.0] * len(table))
    return Sample(np.arange(len(table)), table, np.ones(table.shape, bool), chances)


@pytest.mark.parametrize(
    ("double", "error"), [(False, 0.2 + 0.5 * 3 - 1), (True, 0.2 + 0.5 * 2 - 1)]
)
def test_double_q_values_the_online_choice_with_the_target_network(double, error):
    learner = constant_learner([1.0, 1.5], [3.0, 2.0], double=double)
    losses, errors = learner.losses(sample_of(decisions(2, reward=0.2)), beta=1)
    assert (losses["q"].item(), errors.item()) == pytest.approx((error**2 / 2, error))


def test_importance_weights_undo_priorities_by_beta():
    learner = constant_learner([0.0, 0.0], [0.0, 0.0])
    sample = sample_of(decisions(2, reward=0.4), decisions(2, reward=0.8), chances=[0.5, 2.0])
    assert learner.losses(sample, beta=0.5)[0]["q"].item() == pytest.approx((0.08 + 0.32 / 2) / 2)


def test_a_priority_is_the_offset_error_to_the_alpha():
    learner, rng = (
        constant_learner([0.0, 0.0], [0.0, 0.0], prioritised=True),
        np.random.default_rng(0),
    )
    learner.replay.add_game(decisions(2, reward=[0.0, 0.95], died=True))
    learner.update(rng, rate=0, beta=0.5)
    chances = learner.replay.sample(rng, 64, 0, 0).chances
    assert chances.min() / chances.max() == pytest.approx(0.05**0.7)


def test_the_enemy_head_has_its_cross_entropy_and_feeds_the_memory():
    learner = Learner(QNetwork(2, TINY), LearnerSettings(replay_decisions=1))
    sample, last = sample_of(decisions(15, enemy=True)), learner.network.enemy[-1]
    last.weight.data.zero_()
    found = []
    for logit in (0.0, 2.0):
        last.bias.data.fill_(logit)
        found.append(learner.losses(sample, beta=1)[0])
    assert [one["enemy"].item() for one in found] == pytest.approx(np.log([2, 1 + np.exp(-2)]))
    assert found[0]["q"] != found[1]["q"]


def test_burn_in_warms_the_state_within_a_life_and_is_not_learnt_from():
    torch.manual_seed(0)
    settings = LearnerSettings(burn_in=4, learnt_steps=3, n_step=1, replay_decisions=1)
    learner = Learner(QNetwork(2, TINY), settings)

    def loss(died=False, **first):
        sample = sample_of(decisions(8))
        for name, value in first.items():
            sample.sequences[name][0, :4] = value
        sample.same_life[0, :4] = not died
        return learner.losses(sample, beta=1)[0]["q"].item()

    assert loss() == loss(reward=9) != loss(status=200)
    assert loss(died=True) == loss(died=True, status=200)


def test_the_schedules():
    settings = LearnerSettings(games=10, learning_rate=1)
    assert [settings.epsilon(game) for game in (0, 7, 9)] == pytest.approx([1, 0.1, 0.1])
    assert [settings.beta(progress) for progress in (0, 1)] == [0.5, 1]
    assert [settings.rate(0, 0), settings.rate(9, 1)] == pytest.approx([1, 0.1])
    cycled = replace(settings, cycles=3)  # of four, three and three games
    moments = [(0, 0), (2, 0), (3, 1), (4, 0), (5, 0.5), (9, 1)]
    assert [cycled.rate(*moment) for moment in moments] == pytest.approx([1, 0.5, 0, 1, 0.5, 0])


def test_an_ensemble_averages_q_values_and_keeps_each_state():
    members = [constant_learner(q, q).network for q in ([1.0, 0.0], [0.0, 3.0])]
    ensemble, frame = Ensemble(members), torch.zeros(60, 108, 3, dtype=torch.uint8)
    q, state = ensemble(frame, torch.ones(2), ensemble.blank_state)
    alone = Ensemble(members[1:])
    assert q.tolist() == [0.5, 1.5]
    assert torch.equal(state[1], alone(frame, torch.ones(2), alone.blank_state)[1][0])


def test_arnolds_network_has_its_published_shape():
    memory = QNetwork(3, ARNOLD).memory
    assert (memory.input_size, memory.hidden_size) == (4608 + 1 + 2, 512)


@pytest.mark.parametrize("optimiser", ["rmsprop", "nadam"])
def test_it_solves_a_task_that_needs_memory(optimiser):
    """A cue is shown once, and three steps later the action that matches it pays."""
    torch.manual_seed(0)
    torch.set_num_threads(1)
    rng, settings = random.Random(0), LearnerSettings(batch=8, burn_in=3, learnt_steps=4, n_step=1)
    settings = replace(settings, replay_decisions=400, optimiser=optimiser, prioritised=True)
    learner = Learner(QNetwork(2, TINY), settings)

    def life(cue, answer):
        steps = decisions(4, action=answer, died=[False, False, False, True])
        steps["status"][0, cue], steps["reward"][3] = 200, 1 if answer == cue else -1
        return steps

    for _ in range(100):
        learner.replay.add_game(life(rng.randrange(2), rng.randrange(2)))
    for update in range(150):
        learner.update(np.random.default_rng(update), rate=0.01, beta=1)
    for cue in range(2):
        frames, status = (
            torch.tensor(life(cue, 0)[key].copy())[None] for key in ("frame", "status")
        )
        q = learner.network(frames, status, learner.network.blank_state(1))[0][0, -1]
        assert q[cue] > 0.5 > -0.5 > q[1 - cue]


def test_it_learns_what_actions_of_unequal_length_are_worth(tmp_path):
    """The slow action pays more each time, and the quick one more each tic."""
    torch.manual_seed(0)
    torch.set_num_threads(1)
    settings = replace(LearnerSettings(**PRESETS["supervisor"]["best"]), batch=8, n_step=1)
    settings = replace(settings, discount_per_tic=0.8, target_every_updates=8, replay_decisions=99)
    learner = Learner(QNetwork(2, replace(TINY, picture=False)), settings)
    network, status, tic = Ensemble([learner.network]), np.zeros(2, np.float32), 0
    actor = Actor(network, 1.0, RewardWeights(), random.Random(0))
    for _ in range(99):
        reward, tics = ((0.5, 2), (0.8, 20))[actor.decide(observation(tic), status)]
        actor.rewards.add(reward)
        tic += tics
    actor.save(tmp_path, 0)
    learner.replay.add_game(np.load(game_file(tmp_path, 0)))
    for update in range(150):
        learner.update(np.random.default_rng(update), rate=0.02 * (1 - update / 150), beta=1)
    frames, best = torch.zeros(1, 4, 1, 1, 3), 0.5 / (1 - 0.8**2)
    q = learner.network(frames, torch.zeros(1, 4, 2), learner.network.blank_state(1))[0][0, -1]
    assert q.tolist() == pytest.approx([best, 0.8 + 0.8**20 * best], abs=0.05)


def test_weight_decay_keeps_noise_from_deciding_between_actions_of_equal_worth():
    torch.set_num_threads(1)
    rng, design = np.random.default_rng(0), replace(TINY, picture=False)
    steps = np.zeros(64, QNetwork(2, design).decision)
    steps["status"], steps["reward"] = rng.normal(0, 100, (64, 2)), rng.normal(0, 0.2, 64)
    steps["action"], steps["teacher"], steps["died"] = rng.integers(2, size=64), NO_TEACHER, True

    def mean_gap(weight_decay):
        torch.manual_seed(0)
        settings = LearnerSettings(batch=64, burn_in=0, learnt_steps=1, weight_decay=weight_decay)
        learner = Learner(QNetwork(2, design), replace(settings, replay_decisions=64, n_step=1))
        learner.replay.add_game(steps)
        for _ in range(100):
            learner.update(rng, rate=0.01, beta=1)
        frames, status = (torch.tensor(steps[key].copy())[:, None] for key in ("frame", "status"))
        q = learner.network(frames, status, learner.network.blank_state(64))[0]
        return q.diff().abs().mean().item()

    assert mean_gap(0.01) < mean_gap(0) / 2


def test_a_preset_that_a_network_lacks_is_named(tmp_path):
    with pytest.raises(BadInput, match="drqn has no preset guided: choose best"):
        learner_settings("drqn", "guided", (), tmp_path, None)


def test_imitation_prefers_the_teachers_choice():
    learner = constant_learner([0.0, 0.0], [0.0, 0.0], batch=2)
    learner.replay.add_game(decisions(4, teacher=1, died=True))
    learner.update(np.random.default_rng(0), rate=0.01, beta=1, imitation_weight=0.3)
    assert learner.network.values.bias.argmax() == 1


def test_the_rewards_are_summed_over_an_action():
    rewards = Rewards(RewardWeights(1000, 100, -1, 0.01, frag=1e4, death=-1e5, per_shot=-0.25))
    steps = [
        ({}, [], (0, 0), 50),
        ({"health": 90}, [7], (30, 0), 50),  # hit, and a new enemy
        ({"health": 90, "ammo": 49, "frags": 1}, [], (30, 40), 49),  # a shot is no pickup
        # The same enemy, a teleport, a pickup and a death.
        ({"health": 90, "ammo": 49, "frags": 1, "dead": True}, [7], (900, 40), 60),
    ]
    for tic, (status, enemies, position, stock) in enumerate(steps):
        rewards.observe(observation(tic, **status), Situation(frozenset(enemies), position, stock))
    total = 1000 + 100 - 10 + 0.5 + 1e4 - 1e5 - 0.25
    assert [rewards.collect(), rewards.collect()] == [pytest.approx(total), 0]


def test_damage_is_rewarded_but_a_telefrag_only_as_much_as_a_kill():
    rewards, nowhere = Rewards(RewardWeights(per_damage=1)), Situation(frozenset(), (0, 0), 0)
    for tic, damage in enumerate((0, 30, 1_000_030)):
        rewards.observe(observation(tic, damage=damage), nowhere)
    assert rewards.collect() == 130


def test_a_weapon_is_rewarded_once():
    rewards, nowhere = Rewards(RewardWeights(new_weapon=1)), Situation(frozenset(), (0, 0), 0)
    for tic, shotguns in enumerate((0, 1, 1, 2, 2)):
        rewards.observe(observation(tic, weapons=(1, 1, shotguns, 0, 0, 0, 0)), nowhere)
    assert rewards.collect() == 2


def test_any_setting_can_be_set_over_any_preset():
    changes = ["Double=true", "design.memory = 64", "optimiser=RMSProp", 'actions=["A+B"]']
    for preset in (one for presets in PRESETS.values() for one in presets.values()):
        settings = overridden(LearnerSettings(**preset), changes)
        assert (settings.double, settings.design.memory) == (True, 64)
        assert (settings.optimiser, settings.actions) == ("rmsprop", ("A+B",))


@pytest.mark.parametrize(
    ("assignment", "saying"),
    [
        ("batch", "KEY=VALUE"),
        ("batch.size=1", "no setting 'batch.size'"),
        ("design=1", "no setting 'design'"),
        ("batch=many", "batch: input should be a valid integer"),
        ("n_step=0", "n_step must be at least 1"),
        ("weight_decay=-1", "weight_decay"),
        ("reuse=nan", "reuse must be finite"),
        ("replay_decisions=9999999", "over the limit"),
        ('design.senses=["smell"]', "no sense is called 'smell'"),
        ("design.memory=0", "a layer is 1 to"),
    ],
)
def test_a_wrong_setting_is_named(assignment, saying):
    with pytest.raises(BadInput, match=saying):
        overridden(LearnerSettings(), [assignment])
