"""The champion's skills against the engine, in rooms that each pose one problem."""

from ctypes.util import find_library

import numpy as np
import pytest

from combobot.agent.profiles import CHAMPION
from combobot.agent.spec import AgentSpec
from combobot.engine.files import assets
from combobot.engine.process.parent import call_in_child
from combobot.engine.setup import GameFiles, Rules, Setup
from probes import face_a_mirror, hold_the_trigger, listen, play_alone
from rooms import EXIT, LIFT, MIRROR, SLIME, write_rooms

HIGH = {"heightfloor": 128}


@pytest.mark.parametrize(
    "plan",
    [
        {"rooms": [(256, {}), (400, {"heightfloor": 48})]},
        {"rooms": [(256, {}), (96, {**HIGH, "id": 1}), (400, HIGH)], "doors": {1: LIFT}},
    ],
    ids=["ledge", "lift"],
)
def test_climb_leaves_a_pit(tmp_path, plan):
    wad = write_rooms(tmp_path / "pit.wad", start=100, **plan)
    assert call_in_child(play_alone, wad, 4000, "climb", 400)[0] > 400


def test_an_exit_kills_us_once(tmp_path):
    wad = write_rooms(tmp_path / "exit.wad", [(160, {})], 100, east=EXIT)
    suicides = call_in_child(play_alone, wad, 1500, "roam")[1].suicides
    assert sum(suicides.values()) == 1


def test_a_death_in_slime_is_put_down_to_the_floor(tmp_path):
    wad = write_rooms(tmp_path / "slime.wad", [(600, {**SLIME, "special": 80})], 100)
    assert call_in_child(play_alone, wad, 300)[1].suicides["floor"] == 1


@pytest.mark.parametrize("pickup", [2001, 82], ids=["shotgun", "super_shotgun"])
def test_we_know_how_long_a_change_of_weapon_and_a_reload_take(tmp_path, pickup):
    wad = write_rooms(tmp_path / "armoury.wad", [(600, {})], 100, pickup=pickup)
    shells, waits = np.array(call_in_child(hold_the_trigger, wad)).T
    taken, *shots = np.flatnonzero(np.diff(shells)) + 1
    assert waits[taken] == pytest.approx(shots[0] - taken, abs=4)
    assert len(shots) > 1 and list(waits[shots[:-1]]) == list(np.diff(shots))


def test_our_reflection_is_seen_and_once_found_out_never_believed(tmp_path):
    wad = write_rooms(tmp_path / "mirror.wad", [(256, {})], 100, east=MIRROR)
    seen, believed = np.array(call_in_child(face_a_mirror, wad)).T
    assert seen.mean() > 0.8 and not believed[70:].any()


@pytest.mark.skipif(not find_library("openal"), reason="needs libopenal1")
def test_gunfire_draws_a_listener(tmp_path):
    wad = write_rooms(tmp_path / "hall.wad", [(900, {})], 100, more_starts=[800])
    setup = Setup(GameFiles.checked(wad), "map01", Rules(respawn_delay_s=1), bots=1, seed=1)
    pairs = call_in_child(listen, setup)
    assert np.mean([(heard / true).real for heard, true in pairs]) > 0.3


def test_tuning_writes_a_profile_and_resumes(box):
    command = (
        *("tune", "--wad", assets.default_wad(), "--minutes", 0.02, "--population", 4, "--json"),
        *("--generations", 1, "--setting", "combos.roam.tics", "--setting", "shoot.switch_gain"),
    )
    first = box.bot(*command).result()
    tuned = AgentSpec.checked(box.cwd / first["path"]).profile
    assert first["after"] != first["before"]
    for profile, values in ((CHAMPION, first["before"]), (tuned, first["after"])):
        assert [profile.combos[0].tics, profile.shoot.switch_gain] == list(values.values())
    saved = (journal := box.cwd / "tuning/tune-journal.json").stat().st_mtime_ns
    assert box.bot(*command).result() == first and journal.stat().st_mtime_ns == saved
    assert "differs in seed" in box.bot(*command, "--seed", 1).wait(2).err
