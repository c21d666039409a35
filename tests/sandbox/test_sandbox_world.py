"""The rules of the sandbox's world, one tic at a time, against the engine or a worked example."""

import random
import struct
from dataclasses import replace

import numpy as np
import pytest

import sandbox_probes as probes
from builders import lumps_of, wad_bytes
from combobot.engine.files.wad import Wad
from combobot.engine.process.parent import call_in_child
from combobot.world.weapons import (
    CHAINGUN,
    FIST,
    PISTOL,
    ROCKET_LAUNCHER,
    SHOTGUN,
    SUPER_SHOTGUN,
)
from combobot_training.ace.sandbox.compiling import entry_point
from combobot_training.ace.sandbox.maps import cutouts
from combobot_training.ace.sandbox.maps.blueprint import Blueprint
from combobot_training.ace.sandbox.maps.generator import generate
from combobot_training.ace.sandbox.maps.terrain import BARREL, TELEPORT_DESTINATION, Terrain
from combobot_training.ace.sandbox.matches import PLAIN_MAPS, Matches
from combobot_training.ace.sandbox.world import rays, rules, weapons
from rooms import MIRROR, WIDTH, write_rooms

MIDDLE = WIDTH / 2
LAMP, CHAINSAW, SHELLS = 2028, 2005, 2008


@entry_point
def play_tic(games, cells):
    games[0].tic += 1
    random.seed(games[0].tic)
    rules.play_commands(games[0], cells)


@entry_point
def look(games, cells, way):
    game, player = games[0], games[0].players[0]
    seeming_units = rays.seeming_walk_units(game, cells, player.place, way)
    return seeming_units, rays.reflection(game, cells, player, way)


class World:
    """We face east with a weapon ready, and the other player stands at `other_x`."""

    def __init__(self, wad, things=(), other_x=-1000, weapon=PISTOL):
        blueprint = Blueprint.read(Wad.open(wad), "map01")
        added = np.reshape([(x, MIDDLE, angle, kind) for x, angle, kind in things], (-1, 4))
        things = np.vstack((blueprint.things, added))
        self.terrain = Terrain.build(replace(blueprint, things=things))
        variety = replace(PLAIN_MAPS, learners=(2,), players=(2,), auto_aim_share=0, decoy_share=0)
        self.matches = Matches([self.terrain], replace(variety, jumping_share=1), 1, 0)
        self.game = self.matches.games[0]
        self.game["tic"], players = 200, self.game["players"][:2]
        players["alive"], players["health"], players["command"]["facing"] = True, 100, 1
        players["place"] = self.game["level"]["spawn_places"][0], self.place(other_x)
        self.us, self.other = players
        self.us["held"][[FIST, weapon]], self.us["ammo"] = True, 50
        self.us["gun"]["weapon"] = self.us["gun"]["next_weapon"] = weapon

    def place(self, x):
        return np.conj(complex(x, MIDDLE) - self.terrain.corner)

    @property
    def x(self):
        return (self.us["place"] + self.terrain.corner).real

    def play(self, tics=1, **command):
        for name, value in command.items():
            self.us["command"][name] = value
        for _ in range(tics):
            play_tic(self.matches.games, self.matches.cells)

    def fire_once(self, tics=60):
        self.play(attack=True)
        self.play(tics, attack=False)

    def look(self, way):
        return look(self.matches.games, self.matches.cells, complex(way))


@pytest.fixture
def hall(tmp_path):
    return write_rooms(tmp_path / "hall.wad", [(1400, {})], 100)


def test_jumps_ledges_and_falls_are_the_engines(tmp_path):
    """We hop onto a ledge that needs a jump, fall off its end, and fail at a higher one."""
    rooms = [(400, {}), (200, {"heightfloor": 56}), (400, {}), (200, {"heightfloor": 64})]
    wad = write_rooms(tmp_path / "a.wad", rooms, 100)
    keys = [(0, 1)] * 60 + [(1, 0)] * 50 + [(1, 1)] * 30 + [(1, 0)] * 70 + [(1, 1)] * 60
    x, z, on_ground = np.array(call_in_child(probes.run_and_jump, wad, keys)).T
    world, ours = World(wad), []
    for forward, jump in keys:
        world.play(thrust=forward, jump=jump)
        ours.append((world.x, world.us["height"], world.us["airborne"]))
    our_x, our_z, airborne = np.array(ours).T
    assert our_z[:110] == pytest.approx(z[:110]) and z[:60].max() == 36
    assert (airborne[:110] != on_ground[:110]).all()
    assert our_x[:110] == pytest.approx(x[:110], abs=8)
    assert z[122] == our_z[122] == 56
    assert our_x[-1] == pytest.approx(x[-1], abs=8) and 950 < x[-1] < 1000


def test_nobody_jumps_where_the_host_forbids_it(hall):
    world = World(hall)
    world.game["rules"]["jumping"] = False
    world.play(5, jump=True)
    assert world.us["height"] == 0


