import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from builders import lumps_of, wad_bytes
from combobot.arena.evaluation.suites import SUITES
from combobot.engine.files import assets
from combobot.engine.files.holdout import held_out_maps
from combobot.engine.files.wad import Wad
from combobot.engine.setup import GameFiles
from combobot.support.errors import BadInput
from combobot_training.common.maps import checking_maps, training_maps

LUMPS = [
    *[
        ("PLAYPAL", b"art"),
        ("MAP02", b""),
        ("THINGS", b"t"),
        ("LINEDEFS", b"ll"),
        ("PLAYA1", b"art"),
    ],
    *[("E1M1", b""), ("TEXTMAP", b"text"), ("ZNODES", b"n"), ("ENDMAP", b""), ("D_E1M1", b"song")],
]
SOUND = wad_bytes(LUMPS, b"IWAD")


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("wad") / "some.wad"


def test_maps_are_found_in_both_formats_and_copied_without_art(path):
    path.write_bytes(SOUND)
    wad = Wad.open(path)
    assert wad.maps == ["e1m1", "map02"]
    wad.require_map("Map02")
    path.write_bytes(wad.maps_only())
    assert lumps_of(path) == LUMPS[5:9] + LUMPS[1:4]


@given(st.integers(0, len(SOUND) - 1))
def test_every_truncation_is_refused(path, length):
    path.write_bytes(SOUND[:length])
    with pytest.raises(BadInput, match=r"not a WAD|truncated"):
        Wad.open(path)


@given(st.dictionaries(st.integers(0, len(SOUND) - 1), st.integers(0, 255), max_size=6))
def test_a_damaged_wad_is_refused_or_safe_to_read(path, damage):
    path.write_bytes(bytes(damage.get(index, byte) for index, byte in enumerate(SOUND)))
    try:
        wad = Wad.open(path)
    except BadInput:
        return
    assert all(lump.offset + lump.size <= len(SOUND) for lump in wad.lumps if lump.size)
    assert wad.maps_only().startswith(b"PWAD")


@pytest.mark.parametrize("name", ["+QUIT", "A;B", "-HOST", "A B"])
def test_a_maps_name_cannot_become_an_engine_argument(path, name):
    path.write_bytes(wad_bytes([(name, b""), ("THINGS", b"")]))
    with pytest.raises(BadInput, match="no map"):
        Wad.open(path).require_map(name)


def test_a_huge_file_is_refused_unread(path):
    with path.open("wb") as file:
        file.truncate(513 << 20)
    with pytest.raises(BadInput, match="limit of 512 MB"):
        Wad.open(path)
    path.unlink()


def test_maps_are_no_iwad():
    with pytest.raises(BadInput, match="cannot be the IWAD"):
        GameFiles.checked(iwad=assets.default_wad())


def test_evaluation_maps_are_never_trained_on_under_any_name(tmp_path):
    renamed = tmp_path / "mine.wad"
    shutil.copy(assets.scenario("cig_with_unknown.wad"), renamed)
    assert [one.name for one in training_maps([renamed], [], None, tmp_path)] == ["map01", "map02"]
    with pytest.raises(BadInput, match="kept for evaluation"):
        training_maps([renamed], ["MAP04"], None, tmp_path)
    assert len(training_maps([renamed], ["MAP04"], None, tmp_path, holding_out=False)) == 1
    assert held_out_maps(Wad.open(assets.freedoom())) == set(SUITES["wide"].maps)
    renamed.write_bytes(wad_bytes([("FREEDM", b""), *LUMPS]))
    assert sorted(held_out_maps(Wad.open(renamed)))[::7] == ["map04", "map32"]


@pytest.mark.parametrize(("count", "checking"), [(1, 0), (2, 1), (59, 8)])
def test_some_maps_are_kept_to_check_on(count, checking):
    assert len(checking_maps([f"map{n}" for n in range(count)])) == checking
