"""The sandbox's learners, and training in it."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch

import sandbox_probes as probes
from builders import BLANK
from combobot.agent.ace.choices import DIRECTIONS
from combobot.agent.ace.features import ENEMIES_START
from combobot.agent.vision.model import Model
from combobot.engine.files import assets
from combobot.engine.files.wad import Wad
from combobot.support.errors import BadInput, CheckFailed
from combobot.world.weapons import CHAINGUN, WEAPONS
from combobot_export.graphs import load_graph, write_onnx
from combobot_export.parity import check_parity
from combobot_training.ace.sandbox.maps.blueprint import Blueprint
from combobot_training.ace.sandbox.maps.terrain import TELEPORT_DESTINATION, Terrain
from combobot_training.ace.sandbox.matches import PLAIN_MAPS
from combobot_training.ace.sandbox.sandbox import Outcome, Sandbox
from combobot_training.ace.sandbox.state import SWITCHES
from combobot_training.ace.sandbox.world import weapons
from combobot_training.commands import train
from combobot_training.commands.train.training import TrainingOptions
from combobot_training.common.checkpoint import Checkpoint
from harness import ROOT, in_process
from rooms import write_rooms
from sandboxes import STAND, choices_of, generated_sandbox, plain_sandbox, unfrozen
from sandboxes import compiled_once as compiled_once


def test_a_rising_weapon_sinks_again_at_once_for_another():
    sandbox, _ = plain_sandbox(assets.default_wad(), "map02", 1)
    player = sandbox.games["players"][0, 0]
    player["held"][CHAINGUN] = True
    player["gun"]["phase"], player["gun"]["phase_tics"] = weapons.RAISING, weapons.SWITCH_TICS - 2
    sandbox.step(choices_of((STAND, 0, 0, CHAINGUN), (STAND,)))
    assert player["gun"]["weapon"] == CHAINGUN


@pytest.mark.parametrize(("start_x", "way", "end_x"), [(200, 1, 1000), (400, -1, 100)])
def test_a_teleport_takes_only_those_who_cross_it_from_its_front(tmp_path, start_x, way, end_x):
    rooms, doors = [(300, {}), (500, {}), (400, {"id": 7})], {1: {"special": 70, "arg0": 7}}
    wad = write_rooms(tmp_path / "a.wad", rooms, start_x, doors)
    blueprint = Blueprint.read(Wad.open(wad), "map01")
    things = np.vstack((blueprint.things, (1000, 100, 0, TELEPORT_DESTINATION)))
    terrain = Terrain.build(replace(blueprint, things=things))
    sandbox = unfrozen(Sandbox([terrain], replace(PLAIN_MAPS, learners=(2,), players=(2,)), 1, 0))
    sandbox.clients["life"]["facing"] = way
    sandbox.games["players"]["place"][:, 1] = -1000
    for _ in range(22):
        sandbox.step(choices_of((0,), (STAND,)))
    x = (sandbox.games["players"]["place"][0, 0] + terrain.corner).real
    assert (x - end_x) * way > 0


def play_at_random(sandbox, steps):
    """Run about and shoot the nearest enemy. Yields after each step."""
    rng, count = np.random.default_rng(0), len(sandbox.rows)
    for _ in range(steps):
        yield
        looks = np.where(
            sandbox.rows[:, ENEMIES_START], DIRECTIONS, rng.choice((0, 0, 1, 5), count)
        )
        runs = rng.choice((0, 1, 15, STAND), count)
        sandbox.step(choices_of(*zip(runs, looks, [1] * count, strict=True)))


def test_a_dead_learner_waits_out_the_delay_and_then_starts_a_new_life():
    sandbox, outcomes = (
        generated_sandbox(1, 0, learners=(1,), respawn_delays_s=(2,), lags_tics=(2,)),
        [],
    )
    for _ in play_at_random(unfrozen(sandbox), 600):
        seen = Outcome.of(sandbox.rows)
        outcomes.append((seen.waiting[0], seen.new_lives[0], seen.inputs.any()))
    waiting, new_lives, sees = np.array(outcomes).T
    death = waiting.argmax()
    back = death + waiting[death:].argmin()
    assert 3 * (back - death) == pytest.approx(70 + 6, abs=3) and (sees != waiting).all()
    assert new_lives[back] and not new_lives[back + 1]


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
    games["level"]["item_count"], sandbox.clients["life"]["facing"] = 1, 1
    games["level"]["items"]["place"][:, 0] = place_of(300, probes.WIDTH / 2 + 50)
    sandbox.cells["near_item"] = True
    choices = choices_of(*[(STAND,)] * 16)
    for _ in range(30):
        sandbox.step(choices)
        progress = Outcome.of(sandbox.rows).progress
        choices[:, 0] = np.where(progress.any(1), progress.argmax(1), STAND)
    assert players["held"][:, 0, WEAPONS.index("shotgun")].sum() >= 6
    assert not progress[::2][players["held"][:, 0].sum(1) > 2].any()


@pytest.mark.parametrize(("map_name", "damage"), [("map01", 10), ("map02", 20)])
def test_the_lava_of_the_competitions_maps_hurts(map_name, damage):
    assert set(Blueprint.read(Wad.open(assets.default_wad()), map_name).burns) == {0, damage}


def train_on_map01(wad, minutes, **shared):
    train.ace(TrainingOptions(**shared), [wad], map_names=["map01"], minutes=minutes)


def test_a_specialist_is_trained_resumed_and_exported(tmp_path, monkeypatch, capsys):
    shipped, runs = ROOT / "models" / "checkpoints" / "ace.safetensors", tmp_path / "runs"
    wad, save = assets.default_wad(), Checkpoint.save

    def save_and_stop(checkpoint, folder):
        checkpoint.metrics |= {"minutes": 0.0, "decisions": 10**9}  # The next run must keep these.
        save(checkpoint, folder)
        raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoint, "save", save_and_stop)
    with pytest.raises(KeyboardInterrupt):
        train_on_map01(wad, 0.02, out=runs, assignments=["games=12"], init=shipped)
    flags = "--init", shipped, "--wad", wad, "--map", "map01", "--minutes", 0.02, "--threads", 1
    monkeypatch.undo()
    in_process("train", "ace", *flags, "--set", "games=12", "--out", runs, "--json")
    result = json.loads(capsys.readouterr().out)
    before, after = (Checkpoint.load(path, "ace") for path in (shipped, runs / "ace.safetensors"))
    assert result["metrics"]["decisions"] > 10**9 and after.recipe["maps"] == ["cig-map01"]
    key = "network/policy.trunk.0.weight"
    assert 0 < (after.tensors[key] - before.tensors[key]).abs().mean() < 0.02
    graph = load_graph(after)
    write_onnx(graph, path := tmp_path / "ace.onnx")
    assert check_parity(graph.module, Model(path, "ace", "cpu"), [BLANK] * 100) < 1e-3


def test_a_longer_run_measures_its_start_once_and_shows_it(tmp_path, monkeypatch):
    shipped, lines = ROOT / "models/checkpoints/ace.safetensors", []
    monkeypatch.setattr("combobot_training.ace.ppo.train.MEASURED_MINUTES", 0)
    monkeypatch.setattr("combobot.support.terminal._sparse_log", lambda: lines.append)
    changes = ["games=6", "variety.learners=[1]", "variety.players=[8]"]
    starts = []
    for minutes in (0.001, 0.002):
        train_on_map01(
            assets.default_wad(), minutes, out=tmp_path, assignments=changes, init=shipped
        )
        starts.append(Checkpoint.load(tmp_path / "ace.safetensors", "ace").metrics["start_frags"])
    assert starts[0] == starts[1] > 3
    assert f"(the start: {starts[0]:.2f})" in lines[-1] and "Elo" not in lines[-1]


def test_a_whole_init_share_brings_the_first_weights_back(tmp_path):
    shipped, changes = ROOT / "models/checkpoints/ace.safetensors", ["games=6", "init_share=1"]
    with pytest.raises(BadInput, match="init_share needs --init"):
        train_on_map01(assets.default_wad(), 0.01, out=tmp_path, assignments=changes)
    train_on_map01(assets.default_wad(), 0.01, out=tmp_path, assignments=changes, init=shipped)
    before, after = (Checkpoint.load(one, "ace") for one in (shipped, tmp_path / shipped.name))
    assert after.step > 0
    key = "network/policy.trunk.0.weight"
    torch.testing.assert_close(after.tensors[key], before.tensors[key], atol=1e-6, rtol=0)


def test_numbers_that_are_not_finite_never_reach_the_checkpoint(tmp_path):
    changes = ["games=6", "rewards.new_ground=1e39"]
    with pytest.raises(CheckFailed, match="diverged"), np.errstate(over="ignore"):
        train_on_map01(assets.default_wad(), 0.01, out=tmp_path, assignments=changes)
    assert not (tmp_path / "ace.safetensors").exists()


def test_a_change_of_weapon_is_an_event():
    sandbox = unfrozen(generated_sandbox(2, 0, learners=(1,)))
    sandbox.step(choices_of((STAND,), (STAND, 0, 0, WEAPONS.index("pistol"))))
    assert Outcome.of(sandbox.rows).events[:, SWITCHES].tolist() == [0, 1]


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
        sandbox.step(choices_of((STAND,)))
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
