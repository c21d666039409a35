"""The experiments' arithmetic, and what they refuse."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from combobot.agent.profiles import Profile
from combobot.arena.evaluation.statistics import Estimate
from combobot.engine.files.scenario_file import CENTER, Scenario
from combobot.support.errors import BadInput
from combobot_experiments import center, curves, eight_agents, skills
from combobot_experiments.findings import Table
from combobot_experiments.lab import LEAST, MOST, SHORTEST_MINUTES, Budget, Games, Lab, chosen
from combobot_training.drqn.scenario import Episodes
from combobot_training.drqn.settings import LearnerSettings


@given(st.floats(LEAST, MOST), st.integers(1, 50))
def test_a_budget_scales_the_minutes_played(factor, count):
    games = Budget(factor).games(Games(count, 2.0))
    assert games.count >= 1 and SHORTEST_MINUTES <= games.minutes <= 2.0
    assert games.count * games.minutes == pytest.approx(2 * count * factor, abs=1.001)


@pytest.mark.parametrize("factor", [0, -1, 1e9, float("nan")])
def test_a_budget_past_its_limits_is_refused(factor):
    with pytest.raises(BadInput, match="--budget lies between"):
        Budget(factor)


@given(st.integers(1, 500), st.integers(1, 20))
def test_milestones_run_from_no_game_to_the_last(games, milestones):
    kept = LearnerSettings(games=games, milestones=milestones).milestone_games
    assert (kept[0], kept[-1], len(kept)) == (0, games, min(games, milestones) + 1)
    assert kept == sorted(set(kept))


def test_the_six_learners_differ_as_named_and_in_nothing_else():
    found = {name: vars(center.settings_of(name, 10, 0)) for name in center.VARIANTS}
    varied = {name: [one.pop(key) for key in center.VARIED] for name, one in found.items()}
    assert varied["plain-decay"] == [False, False, 0]
    assert varied["double-decay"] == [True, False, 0]
    assert varied["prioritised-cycles"] == [False, True, 5]
    assert all(one == found["plain-decay"] for one in found.values())
    assert found["plain-decay"]["frame_skip"] == 10


def test_no_script_guides_a_learning_curve():
    for name in curves.VARIANTS:
        settings = curves.settings_of(name, Games(4, 1.0), 0)
        assert [settings.imitation(game) for game in range(4)] == [0] * 4


def test_each_of_the_eight_agents_has_its_switches():
    for agent in eight_agents.AGENTS:
        profile = Profile.named(eight_agents.profile_name(agent))
        learnt, rotates = profile.chooser == "network", "rotate" in profile.combo_names
        assert (learnt, rotates, profile.shoot.aim_ahead) == agent


def test_an_effect_is_told_apart_from_the_others():
    frags = [10 + 6 * learnt - 2 * ahead for learnt, _, ahead in eight_agents.AGENTS]
    assert [eight_agents.effect(frags, switch) for switch in range(3)] == [6, 0, -2]


def _switches(blocks):
    games = range(skills.BLOCK_GAMES)
    plan = [[skills.switched(skills.SKILLS, b, g) for g in games] for b in range(blocks)]
    return np.array([[[s in those for s in skills.SKILLS] for those in b] for b in plan], float)


def test_every_skill_is_switched_once_in_a_block_and_every_mix_is_a_profile():
    assert (_switches(20).sum(1) == 1).all()
    profile = Profile.named(skills.profile_name(skills.SKILLS))
    assert profile.hears and profile.combo_names == ("roam",)
    assert not profile.shoot.chooses_weapons and not profile.combos[0].glances
    assert skills.profile_name([]) == "champion"


def test_the_intervals_of_skills_hold_their_true_worth_19_times_in_20():
    rng, switches, held = np.random.default_rng(0), _switches(16), []
    worths = rng.uniform(-20, 5, len(skills.SKILLS))
    for _ in range(100):
        maps = rng.uniform(30, 100, (len(switches), 1))
        found = skills.effects(switches, maps + switches @ worths + rng.normal(0, 15, (16, 5)))
        held += [one.low < worth < one.high for one, worth in zip(found, worths, strict=True)]
    assert np.mean(held) == pytest.approx(0.95, abs=0.015)


def test_too_few_games_give_no_skill_a_worth():
    assert skills.effects(_switches(4), np.ones((4, 5))) is None


def test_variants_are_chosen_in_any_case_and_a_wrong_one_is_named():
    assert chosen(["C", "a"], ["a", "b", "c"]) == ["a", "c"]
    assert chosen([], ["a", "b"]) == ["a", "b"]
    with pytest.raises(BadInput, match="no variant is called 'd': choose a, b"):
        chosen(["d"], ["a", "b"])


@pytest.mark.parametrize("change", ["seed=4", "milestones=0", "double=true"])
def test_what_an_experiment_varies_cannot_be_set(tmp_path, change):
    lab = Lab(tmp_path / "out", Budget(1), None, tmp_path, [change])
    planned = center.settings_of("plain-decay", 10, 0)
    with pytest.raises(BadInput, match=f"decide {change.partition('=')[0]}"):
        lab.learn(Episodes(Scenario.find(CENTER)), planned, center.VARIED)
    assert not lab.out.exists()


def test_a_table_is_written_as_markdown_and_as_plain_values():
    table = Table("Kills", ("Who", "Mean", "Best"), [("us", Estimate(2, 1, 3), None)])
    assert table.markdown().splitlines()[2:] == [
        *("| Who | Mean | Best |", "|---|---|---|", "| us | 2.0 (1.0 to 3.0) | - |")
    ]
    assert table.plain()["rows"] == [
        {"Who": "us", "Mean": {"mean": 2, "low": 1, "high": 3}, "Best": None}
    ]


def test_the_seeds_of_a_curve_are_averaged_game_by_game():
    def curve(variant, seed, frags):
        return curves.Curve(variant, seed, "unknown", [0.0, 2.0], frags)

    runs = [curve("combo", 0, [[0, 10], [20, 40]]), curve("combo", 1, [[4, 0], [30, 60]])]
    assert curves.means_of_seeds([*runs, curve("primitive", 0, [[1, 2], [3, 4]])]) == [
        curve("combo", "mean", [[2, 5], [25, 50]]),
        curve("primitive", "mean", [[1, 2], [3, 4]]),
    ]