def test_a_rocket_at_our_feet_throws_and_counts_as_in_the_engine(tmp_path):
    wad = write_rooms(tmp_path / "a.wad", [(1400, {})], 700, pickup=2003)
    peak, damage_taken, hits_taken, dealt = call_in_child(probes.fire_at_feet, wad)
    world, heights = World(wad, weapon=ROCKET_LAUNCHER), []
    world.us["health"] = 200
    world.play(attack=True, slope=-np.tan(np.radians(probes.FEET_DEG)))
    for _ in range(40):
        world.play(attack=False)
        heights.append(world.us["height"])
    assert world.us["damage_taken"] == pytest.approx(damage_taken, abs=5)
    assert max(heights) == pytest.approx(peak, rel=0.15)
    assert (world.us["hits_taken"], world.us["damage_dealt"]) == (hits_taken, dealt) == (1, 0)


def test_a_window_stops_bodies_but_not_bullets_or_rockets(tmp_path):
    wad = write_rooms(tmp_path / "a.wad", [(300, {}), (500, {})], 100, {1: {"blocking": True}})
    for weapon, hits in ((PISTOL, 1), (ROCKET_LAUNCHER, 2)):  # The blast is a hit of its own.
        world = World(wad, other_x=500, weapon=weapon)
        world.other["health"] = 1000
        world.fire_once()
        world.play(60, thrust=1)
        assert world.us["damage_dealt"] == world.other["damage_taken"] > 0
        assert world.us["hits"] == world.other["hits_taken"] == hits
        assert world.x == pytest.approx(284, abs=8)


@pytest.mark.parametrize(("weapon", "hits"), [(PISTOL, 1), (ROCKET_LAUNCHER, 0)])
def test_a_lamp_stops_missiles_but_not_bullets(hall, weapon, hits):
    world = World(hall, [(400, 0, LAMP)], 700, weapon)
    world.fire_once()
    assert world.other["hits_taken"] == hits


@pytest.mark.parametrize("weapon", [SUPER_SHOTGUN, ROCKET_LAUNCHER])
def test_barrels_block_until_they_burst_in_a_chain_and_the_shooter_gets_the_frag(hall, weapon):
    world = World(hall, [(x, 0, BARREL) for x in (300, 400, 500)], 550, weapon)
    world.other["health"] = 50
    world.play(60, thrust=1)
    assert world.x == pytest.approx(274, abs=8)
    world.us["place"], world.us["velocity"] = world.place(140), 0
    world.play(thrust=0)
    world.fire_once(90)
    assert not world.other["alive"] and world.us["frags"] == 1
    world.play(60, thrust=1)
    assert world.x > 600


def test_bursting_a_barrel_beside_us_is_a_suicide(hall):
    world = World(hall, [(135, 0, BARREL)], weapon=SHOTGUN)
    world.fire_once()
    assert world.us["frags"] == -1 and world.us["damage_taken"] == 128 - (35 - 16)


def test_a_protected_player_is_pushed_but_not_hurt(hall):
    world = World(hall, other_x=200, weapon=SHOTGUN)
    world.game["rules"]["protected_tics"], world.other["spawn_tic"] = 105, 200
    world.fire_once()
    assert world.other["health"] == 100 and world.us["hits"] == 0
    assert (world.other["place"] - world.place(200)).real > 30


@pytest.mark.parametrize(("released_tics", "cycle_tics"), [(0, 51), (52, 57)])
def test_the_super_shotgun_fires_again_at_tic_51_or_57(hall, released_tics, cycle_tics):
    world = World(hall, weapon=SUPER_SHOTGUN)
    world.play(attack=True)
    world.play(released_tics, attack=False)
    world.play(2 + cycle_tics - released_tics, attack=True)
    assert world.us["ammo"][weapons.SHELLS] == 48
    world.play()
    assert world.us["ammo"][weapons.SHELLS] == 46


@pytest.mark.parametrize(("auto_aim", "hurt"), [(True, True), (False, False)])
def test_auto_aim_lifts_a_rocket_to_a_player_on_a_ledge(tmp_path, auto_aim, hurt):
    wad = write_rooms(tmp_path / "a.wad", [(500, {}), (400, {"heightfloor": 64})], 100)
    world = World(wad, other_x=700, weapon=ROCKET_LAUNCHER)
    world.game["rules"]["auto_aim"], world.other["height"] = auto_aim, 64
    world.fire_once()
    assert (world.other["damage_taken"] > 0) == hurt


