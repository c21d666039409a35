"""Cutouts, and which map a match of the sandbox is played on."""

from dataclasses import replace

import numpy as np
import pytest

from combobot.engine.files import assets
from combobot.engine.files.wad import Wad, wad_bytes
from combobot.support.errors import BadInput
from combobot_training.ace.sandbox.maps import cutouts
from combobot_training.ace.sandbox.maps.blueprint import Blueprint
from combobot_training.ace.sandbox.maps.generator import generate
from combobot_training.ace.sandbox.maps.terrain import Terrain, has_room, read_map
from combobot_training.ace.sandbox.matches import PLAIN_MAPS, Matches
from combobot_training.ace.sandbox.state import CELL_UNITS


def grids_of(terrain):
    return terrain.cells.reshape(2, terrain.level["rows"], terrain.level["columns"])


def some_cutouts(terrain, tries=300):
    rng = np.random.default_rng(0)
    return list(filter(None, (cutouts.cut_out(terrain, rng) for _ in range(tries))))


def generated(seed):
    return Terrain.build(generate(np.random.default_rng(seed)))


def test_a_cutout_is_closed_and_its_starts_and_pickups_lie_on_its_floor():
    found = some_cutouts(Terrain.build(Blueprint.read(Wad.open(assets.default_wad()), "map02")))
    assert len(found) > 5
    for cutout in found:
        level, grids = cutout.level, grids_of(cutout)
        assert not has_room(grids[:, [0, -1]]).any() and not has_room(grids[:, :, [0, -1]]).any()
        starts, items = level["spawn_places"][: level["spawn_count"]], level["items"]["place"]
        places = np.append(starts, items[: level["item_count"]]) / CELL_UNITS
        cells = grids[1, places.imag.astype(int), places.real.astype(int)]
        assert has_room(cells).all() and not cells["burn"].any()
        assert len(starts) >= 4 and cells["near_item"][len(starts) :].all()


@pytest.mark.parametrize(("depth", "traps"), [(24, False), (32, True)])
def test_a_part_with_pits_that_nobody_can_leave_is_no_cutout(depth, traps):
    terrain = generated(1)
    grids = grids_of(terrain)
    grids["floor"][has_room(grids)] = 0
    pits = (np.indices(grids.shape[1:]) % 10).max(0) < 3
    grids["floor"][has_room(grids) & pits] = -depth
    assert bool(some_cutouts(terrain)) != traps


@pytest.mark.parametrize(("players", "weight", "share"), [(8, 1, 0.5), (8, 3, 0.25), (2, 1, 0.75)])
def test_maps_are_drawn_by_weight_and_a_duel_gets_the_smaller_of_two(players, weight, share):
    small, large = sorted(map(generated, (0, 1)), key=lambda terrain: terrain.floor_cells)
    variety = replace(PLAIN_MAPS, learners=(1,), players=(players,))
    games = Matches([small, replace(large, weight=weight)], variety, 600, 0).games
    assert (games["level"]["first_cell"] == 0).mean() == pytest.approx(share, abs=0.06)


def test_a_map_whose_lines_name_missing_vertices_is_refused_by_name(tmp_path):
    source = Wad.open(assets.freedoom())
    lumps = {lump.name: source.read(lump) for lump in source.map_lumps("map01")}
    lumps["VERTEXES"] = lumps["VERTEXES"][:40]
    (path := tmp_path / "cut.wad").write_bytes(wad_bytes(lumps.items()))
    with pytest.raises(BadInput, match=r"cannot play map01 of cut\.wad"):
        read_map(Wad.open(path), "map01")
