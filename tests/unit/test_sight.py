"""The sight network's labels and data, and which networks a model folder plays with."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from builders import BLANK, SHARP, copied_models, shard_of_a_white_enemy
from combobot.agent.ace.choices import CHOICES
from combobot.agent.agent import load_agent, load_sight
from combobot.agent.spec import AgentSpec
from combobot.agent.vision.model import Model
from combobot.agent.vision.model_files import (
    models_beside,
    shipped_folder_with,
    shipped_models,
    vision_paths,
)
from combobot.agent.vision.sight import MARGIN_PX, Attention, JointSight, strip_round
from combobot.arena.jobs.executor import Executor
from combobot.engine.setup import GameFiles, Setup
from combobot.support.errors import BadInput
from combobot.world.controls import Controls
from combobot.world.detections import Detection, Space
from combobot.world.observation import BAND_SHAPE, PLAIN, Observation, Rendering, Status
from combobot_training.vision.data.augment import Lighting
from combobot_training.vision.data.collect import collect
from combobot_training.vision.data.record import Recording
from combobot_training.vision.sight.augment import augmented
from combobot_training.vision.sight.loss import nearest_boxes
from combobot_training.vision.sight.network import Design, cell_grid
from combobot_training.vision.sight.pool import Pool

CPU = torch.device("cpu")
ROOM = Space(np.full((3, 6), 600, np.float32), np.full(40, 600, np.float32), 0.0)


@pytest.mark.parametrize("rendering", [SHARP, PLAIN])
@pytest.mark.parametrize(("shrink", "width_px"), [(1, 320), (1, 64), (2, 320), (2, 128)])
def test_labels_follow_their_pixels_through_every_change(tmp_path, rendering, shrink, width_px):
    torch.manual_seed(0)
    examples = Pool([shard_of_a_white_enemy(tmp_path, rendering)], CPU, 0).draw(16)
    batch = augmented(examples, Design(shrink), Lighting(), 0.5, width_px)
    whole = batch.boxes[:, 0, 2] == 16
    assert whole.sum() >= 6
    x = batch.boxes[whole, 0, 0]
    assert len(x.unique()) > 3
    for row in (batch.frames.sum((1, 3)), batch.bands.sum((1, 3)), batch.space.walk.square()):
        places = (torch.arange(row.shape[1]) + 0.5) * width_px / row.shape[1]
        assert ((row * places).sum(1) / row.sum(1))[whole] == pytest.approx(x, abs=0.1)


@given(
    shrink=st.sampled_from([1, 2]),
    x=st.floats(0, 316),
    y=st.floats(0, 176),
    size=st.tuples(st.floats(1, 200), st.floats(1, 180)),
)
def test_every_box_has_a_cell_that_must_find_it(shrink, x, y, size):
    box = torch.tensor([[(x, y, *size, 100, 0, 1)]], dtype=torch.float32)
    distances, _ = nearest_boxes(cell_grid(Design(shrink)), box)
    assert distances.min() <= 1


def test_a_pool_that_is_too_small_goes_round_all_the_shards(tmp_path, monkeypatch):
    shards = [shard_of_a_white_enemy(tmp_path / str(n), SHARP, pitch_deg=n) for n in range(4)]
    memory = psutil.virtual_memory()._replace(available=1_200_000)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
    pool, drawn = Pool(shards, CPU, 0), []
    for _ in shards:
        drawn.append(set(pool.draw(50).pitch.tolist()))
        pool.renew_if_due(step=0, frames_per_step=1)
    assert all(len(pitches) == 2 for pitches in drawn) and set.union(*drawn) == {0, 1, 2, 3}


def test_protection_is_labelled_only_where_particles_show_it(tmp_path):
    assert set(shard_of_a_white_enemy(tmp_path / "a", SHARP).box_protected) == {1}
    assert set(shard_of_a_white_enemy(tmp_path / "b", PLAIN).box_protected) == {-1}


@pytest.mark.parametrize(
    ("particles", "models", "rendering"),
    [
        (True, None, SHARP),
        (False, None, Rendering(sharp=True)),
        (True, "fast", PLAIN),
        (True, "rpnmini", PLAIN),
    ],
)
def test_the_models_say_how_the_engine_draws(particles, models, rendering):
    spec = replace(AgentSpec.checked("ace", models, "cpu"), changes=(("particles", particles),))
    assert load_agent(spec).rendering == rendering


def test_a_folder_wins_over_the_shipped_one_of_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert AgentSpec.checked(models="fast").vision[0] == shipped_models() / "fast/sight.onnx"
    assert models_beside(tmp_path, Path("fast")) == Path("fast")
    own = copied_models(tmp_path / "fast")
    assert AgentSpec.checked(models="fast").vision == (own / "sight.onnx", own / "refiner.onnx")
    assert models_beside(tmp_path, Path("fast")) == own
    with pytest.raises(BadInput, match="no model folder slow"):
        AgentSpec.checked(models="slow")


def test_a_detector_that_is_put_beside_a_sight_network_plays(tmp_path):
    own, pair = copied_models(tmp_path / "own"), shipped_models() / "rpnmini"
    shutil.copy(pair / "detector.onnx", own)
    assert AgentSpec.checked(models=own).vision == (own / "detector.onnx", pair / "depth.onnx")


@pytest.mark.parametrize("name", [None, "fast", "rpnmini"])
def test_a_recordings_hashes_lead_back_to_the_shipped_folder(name):
    assert shipped_folder_with(AgentSpec.checked(models=name).model_hashes) == name


def scripted(sight, whole, strip):
    """Make a sight see `whole(tic)` or `strip(tic)`. The result plays, and spells its looks."""
    _, space = sight.detector.look(BLANK, None, True)

    def play(tics, attention=lambda tic: Attention.THREATS, pass_tics=None):
        looks = dict.fromkeys(tics, "")

        def noted(letter, found):
            looks[tic] += letter
            return found(tic)

        sight.detector.look = lambda *given: (noted("W", whole), space if given[2] else None)
        sight.detector.threats_between = lambda *_: noted("s", strip)
        for tic in tics:
            depth_pass = tic % (pass_tics or sight.depth_pass_tics) == 0
            sight.see(Observation(tic, BLANK, Status()), depth_pass, attention(tic))
        return " ".join(letters or "." for letters in looks.values())

    return play


def enemy_at(x, until_tic=99):
    return lambda tic: [Detection("enemy", x, 80, 20, 40, 0.9, 300)] * (tic < until_tic)


@pytest.mark.parametrize(
    ("models", "int8", "whole", "strip", "looks"),
    [
        (None, True, enemy_at(150, 0), None, "W . . W . . W . ."),
        (None, True, enemy_at(150), enemy_at(150), "W s s W s s W s s"),
        (None, False, enemy_at(150), None, "W W W W W W W W W"),
        (None, True, enemy_at(150, 4), enemy_at(150, 4), "W s s W s . W . ."),
        ("fast", True, enemy_at(150, 0), None, "W . . . W . . . W"),
        ("fast", True, enemy_at(150, 3), enemy_at(150), "W . s . W . s . W"),
    ],
)
def test_a_threat_is_followed_in_a_strip_between_depth_passes(models, int8, whole, strip, looks):
    model = Model(vision_paths(models)[0], "sight", "cpu-float")
    model.int8 = int8
    assert scripted(JointSight(model, 0.3), whole, strip)(range(9)) == looks


@pytest.mark.parametrize(
    ("device", "attention", "found", "looks"),
    [
        ("cpu-int8", Attention.NOTHING, enemy_at(150), "W . . . W . . . W"),
        ("cpu-int8", Attention.THREATS, enemy_at(150), "W s s s W s s s W"),
        ("cpu-float", Attention.THREATS, enemy_at(150, 0), "W . . W W . . W W"),
        ("cpu-int8", Attention.NEWCOMERS, enemy_at(150, 0), "W . s . W . s . W"),
        ("cpu-float", Attention.NEWCOMERS, enemy_at(150, 0), "W . . . W . . . W"),
    ],
)
def test_the_attention_decides_the_looks_up_to_a_late_depth_pass(device, attention, found, looks):
    sight = load_sight(AgentSpec.checked("ace", device=device))
    assert scripted(sight, found, found)(range(9), lambda _: attention, 4) == looks


def test_a_watchful_look_finds_a_newcomer_at_the_frames_edge():
    sight, columns = load_sight(AgentSpec.checked("ace", device="cpu-int8")), []
    sight.detector.threats_between = lambda *given: columns.append(given[:2]) or enemy_at(0)(0)
    scenes = [
        sight.see(Observation(tic, BLANK, Status()), tic == 0, Attention.NEWCOMERS)
        for tic in range(3)
    ]
    assert ([len(scene.enemies) for scene in scenes], columns) == ([0, 0, 1], [(0, 320)])


@pytest.mark.parametrize(("profile", "shared"), [("ace", 0), ("ace-no-reflexes", 4)])
def test_with_reflexes_a_depth_pass_and_a_decision_take_different_tics(profile, shared):
    agent, passes, decisions = load_agent(AgentSpec.checked(profile)), set(), set()
    agent.sight.look = lambda _, depth_pass, __: (passes.add(tic * depth_pass) or [], ROOM)
    agent.policy.network.choose = lambda _: decisions.add(tic) or [0] * len(CHOICES)
    for tic in range(1, 41):
        agent.act(Observation(tic, BLANK, Status(attack_ready=True)), given=Controls())
    late = set(range(29, 41))
    assert [len(one & late) for one in (passes, decisions, passes & decisions)] == [4, 4, shared]


@pytest.mark.parametrize(
    ("chance", "newcomer_tic", "judged"),
    [(0.05, 9, [0, 4]), (0.05, 3, [0, 3, 4, 4]), (0.5, 9, [0, 1, 2, 4, 5])],
)
def test_sparks_are_sought_only_near_newcomers_and_those_who_may_be_protected(
    monkeypatch, chance, newcomer_tic, judged
):
    def with_protection(_, found, *pictures):
        tics.extend(tic for _ in found)
        return [replace(box, protected=chance) for box in found]

    monkeypatch.setattr("combobot.agent.vision.sight.with_protection", with_protection)
    sight, tics = load_sight(AgentSpec.checked("ace", device="cpu-int8"), particles=True), []
    _, space = sight.detector.look(BLANK, band := np.zeros(BAND_SHAPE, np.uint8), True)
    sight.detector.look = lambda *_: (found, space)
    sight.detector.threats_between = lambda *_: found
    for tic in range(6):
        found = enemy_at(150)(tic) + enemy_at(200)(tic) * (tic >= newcomer_tic)
        scene = sight.see(Observation(tic, BLANK, Status(), band=band), tic % 3 == 0)
        assert {enemy.protected for enemy in scene.enemies} == {chance}
    assert tics == judged


@pytest.mark.parametrize(("enemy_score", "pickups"), [(0.1, 3), (0.9, 1)])
def test_a_fight_saves_close_looks_at_pickups_but_none_at_enemies(enemy_score, pickups):
    sight, chosen = load_sight(AgentSpec.checked("ace", device="cpu-int8")), []
    _, space = sight.detector.look(BLANK, None, True)
    kinds = ("enemy", enemy_score), ("bfg", 0.2), ("health", 0.5), ("ammo", 0.4), ("enemy", 0.01)
    proposals = [Detection(kind, 9, 9, 9, 9, score) for kind, score in kinds]
    sight.detector.look = lambda *given: (chosen.extend(given[3](proposals)) or [], space)
    sight.see(Observation(1, BLANK, Status()))
    assert [box.kind for box in chosen].count("enemy") == 2 and len(chosen) == 2 + pickups


@given(
    spans=st.lists(st.tuples(st.floats(0, 320), st.floats(0, 320)), min_size=1, max_size=4),
    step_px=st.sampled_from([32, 64]),
)
def test_a_strip_holds_the_threats_and_the_crosshair_with_room_to_move(spans, step_px):
    threats = [Detection("enemy", min(s), 80, max(s) - min(s), 40, 0.9) for s in spans]
    left, right = strip_round(threats, step_px)
    assert 0 <= left < right <= 320 and left % 2 == 0 and (right - left) % step_px == 0
    for x in (160, *(x for span in spans for x in span)):
        assert left <= max(x - MARGIN_PX + 1, 0) and right >= min(x + MARGIN_PX - 1, 320)


def test_frames_of_a_map_that_has_been_edited_are_not_kept_in_silence(tmp_path):
    files = GameFiles.checked()
    old, edited = (Recording("a", "my", "train", Setup(files, n), 1) for n in ("map01", "map02"))
    shard_of_a_white_enemy(tmp_path / "a", PLAIN)
    with Executor(1) as executor:
        assert collect([edited], tmp_path, executor) == []  # An older shard names no contents.
        (tmp_path / "a/shard.json").write_text(json.dumps({"map_contents": old.map_contents}))
        assert collect([old], tmp_path, executor) == []
        with pytest.raises(BadInput, match="holds frames of another my"):
            collect([edited], tmp_path, executor)
