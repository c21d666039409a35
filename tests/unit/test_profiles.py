"""Variants of the profiles, and users' own."""

import pickle
from dataclasses import replace

import pytest

from builders import enemy, knowing
from combobot import Profile
from combobot.agent.agent import load_agent
from combobot.agent.policy.profiles import SWITCHES
from combobot.agent.spec import AgentSpec
from combobot.cli.settings import JoinSettings
from combobot.support.dotted_keys import read
from combobot.support.errors import BadInput
from combobot_training.tuning import DEFAULT_SETTINGS
from harness import ROOT

EXAMPLE = ROOT / "examples" / "ambush.py"


def test_a_file_adds_a_combo_action_and_is_found_from_a_settings_file(here):
    (here / "far").mkdir()
    (here / "far/Mine.PY").write_text(EXAMPLE.read_text(), "utf-8-sig", newline="\r\n")
    (here / "far/my.toml").write_text('profile = "Mine.PY"\nskill = "Easy"')
    player = pickle.loads(
        pickle.dumps(JoinSettings.gather({}, here / "far/my.toml").entry().player)
    )
    scenes = knowing(weapon="chaingun"), knowing(enemy(), weapon="chaingun")
    assert [player.profile.script(scene, scene) for scene in scenes] == ["ambush", "fight"]
    assert (player.profile_name, player.skill) == ("Mine.PY", "easy")


@pytest.mark.parametrize(
    ("text", "saying"),
    [
        ("PROFILE = 3", "must set PROFILE"),
        ("\nPROFILE = (", "mine.py, line 2: "),
        ("\n\nimport nothing_of_the_kind", "line 3: ModuleNotFoundError"),
        ("raise SystemExit", "line 1: SystemExit"),
        (EXAMPLE.read_text().replace('"ambush"', '"roam"'), "already has a Combo-Action"),
        (None, "mine.py is missing"),
    ],
)
def test_a_faulty_file_gets_one_line(here, text, saying):
    if text is not None:
        (here / "mine.py").write_text(text)
    with pytest.raises(BadInput, match=saying):
        AgentSpec.checked("mine.py")


def test_every_skill_can_be_switched_off_by_name():
    for base, switches in SWITCHES.items():
        whole = Profile.named(base)
        for skill in (*switches, *whole.combo_names[1:]):
            assert Profile.named(f"{base}-no-{skill}".upper()) != whole
    bare = Profile.named("paper-random-no-rotate-no-aim-ahead")
    assert (bare.chooser, bare.combo_names) == ("chance", ("forward", "turn"))
    assert not bare.shoot.aim_ahead
    assert bare.script(replace(knowing(), doing="forward"), knowing()) == "forward"
    with pytest.raises(BadInput, match="no skill 'forward' to switch off: choose aim-ahead, turn"):
        Profile.named("paper-no-forward")


def test_a_supervisor_chooses_only_among_what_is_left():
    chooser = load_agent(AgentSpec.checked("paper-no-turn", device="cpu"), 0).policy.chooser
    assert {chooser.choose(knowing(free=lambda b: 5)) for _ in range(60)} == {0, 1}
    assert list(chooser.values) == ["forward", "rotate"]


def test_a_setting_is_changed_in_a_copy_and_the_script_follows_it():
    champion = Profile.named("champion")
    changed = champion.changed({"combos.collect.half_units": 99, "shoot.aim.lag_lead": 0.5})
    assert changed.script.collect == changed.combos[1] != champion.combos[1]
    assert (changed.combos[1].half_units, changed.shoot.aim.lag_lead) == (99.0, 0.5)
    for name in DEFAULT_SETTINGS:
        assert read(champion, name) > 0


@pytest.mark.parametrize(
    ("name", "value", "saying"),
    [
        ("combos.fly.tics", 1, "no setting 'combos.fly.tics'"),
        ("exploration.more", 1, "no setting"),
        ("chooser", "netwrk", "'netwrk' in place of network or script"),
        ("", 1, "no setting"),
        ("combos.roam.tics", 1.5, "takes a value like 12, not 1.5"),
    ],
)
def test_a_wrong_setting_is_named(name, value, saying):
    with pytest.raises(BadInput, match=saying):
        Profile.named("champion").changed({name: value})
