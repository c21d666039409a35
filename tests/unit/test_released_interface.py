"""What was public in the first release must keep working.

`released/interface.json` was listed from that release with the functions of `interface.py`.
It is never regenerated: later additions go beside it.
"""

import json

import pytest

import interface
from combobot import Profile
from combobot.agent.spec import AgentSpec
from combobot.arena.league.file import League
from combobot.support.dotted_keys import read
from harness import ROOT

FOLDER = ROOT / "tests" / "released"
RELEASED = json.loads((FOLDER / "interface.json").read_text())


def test_every_command_and_flag_remains():
    assert not set(RELEASED["flags"]) - set(interface.flags())


def test_every_field_method_and_parameter_remains_in_its_place():
    assert not set(RELEASED["python"]) - set(interface.python_names())


def test_every_profile_name_remains():
    assert all(AgentSpec.checked(name).profile.combos for name in RELEASED["profiles"])


@pytest.mark.parametrize("name", RELEASED["settings"])
def test_every_setting_can_still_be_changed(name):
    profile = Profile.named(name)
    for path in RELEASED["settings"][name]:
        value = read(profile, path)
        value = value + 1 if type(value) in (int, float) else value
        assert read(profile.changed({path: value}), path) == value


@pytest.mark.parametrize(("name", "entrants"), [("league", 5), ("champions", 4)])
def test_the_released_league_files_load(name, entrants):
    assert len(League.read(FOLDER / "examples" / f"{name}.toml").entrants) == entrants
