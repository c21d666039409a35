"""What the released manual shows must keep working. `released/` holds its examples and lists."""

import json
from inspect import signature
from operator import attrgetter

import pytest

import combobot
import interface
from builders import knowing
from combobot import Agent, Controls, DeathmatchEnv, Detection, Detector, Profile
from combobot.agent.spec import AgentSpec
from combobot.api.game import Game
from combobot.arena.league.file import League
from combobot.support.dotted_keys import read
from harness import ROOT

FOLDER = ROOT / "tests" / "released"
RELEASED = json.loads((FOLDER / "interface.json").read_text())
GAME = (
    "copies skill profile models device bots observation actions frame_skip minutes "
    "wad iwad map render_mode"
)


def test_every_command_and_flag_remains():
    for command, flags in RELEASED["flags"].items():
        assert set(flags.split()) <= interface.flags(command), command


@pytest.mark.parametrize(
    ("call", "in_order", "by_name"),
    [
        (Agent.load, "profile models device", "skill seed"),
        (Agent.configure, "self game", "keep_screen"),
        (Agent.step, "self game", "tics"),
        (Agent.reset, "self", ""),
        (Detector.load, "min_score", "models device"),
        (Detection, "", "kind x y width height score depth_units"),
        (DeathmatchEnv, "", f"opponent {GAME}"),
        (combobot.parallel_env, "", f"players {GAME}"),
        (Game, "outsiders", GAME),  # Both environments pass their other keywords on to it.
        (Controls, "", "forward right turn_deg look_deg attack use weapon_slot jump"),
        (Controls.running, "heading_deg turn_deg", ""),
        (Profile, "combos script", "chooser"),
        (Profile.named, "name", ""),
        (Profile.adding, "self combo", "when"),
        (Profile.changed, "self settings", ""),
    ],
)
def test_every_call_takes_its_arguments(call, in_order, by_name):
    given = signature(call).bind(*in_order.split(), **{name: name for name in by_name.split()})
    assert all(given.arguments[name] == name for name in in_order.split())


def test_a_scene_has_what_a_combo_action_may_read():
    read_all = attrgetter(
        *("status.health", "status.armor", "status.weapon_slot", "status.ammo", "status.frags"),
        *("status.deaths", "enemies", "glimpses", "things", "doing", "motion.velocity"),
        *("motion.stuck_tics", "known.pickups", "known.weapon"),
    )
    scene = knowing()
    assert isinstance(scene, combobot.Scene) and None not in read_all(scene)
    for distances in (scene.walk, scene.depth, scene.known.around):
        assert len(distances.bearings_deg) == len(distances.units)
        assert distances.towards(0.0) > 0


def test_every_profile_name_remains():
    for name in RELEASED["profiles"].split():
        assert AgentSpec.checked(name).profile_name == name


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        ("ace", "temperature", 0.25),
        ("ace", "particles", False),
        ("champion", "combos.fight.strafe", 0.5),
        ("champion", "combos.fight.wary_units", 800),
        ("champion", "shoot.aim.flight_lead", 0.25),
        ("champion", "tracker.min_score", 0.25),
        ("champion-scripted", "script.over_roam", 0.25),
    ],
)
def test_a_setting_is_changed_by_its_path(name, path, value):
    assert read(Profile.named(name).changed({path: value}), path) == value


@pytest.mark.parametrize(("name", "entrants"), [("league", 5), ("champions", 4), ("aces", 4)])
def test_the_released_league_files_load(name, entrants):
    assert len(League.read(FOLDER / "examples" / f"{name}.toml").entrants) == entrants