def test_a_teleport_turns_us_and_holds_us_for_18_tics(tmp_path):
    rooms, doors = [(300, {}), (500, {}), (400, {"id": 7})], {1: {"special": 70, "arg0": 7}}
    wad = write_rooms(tmp_path / "a.wad", rooms, 260, doors)
    world, turns, xs = World(wad, [(1000, 90, TELEPORT_DESTINATION)]), [], []
    for _ in range(40):
        world.play(thrust=1)
        turns.append(world.us["turned"])
        xs.append(world.x)
    assert xs.count(1000) == 1 + 18 and turns.pop(xs.index(1000)) == pytest.approx(-1j)
    assert turns == pytest.approx([1] * 39)


def test_a_teleport_whose_end_touches_a_wall_leaves_us_on_the_floor(tmp_path):
    rooms, doors = [(300, {}), (500, {}), (400, {"id": 7})], {1: {"special": 70, "arg0": 7}}
    wad = write_rooms(tmp_path / "a.wad", rooms, 260, doors)
    world = World(wad, [(1184, 0, TELEPORT_DESTINATION)])
    world.play(20, thrust=1)
    assert world.x == pytest.approx(1184, abs=8) and world.us["height"] == 0


def test_a_chainsaw_is_raised_in_the_fists_place_and_cuts_every_four_tics(hall):
    world = World(hall, [(110, 0, CHAINSAW)], 150, CHAINGUN)
    world.other["health"] = 1000
    world.play(40)
    assert world.us["gun"]["weapon"] == FIST
    world.play(40, attack=True)
    assert world.us["hits"] == 10 and world.other["place"] == world.place(150)


@pytest.mark.parametrize(
    ("weapon", "shells", "raised"),
    [(PISTOL, 0, SHOTGUN), (PISTOL, 1, PISTOL), (CHAINGUN, 0, CHAINGUN)],
)
def test_shells_for_an_empty_shotgun_raise_it_in_place_of_a_pistol(hall, weapon, shells, raised):
    world = World(hall, [(110, 0, SHELLS)], weapon=weapon)
    world.us["held"][SHOTGUN], world.us["ammo"][weapons.SHELLS] = True, shells
    world.play(40)
    assert world.us["gun"]["weapon"] == raised


def test_a_mirror_looks_like_more_room_and_shows_us_straight_across_it(tmp_path):
    wad = write_rooms(tmp_path / "a.wad", [(256, {})], 160, east=MIRROR)
    world = World(wad)
    units, image = world.look(1)
    assert units == pytest.approx(96 + 256 - 16, abs=12)
    assert image == pytest.approx(world.place(256 + 96), abs=12)
    assert world.look(np.exp(0.5j))[1] == image
    assert world.look(-1) == (pytest.approx(160 - 16, abs=8), 0)
    world.game["rules"]["mirror_share"] = 1
    assert world.look(-1)[1] == pytest.approx(world.place(-160), abs=12)


def test_only_things_of_a_deathmatch_at_the_third_skill_are_spawned(tmp_path, hall):
    marker, (_, text), end = lumps_of(hall)
    for kind, flags in ((2001, "dm skill3"), (2002, "single skill3"), (2003, "dm skill1")):
        keys = "".join(f"{flag} = true; " for flag in flags.split())
        text += f"thing {{ x = 500.0; y = 99.0; type = {kind}; {keys}}}\n".encode()
    hall.write_bytes(wad_bytes([marker, ("TEXTMAP", text), end]))
    assert Blueprint.read(Wad.open(hall), "map01").things[:, 3].tolist() == [1, 11, 2001]

    flags = {11: 0, 2001: 0x12, 2002: 0x27, 2003: 0x05, 2004: 0x127}
    things = b"".join(struct.pack("<5h", 0, 0, 0, *one) for one in flags.items())
    lumps = dict.fromkeys(("MAP01", "THINGS", "LINEDEFS", "SIDEDEFS", "VERTEXES"), b"")
    hall.write_bytes(wad_bytes(list((lumps | {"THINGS": things, "SECTORS": bytes(26)}).items())))
    assert Blueprint.read(Wad.open(hall), "map01").things[:, 3].tolist() == [11, 2001, 2004]


def test_a_map_with_3d_floors_gets_a_warning(tmp_path, caplog):
    wad = write_rooms(tmp_path / "a.wad", [(256, {})], 64, east={"special": 160})
    Blueprint.read(Wad.open(wad), "map01")
    assert "map01 has 3D floors" in caplog.text


def test_a_cutout_keeps_its_barrels_where_its_cells_mark_them():
    rng = np.random.default_rng(0)
    blueprint = generate(rng)
    blueprint.things[-20:, 3] = BARREL
    terrain, count = Terrain.build(blueprint), 0
    for cutout in filter(None, (cutouts.cut_out(terrain, rng) for _ in range(100))):
        level = cutout.level
        marks = cutout.cells["obstacle"].reshape(2, level["rows"], level["columns"])[1]
        rows, columns = marks.nonzero()
        places = level["barrels"]["place"][marks[rows, columns] - 1]
        assert (np.abs(places - 8 * (columns + 1j * rows)) < 40).all()
        count += level["barrel_count"]
    assert count > 10
