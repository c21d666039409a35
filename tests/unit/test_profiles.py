"""Variants of the profiles, and users' own."""

import pickle
from dataclasses import replace

import pytest

from builders import enemy, knowing
from combobot import Controls, Profile
from combobot.agent.agent import load_agent
from combobot.agent.combos.choosers import ScriptedChooser
from combobot.agent.combos.roam import Roam
from combobot.agent.profiles import SWITCHES
from combobot.agent.spec import AgentSpec
from combobot.cli.settings import JoinSettings
from combobot.support.dotted_keys import read
from combobot.support.errors import BadInput
from combobot.world.scene import Thing
from combobot_experiments.tuning import DEFAULT_SETTINGS
from harness import ROOT

EXAMPLE = ROOT / "examples" / "ambush.py"


def test_a_file_adds_a_combo_action_and_is_found_from_a_settings_file(here):
    (here / "far").mkdir()
    (here / "far/Mine.PY").write_text(EXAMPLE.read_text(), "utf-8-sig", newline="\r\n")
    (here / "far/my.toml").write_text('profile = "Mine.PY"\nskill = "Easy"')
    player = pickle.loads(
        pickle.dumps(JoinSettings.gather({}, here / "far/my.toml").request().player)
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
        for skill, settings in switches.items():
            without = Profile.named(f"{base}-no-{skill}".upper())
            assert all(read(without, k) == v != read(whole, k) for k, v in settings.items())
        for name in whole.combo_names[1:]:
            left = Profile.named(f"{base}-no-{name}").combo_names
            assert left == tuple(other for other in whole.combo_names if other != name)
    bare = Profile.named("paper-random-no-rotate-no-aim-ahead")
    assert (bare.chooser, bare.combo_names) == ("chance", ("forward", "turn"))
    assert not bare.shoot.aim_ahead
    assert bare.script(replace(knowing(), doing="forward"), knowing()) == "forward"
    with pytest.raises(BadInput, match="no skill 'forward' to switch off: choose aim-ahead, turn"):
        Profile.named("paper-no-forward")


def test_a_supervisor_chooses_only_among_what_is_left():
    spec = AgentSpec.checked("paper-no-turn", device="cpu")
    chooser = load_agent(replace(spec, changes=(("exploration", 0.5),)), 0).policy.chooser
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


@pytest.mark.parametrize("name", ["champion-scripted", "champion-scripted-no-scan"])
@pytest.mark.parametrize("additions", [0, 2])
def test_the_script_can_be_changed_after_leaving_out_and_adding(name, additions):
    profile, scene = Profile.named(name), knowing(pickups=(Thing("chaingun", 0, 0, 100),))
    for number in range(additions):
        profile = profile.adding(Roam(name=f"mine{number}"), when=lambda scene: False)
    assert (profile.script(scene, scene), read(profile, "script.over_roam")) == ("collect", 3)
    for setting in ({"script.over_roam": 999}, {"combos.collect.half_units": 0.001}):
        assert profile.changed(setting).script(scene, scene) == "roam"


def write_profile(folder, body, base="champion", when="True"):
    (folder / "mine.py").write_text(
        f"from combobot import *\nclass Mine:\n name = 'mine'\n def run(self, scene, rng):\n"
        f"  {body}\nPROFILE = Profile.named({base!r}).adding(Mine(), lambda scene: {when})"
    )
    return "mine.py"


def played(profile):
    agent = load_agent(AgentSpec.checked(profile, device="cpu"), 0)
    scenes = [knowing(), knowing(enemy()), knowing(hit=True), knowing(enemy(), hit=True)]
    return [(agent._decide(one), agent.policy.doing) for one in scenes for _ in range(3)]


@pytest.mark.parametrize("base", ["champion-no-scan", "champion-random", "paper"])
def test_an_added_combo_action_changes_nothing_until_its_condition_holds(here, base):
    assert played(write_profile(here, "yield Controls()", base, "False")) == played(base)
    assert played(write_profile(here, "yield Controls()", base))[0] == (Controls(), "mine")


def test_adding_to_combo_actions_that_no_network_knows_plays_by_the_script():
    own = Profile((Roam(name="mine"),), lambda scene, earlier: "mine")
    assert own.adding(Roam(), when=bool).chooser == "script"


@pytest.mark.parametrize(
    ("body", "when", "saying"),
    [
        ("yield Controls(); yield 1 / 0", "True", "line 5: ZeroDivisionError"),
        ("yield Controls.running('left')", "True", "line 5: TypeError"),
        ("yield Controls()", "scene.helth", "line 6: AttributeError"),
        ("yield", "True", "line 5: a Combo-Action must yield Controls"),
        ("yield Controls(float('nan'))", "True", "line 5: a Combo-Action must yield Controls"),
        ("return Controls()", "True", "line 4: `run` must be a generator"),
    ],
)
def test_a_fault_in_play_names_the_users_file_and_line(here, body, when, saying):
    with pytest.raises(BadInput, match=f"mine.py, {saying}"):
        played(write_profile(here, body, "champion-scripted", when))


def test_a_script_that_names_an_unknown_combo_action_is_told_so():
    with pytest.raises(BadInput, match=r"profiles.py, line \d+: the script chose 'fly', not"):
        ScriptedChooser(lambda scene, earlier: "fly", ["roam"]).choose(knowing())
