"""The detector's second stage: its crops, its examples, and what the shipped one adds."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from builders import BLANK, SHARP, copied_models, shard_of_a_white_enemy
from combobot.agent.spec import AgentSpec
from combobot.agent.vision.model import Model
from combobot.agent.vision.model_files import model_path
from combobot.agent.vision.refiner import (
    CROP_PX,
    FAST_SCOPE,
    FULL_SCOPE,
    cut,
    distinct,
    refined,
    window_round,
)
from combobot.world.detections import Detection
from combobot.world.observation import BAND_TOP, PLAIN
from combobot_training.vision.data.augment import Lighting
from combobot_training.vision.refiner.examples import find_examples, plain_batch, random_batch
from combobot_training.vision.refiner.train import logistic_regression

SCREEN = np.random.default_rng(0).integers(0, 256, (360, 640, 3), np.uint8)
FRAME, BAND = SCREEN[1::2, ::2].copy(), SCREEN[2 * BAND_TOP : -2 * BAND_TOP]


def box(kind="enemy", score=0.5, x=100.0):
    return Detection(kind, x, 85.0, 5.0, 10.0, score, 800.0)


def crop_of(window, band=BAND):
    crop = np.zeros((CROP_PX, CROP_PX, 3), np.uint8)
    cut(FRAME, band, window, crop)
    return crop


@given(x=st.floats(10, 300), y=st.floats(66, 104))
def test_a_far_enemy_is_shown_pixel_for_pixel(x, y):
    window = window_round(x, y, 5, 10)
    left, top = round(2 * window[0]), round(2 * window[1])
    assert abs(left + CROP_PX / 2 - (2 * x + 5)) <= 0.5001
    assert (crop_of(window) == SCREEN[top : top + CROP_PX, left : left + CROP_PX]).all()


@pytest.mark.parametrize(("top", "band"), [(20, BAND), (80, None)])
def test_without_the_band_a_crop_has_the_frames_pixels(top, band):
    doubled = FRAME[top : top + 16, 50:66].repeat(2, 0).repeat(2, 1)
    assert (crop_of((50, top, 16), band) == doubled).all()


def test_the_likeliest_of_each_kind_are_looked_at_and_sure_pickups_are_not():
    faint, sure, weapon, health = box(score=0.04), box(score=0.99), box("bfg"), box("health", 0.2)
    others = [box("bfg", 0.95), box("rocket"), box("health", 0.04), box(score=0.001)]
    found = [health, faint, *others, weapon, sure]
    assert FULL_SCOPE.proposals(found) == [sure, weapon, faint, health]
    assert FAST_SCOPE.proposals(found) == [sure, faint]


def test_duplicates_go_but_an_enemy_may_stand_on_a_pickup():
    kept = [box(score=0.9), box("shotgun", 0.8), box(x=110)]
    dropped = [box(score=0.6, x=101), box("chaingun", 0.7), box(score=0.2, x=200)]
    assert distinct(dropped + kept[::-1], 0.3) == kept
    assert distinct([], 0.3) == []


@pytest.mark.parametrize(("folder", "scope"), [(None, FULL_SCOPE), ("fast", FAST_SCOPE)])
def test_a_shipped_refiner_rejects_empty_places_and_leaves_the_rest_alone(folder, scope):
    model, most = Model(model_path(folder, "refiner"), "refiner", "cpu"), scope.most_crops
    found = [replace(box(score=0.7 - 0.01 * n), x=20.0 * n) for n in range(most + 2)]
    again = refined(model, scope.proposals(found)[: scope.most_crops], found, BLANK + 90, None)
    assert max(one.score for one in again[:most]) < 0.1
    assert again[most:] == found[most:]


def test_a_fast_refiner_learns_from_the_pixels_that_it_gets_in_play(tmp_path):
    shard = shard_of_a_white_enemy(tmp_path, SHARP)
    found = find_examples(Model(model_path("fast", "sight"), "sight", "cpu"), shard, 0)
    assert len(found) and found["enemy"].all()
    without_bands = plain_batch([replace(shard, bands=None)], found)
    assert plain_batch([shard], found).crops.equal(without_bands.crops)


@pytest.mark.parametrize("rendering", [SHARP, PLAIN])
def test_labels_follow_their_pixels_through_every_change(tmp_path, rendering):
    shard = shard_of_a_white_enemy(tmp_path, rendering)
    found = find_examples(Model(model_path(None, "sight"), "sight", "cpu"), shard, 0)
    true = found[(found["score"] == 0) & (found["kind"] >= 0)]
    assert true["kind"].tolist() == [0, 0] and true["depth"].tolist() == [400, 400]
    moved = random_batch([shard], true.repeat(30), Lighting(), 0.5, np.random.default_rng(0))
    assert moved.truths[:, 0].std() > 0.03
    for batch in (plain_batch([shard], true), moved):
        low, high = (batch.truths[:, :2] + side * batch.truths[:, 2:] / 2 for side in (-1, 1))
        white = batch.crops.sum(3) > 0
        sizes = torch.stack((white.any(1).sum(1), white.any(2).sum(1)), 1) / CROP_PX
        firsts = torch.stack([white.any(axis).int().argmax(1) for axis in (1, 2)], 1) / CROP_PX
        assert (firsts - low.clamp(min=0)).abs().max() <= 1 / CROP_PX
        assert (firsts + sizes - high.clamp(max=1)).abs().max() <= 1 / CROP_PX


def test_a_folder_without_a_refiner_plays_without_one(tmp_path):
    own = copied_models(tmp_path / "own")
    (own / "refiner.onnx").unlink()
    assert AgentSpec.checked(models=own).vision == (own / "sight.onnx",)


def test_the_blend_recovers_the_weights_behind_soft_targets():
    evidence = torch.randn(4000, 2, generator=torch.Generator().manual_seed(0))
    chances = (evidence @ torch.tensor([0.8, 0.3]) - 1.5).sigmoid()
    weights, loss = logistic_regression(evidence, chances)
    assert weights.tolist() == pytest.approx([0.8, 0.3, -1.5], abs=0.01)
    least = torch.nn.functional.binary_cross_entropy(chances, chances)
    assert loss == pytest.approx(least.item(), abs=1e-3)
