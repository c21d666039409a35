"""The labels that training rests on, against what the engine really does."""

import random

import numpy as np
import pytest

from combobot.engine.files import assets
from combobot.engine.files.map_lines import Lines
from combobot.engine.files.wad import Wad
from combobot.engine.process.parent import call_in_child
from combobot.engine.setup import GameFiles, Rules, Setup
from combobot.world.observation import Rendering
from combobot_training.vision.data.remix import Remix, RemixSettings
from probes import look_round, shoot_by_the_labels, walk_until_stopped, watch_for_sparks
from rooms import write_rooms

MAPS = [(assets.default_wad(), "map02"), (assets.freedoom(), "map13")]  # UDMF, and Doom's format


@pytest.mark.parametrize(("wad", "name"), MAPS)
def test_one_can_walk_as_far_as_the_label_says(wad, name):
    setup = Setup(GameFiles.checked(wad), name, Rules(), bots=0, seed=1)
    promised, walked = np.array(call_in_child(walk_until_stopped, setup)).T
    # A real player is a square, which reaches a slanting wall up to 7 units sooner than a disc.
    assert np.mean(np.abs(promised - walked) < 12) >= 0.8 and promised.std() > 20


def test_the_rough_screen_has_the_view_and_the_labels_of_the_sharp_one():
    setup = Setup(GameFiles.checked(assets.freedoom()), "map13", Rules(), bots=0, seed=1)
    screens = Rendering(sharp=True), Rendering(rough=True)
    sharp, rough = (call_in_child(look_round, setup, one) for one in screens)
    depths = [np.array([truth.space.depth for _, truth in views]) for views in (sharp, rough)]
    far = depths[0] > 500
    assert np.median(np.abs(depths[1] - depths[0])) < 10
    assert far.any() and depths[1][far].mean() == pytest.approx(depths[0][far].mean(), rel=0.15)
    frames = [np.array([frame for frame, _ in views], int) for views in (sharp, rough)]
    assert np.abs(frames[0] - frames[1]).mean() < 0.6 * np.abs(np.diff(frames[0], axis=0)).mean()
    boxes = [box for _, truth in rough for box in truth.boxes]
    exact = {box.depth_units: box for _, truth in sharp for box in truth.boxes}
    middles = [
        [(one.x + one.width / 2, one.y) for one in (box, exact[box.depth_units])] for box in boxes
    ]
    assert boxes and np.median(np.abs(np.diff(middles, axis=1))) <= 1


@pytest.mark.parametrize(("wad", "name"), MAPS)
def test_a_remix_changes_the_looks_of_one_map_and_not_its_shape(tmp_path, wad, name):
    source, path = Wad.open(Wad.open(wad).without_art(tmp_path)), tmp_path / "remix.wad"
    settings = RemixSettings(invented_shares=(0.5,), stretches=(1.0,))
    remix = Remix(Wad.open(assets.freedoom()), random.Random(0), settings)
    path.write_bytes(remix.wad(source, name))
    remixed = Wad.open(path)
    pairs = zip(source.lumps, remixed.lumps[: len(source.lumps)], strict=True)
    assert remixed.has_lump("NEW3")
    changed = [old.name for old, new in pairs if source.read(old) != remixed.read(new)]
    assert changed in (["TEXTMAP"], ["THINGS", "SIDEDEFS", "SECTORS"])
    before, after = (vars(Lines.read(one, name)) for one in (source, remixed))
    assert all(np.array_equal(before[key], after[key]) for key in before)


def test_a_remix_scatters_pickups_that_are_mostly_weapons(tmp_path):
    source, path = Wad.open(Wad.open(assets.freedoom()).without_art(tmp_path)), tmp_path / "a.wad"
    settings = RemixSettings(scattered_pickups=(200,))
    path.write_bytes(
        Remix(Wad.open(assets.freedoom()), random.Random(0), settings).wad(source, "map13")
    )
    before, after = (
        np.frombuffer(wad.read(lump), "<i2")[3::5]
        for wad in (source, Wad.open(path))
        for lump in wad.map_lumps("map13")
        if lump.name == "THINGS"
    )
    assert len(after) == len(before) + 200
    assert np.isin(after[len(before) :], (2001, 82, 2002, 2003, 2004, 2006)).sum() > 100


def test_a_stretched_map_is_larger_and_its_labels_still_hold(tmp_path):
    source, path = Wad.open(Wad.open(assets.freedoom()).without_art(tmp_path)), tmp_path / "big.wad"
    remix = Remix(Wad.open(assets.freedoom()), random.Random(0), RemixSettings(stretches=(1.5,)))
    path.write_bytes(remix.wad(source, "map13"))
    before, after = (np.ptp(Lines.read(w, "map13").start, axis=0) for w in (source, Wad.open(path)))
    assert after == pytest.approx(1.5 * before, abs=1)
    setup = Setup(GameFiles.checked(path), "map13", Rules(), bots=0, seed=1)
    promised, walked = np.array(call_in_child(walk_until_stopped, setup)).T
    assert np.mean(np.abs(promised - walked) < 12) >= 0.8


def test_an_enemy_that_is_labelled_protected_is_not_hurt(tmp_path):
    files = GameFiles.checked(
        write_rooms(tmp_path / "room.wad", [(400, {})], 50, more_starts=[350])
    )
    setup = Setup(files, "map01", Rules(1, respawn_delay_s=0), bots=1, seed=1)
    protected, hurt = np.array(call_in_child(shoot_by_the_labels, setup), bool).T
    throughout = protected[1:] & protected[:-1]  # A frag and the respawn can fall in one step.
    assert throughout.sum() > 50 and hurt.sum() > 10 and not hurt[1:][throughout].any()


def test_the_ace_sees_who_is_protected(tmp_path):
    wad = write_rooms(tmp_path / "room.wad", [(400, {})], 50, more_starts=[350])
    setup = Setup(GameFiles.checked(wad), "map01", Rules(0.3, respawn_delay_s=0), bots=1, seed=1)
    labels, chances = np.array(call_in_child(watch_for_sparks, setup)).T
    assert np.median(chances[labels == 0]) < 0.3 and np.median(chances[labels == 1]) > 0.6
