"""The sandbox's rules and features, and training in it."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

import sandbox_probes as probes
from builders import BLANK, enemy, scene
from combobot.agent.ace.features import (
    CHAINGUN,
    DIRECTIONS,
    WEAPONS,
    longest_way,
)
from combobot.agent.ace.percept import Decision, network_input
from combobot.agent.ace.recent import new_recent
from combobot.agent.vision.model import Model
from combobot.engine.files import assets
from combobot.engine.files.wad import Wad
from combobot.support.errors import BadInput
from combobot.world import kinds
from combobot.world.geometry import bearing_of
from combobot.world.observation import SLOTS, Status
from combobot.world.scene import AROUND_BEARINGS_DEG, Fan, HazardState, Knowledge, Motion, Thing
from combobot.world.weapons import WEAPON_STATS
from combobot_export.graphs import load_graph, write_onnx
from combobot_export.parity import check_parity
from combobot_training.ace.sandbox.maps.blueprint import Blueprint
from combobot_training.ace.sandbox.maps.terrain import TELEPORT_DESTINATION, Terrain
from combobot_training.ace.sandbox.matches import PLAIN_MAPS
from combobot_training.ace.sandbox.sandbox import Sandbox
from combobot_training.ace.sandbox.state import SWITCHES
from combobot_training.ace.sandbox.world import weapons
from combobot_training.commands import train
from combobot_training.common.checkpoint import Checkpoint
from harness import ROOT
from rooms import write_rooms
from sandboxes import STAND, generated_sandbox, plain_sandbox
from sandboxes import compiled_once as compiled_once


def test_a_rising_weapon_sinks_again_at_once_for_another():
    sandbox, _ = plain_sandbox(assets.default_wad(), "map02", 1)
    player = sandbox.games["players"][0, 0]
    player["held"][CHAINGUN] = True
    player["gun"]["phase"], player["gun"]["phase_tics"] = weapons.RAISING, weapons.SWITCH_TICS - 2
    sandbox.step(np.array([(STAND, 0, 0, CHAINGUN), (STAND, 0, 0, 0)]))
    assert player["gun"]["weapon"] == CHAINGUN


@pytest.mark.parametrize(("start_x", "way", "end_x"), [(200, 1, 1000), (400, -1, 100)])
def test_a_teleport_takes_only_those_who_cross_it_from_its_front(tmp_path, start_x, way, end_x):
    rooms, doors = [(300, {}), (500, {}), (400, {"id": 7})], {1: {"special": 70, "arg0": 7}}
    wad = write_rooms(tmp_path / "a.wad", rooms, start_x, doors)
    blueprint = Blueprint.read(Wad.open(wad), "map01")
    things = np.vstack((blueprint.things, (1000, 100, 0, TELEPORT_DESTINATION)))
    terrain = Terrain.build(replace(blueprint, things=things))
    sandbox = Sandbox([terrain], replace(PLAIN_MAPS, learners=(2,), players=(2,)), 1, 0)
    sandbox.games["rules"]["end_tic"], sandbox.games["clients"]["facing"] = 10**6, way
    sandbox.games["players"]["place"][:, 1] = -1000
    for _ in range(15):
        sandbox.step(np.array([(0, 0, 0, 0), (STAND, 0, 0, 0)]))
    x = (sandbox.games["players"]["place"][0, 0] + terrain.corner).real
    assert (x - end_x) * way > 0


def play_at_random(sandbox, steps):
    """Run about and shoot the nearest enemy. Yields after each step."""
    rng, count = np.random.default_rng(0), len(sandbox.inputs)
    for _ in range(steps):
        percepts = np.concatenate(
            [game["clients"]["percept"][: game["rules"]["learners"]] for game in sandbox.games]
        )
        yield percepts
        look = np.where(percepts["enemy_count"] > 0, DIRECTIONS, rng.choice((0, 0, 1, 5), count))
        run, fire = rng.choice((0, 1, 15, STAND), count), np.ones(count, int)
        sandbox.step(np.column_stack((run, look, fire, 0 * fire)))


def scene_of(percept):
    """The Scene, and the last decision, that hold what a percept of the sandbox holds."""
    p = {name: percept[name].tolist() for name in percept.dtype.names}
    stocks = [0] * len(SLOTS)
    for name, shots in zip(WEAPONS[::-1], p["shots"][::-1], strict=True):
        stocks[SLOTS.index(WEAPON_STATS[name].slot)] = shots * WEAPON_STATS[name].rounds
    now = Status(p["health"], armor=p["armor"], attack_ready=p["ready"], stocks=tuple(stocks))
    before = replace(
        now,
        health=now.health + p["damage_taken"],
        damage=-p["damage_dealt"],
        frags=-p["frags"],
        stocks=(p["fired"], *stocks[1:]),
    )
    enemies = [
        enemy(bearing_of(place), 0, abs(place), track=p["enemy_track"][n],
              unseen_tics=p["enemy_hidden"][n],
              outward_speed=p["enemy_speed"][n].real, rightward_speed=p["enemy_speed"][n].imag,
              protected=p["enemy_protected"][n])
        for n, place in enumerate(p["enemy_place"][: p["enemy_count"]])
    ]  # fmt: skip
    names = (*WEAPONS, kinds.HEALTH, kinds.ARMOR, kinds.AMMO, kinds.BONUS, kinds.ROCKET)
    things = [
        Thing(names[p["thing_kind"][n]], bearing_of(place), 0, abs(place), p["thing_score"][n],
              p["thing_stale_tics"][n])
        for n, place in enumerate(p["thing_place"][: p["thing_count"]])
    ]  # fmt: skip
    novelty = np.zeros(len(AROUND_BEARINGS_DEG))
    novelty[[longest_way(p["around"], n) for n in range(DIRECTIONS)]] = p["novelty"]
    floor_safety = np.roll(np.repeat(p["floor_safety"], (4, 5) * 8), 36)
    known = Knowledge(
        around=Fan(AROUND_BEARINGS_DEG, percept["around"]),
        novelty=partial(np.copy, novelty),
        pickups=tuple(one for one in things if one.kind != kinds.ROCKET),
        weapon=WEAPONS[p["weapon"]],
        arsenal=tuple(name for name, held in zip(WEAPONS, p["held"], strict=True) if held),
        lonely_tics=p["lonely_tics"],
        peril=HazardState(burns=p["burns"], dead_tics=p["dead_tics"]),
        roamed_units=p["roamed_units"],
        floor_safety=partial(np.copy, floor_safety),
        lure=p["fight_direction"],
        reload_tics=p["reload_tics"],
        enemy_share=p["enemy_share"],
        crowd_share=p["crowd_share"],
    )
    motion = Motion(
        p["velocity"], p["place"], bearing_of(p["facing"]), p["stuck_tics"], p["lag_tics"]
    )
    whole = replace(scene(*enemies), status=now, things=tuple(things), motion=motion, known=known)
    track = next((one.track for n, one in enumerate(enemies) if p["enemy_targeted"][n]), None)
    heading_deg = bearing_of(p["last_heading"] * p["facing"]) if p["last_heading"] else None
    return whole, Decision(before, heading_deg, track, p["last_trigger"])


def test_the_sandbox_gives_the_features_that_the_runtime_computes_from_a_scene():
    sandbox, enemies = generated_sandbox(3, seed=1), 0
    records = [new_recent() for _ in sandbox.inputs]
    for percepts in play_at_random(sandbox, 150):
        enemies += percepts["enemy_count"].sum()
        for row in np.flatnonzero(sandbox.new_lives):
            records[row] = new_recent()
        for percept, record, inputs in zip(percepts, records, sandbox.inputs, strict=True):
            np.testing.assert_allclose(network_input(*scene_of(percept), record), inputs, atol=1e-3)
    assert enemies > 50


def test_a_seed_repeats_the_games_and_nobody_leaves_the_map():
    frags = []
    for _ in range(2):
        sandbox = generated_sandbox(6, seed=2)
        sandbox.games["rules"]["end_tic"] = 10**6
        level = sandbox.games["level"][0]
        floors = sandbox.cells["floor"].reshape(2, level["rows"], level["columns"])[1]
        for _ in play_at_random(sandbox, 400):
            players = sandbox.games["players"]
            cells = players["place"][players["alive"]] / 8
            assert floors[cells.imag.astype(int), cells.real.astype(int)].max() <= 64
        frags.append(sandbox.games["players"]["frags"].tolist())
    assert frags[0] == frags[1]
    assert np.sum(frags[0]) > 30


def test_the_way_of_most_progress_leads_to_a_weapon_in_view(tmp_path):
    sandbox, place_of = plain_sandbox(write_rooms(tmp_path / "a.wad", [(900, {})], 64), "map01", 8)
    games, players = sandbox.games, sandbox.games["players"]
    games["level"]["item_count"], games["clients"]["facing"] = 1, 1
    games["level"]["items"]["place"][:, 0] = place_of(300, probes.WIDTH / 2 + 50)
    sandbox.cells["near_item"] = True
    choices = np.tile((STAND, 0, 0, 0), (16, 1))
    for _ in range(30):
        sandbox.step(choices)
        choices[:, 0] = np.where(sandbox.progress.any(1), sandbox.progress.argmax(1), STAND)
    assert players["held"][:, 0, WEAPONS.index("shotgun")].sum() >= 6
    assert not sandbox.progress[::2][players["held"][:, 0].sum(1) > 2].any()


@pytest.mark.parametrize(("map_name", "damage"), [("map01", 10), ("map02", 20)])
def test_the_lava_of_the_competitions_maps_hurts(map_name, damage):
    assert set(Blueprint.read(Wad.open(assets.default_wad()), map_name).burns) == {0, damage}


def test_a_specialist_is_trained_resumed_and_exported(box, monkeypatch):
    shipped, runs = ROOT / "models" / "checkpoints" / "ace.safetensors", box.cwd / "runs"
    wad, save = assets.default_wad(), Checkpoint.save

    def save_and_stop(checkpoint, folder):
        checkpoint.metrics |= {"minutes": 0.0, "decisions": 10**9}  # The next run must keep these.
        save(checkpoint, folder)
        raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoint, "save", save_and_stop)
    with pytest.raises(KeyboardInterrupt):
        train.ace([wad], None, ["map01"], runs, 0.02, ["games=12"], init=shipped)
    flags = "--init", shipped, "--wad", wad, "--map", "map01", "--minutes", 0.02, "--threads", 2
    result = box.bot("train", "ace", *flags, "--set", "games=12", "--json").result()
    before, after = (Checkpoint.load(path, "ace") for path in (shipped, runs / "ace.safetensors"))
    assert result["metrics"]["decisions"] > 10**9 and after.recipe["maps"] == ["cig-map01"]
    key = "network/policy.head.weight"
    assert 0 < (after.tensors[key] - before.tensors[key]).abs().mean() < 0.02
    graph = load_graph(after)
    write_onnx(graph, path := box.cwd / "ace.onnx")
    assert check_parity(graph.module, Model(path, "ace", "cpu"), [BLANK] * 100) < 1e-3


def test_a_whole_init_share_brings_the_first_weights_back(tmp_path):
    shipped, changes = ROOT / "models/checkpoints/ace.safetensors", ["games=6", "init_share=1"]
    with pytest.raises(BadInput, match="init_share needs --init"):
        train.ace([assets.default_wad()], None, ["map01"], tmp_path, 0.01, changes)
    train.ace([assets.default_wad()], None, ["map01"], tmp_path, 0.01, changes, init=shipped)
    before, after = (Checkpoint.load(one, "ace") for one in (shipped, tmp_path / shipped.name))
    assert after.step > 0
    torch.testing.assert_close(after.tensors, before.tensors, atol=1e-6, rtol=0)


def test_a_change_of_weapon_is_an_event():
    sandbox = generated_sandbox(2, 0)
    sandbox.step(np.array([(STAND, 0, 0, 0), (STAND, 0, 0, WEAPONS.index("pistol"))]))
    assert sandbox.events[:, SWITCHES].tolist() == [0, 1]


@pytest.mark.parametrize("start_x", [16, 240])
def test_a_start_that_touches_a_wall_is_kept(tmp_path, start_x):
    wad = write_rooms(tmp_path / "a.wad", [(256, {})], start_x)
    terrain = Terrain.build(Blueprint.read(Wad.open(wad), "map01"))
    assert abs((terrain.level["spawn_places"][0] + terrain.corner).real - start_x) <= 8


def test_a_bot_is_frozen_at_its_start_and_leaves_a_weapon_that_it_has_taken(tmp_path):
    wad = write_rooms(tmp_path / "a.wad", [(1400, {})], 64)
    blueprint = Blueprint.read(Wad.open(wad), "map01")
    guns = [(300, probes.WIDTH / 2, 0, 2001), (1300, probes.WIDTH / 2, 0, 2002)]
    terrain = Terrain.build(replace(blueprint, things=np.vstack((blueprint.things, guns))))
    sandbox = Sandbox([terrain], replace(PLAIN_MAPS, learners=(1,), players=(2,)), 1, 0)
    sandbox.games["rules"]["end_tic"], players = 10**6, sandbox.games["players"][0]
    players["place"][0], speeds = -1000, []
    for _ in range(45):
        sandbox.step(np.array([(STAND, 0, 0, 0)]))
        speeds.append(abs(players["velocity"][1]))
    assert speeds[0] == 0 < speeds[1] and players["held"][1, WEAPONS.index("chaingun")]


def test_the_map_of_rockets_keeps_its_own_supply():
    terrain = Terrain.build(Blueprint.read(Wad.open(assets.default_wad()), "map01"))
    match, count = Sandbox([terrain], PLAIN_MAPS, 1, 0).games[0], terrain.level["item_count"]
    assert match["rules"]["rockets_only"]
    assert (match["level"]["items"]["type"][:count] == terrain.level["items"]["type"][:count]).all()


def test_a_map_without_deathmatch_starts_is_refused_by_name(tmp_path):
    blueprint = Blueprint.read(Wad.open(write_rooms(tmp_path / "a.wad", [(256, {})], 64)), "map01")
    assert Terrain.build(blueprint).level["spawn_count"] == 1
    with pytest.raises(ValueError, match="no deathmatch start"):
        Terrain.build(replace(blueprint, things=blueprint.things[:1]))
