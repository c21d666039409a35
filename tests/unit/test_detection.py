"""The detector's targets, losses and score."""

import numpy as np
import pytest
import torch
from hypothesis import given

from builders import boxes
from combobot.agent.vision.detector import select_detections
from combobot.support.errors import BadInput
from combobot_training.common.overrides import overridden
from combobot_training.vision.data.shard import Palette, painted
from combobot_training.vision.rpnmini.detector.crops import crop_boxes
from combobot_training.vision.rpnmini.detector.loss import (
    IGNORED,
    Labels,
    overlaps,
    paper_loss,
    quality_loss,
)
from combobot_training.vision.rpnmini.detector.network import Design, anchor_boxes, decode, encode
from combobot_training.vision.rpnmini.detector.train import PRESETS, DetectorSettings
from combobot_training.vision.scoring import FrameResult, match


def centred(box):
    x, y, width, height = box
    return torch.tensor([x + width / 2, y + height / 2, width, height])


def labelled(box, kind=0):
    return Labels(box[None, None], torch.tensor([[kind]]), torch.tensor([[400.0]]))


@given(boxes())
def test_every_box_has_an_anchor_and_survives_encoding(box):
    anchors, truth = anchor_boxes(PRESETS["paper"]["design"], 180, 320), centred(box)
    best, index = overlaps(anchors, truth[None, None])[0, 0].max(0)
    anchor = anchors[:, index]
    assert 0 < best <= 1
    assert torch.allclose(decode(encode(truth, anchor), anchor), truth, atol=1e-3)


@given(boxes())
def test_a_flipped_crop_keeps_its_box_on_the_enemy(box):
    x, y, width, height = box
    frame = np.zeros((180, 320), bool)
    frame[y : y + height, x : x + width] = True
    rows, columns = np.nonzero(frame[50:130, 100:180][:, ::-1])
    (found,), (counts,) = crop_boxes(np.array([box]), np.array([100, 50]), np.array([80, 80]), True)
    if len(rows):
        centre = [columns.mean() + 0.5, rows.mean() + 0.5]
        assert found.tolist() == [*centre, np.ptp(columns) + 1, np.ptp(rows) + 1]
    else:
        assert found[2] * found[3] == 0 and not counts


def test_the_papers_loss_is_softmax_plus_half_the_squared_box_error():
    anchors = torch.tensor([[4.0, 4, 6, 10], [60.0, 60, 6, 10]]).T
    given = torch.zeros(1, 1, 2), torch.ones(1, 5, 2), anchors
    losses = [paper_loss(*given, labelled(anchors[:, 0], kind)).item() for kind in (0, IGNORED)]
    assert losses == pytest.approx([2 * np.log(2) + 0.5 * 4, np.log(2)])


@given(boxes())
def test_scores_are_pushed_up_only_near_a_box_and_only_for_its_kind(box):
    anchors, truth = anchor_boxes(Design(), 180, 320), centred(box)
    offsets = torch.cat((encode(truth[:, None], anchors), torch.zeros(1, anchors.shape[1])))[None]
    logits = torch.zeros(1, 3, anchors.shape[1], requires_grad=True)
    quality_loss(logits, offsets, anchors, labelled(truth, kind=1)).backward()
    _, kinds, cells = torch.where(logits.grad < 0)
    assert set(kinds.tolist()) == {1}
    assert ((anchors[:2, cells].T - truth[:2]).abs() <= truth[2:].clamp(min=13) / 2).all()


def test_low_scores_and_overlaps_are_dropped_but_an_enemy_hides_no_pickup():
    found = np.array([(x, 0, 10, 20, 300) for x in (0, 1, 50, 90)], np.float32).T
    scores = np.array([[0.8, 0.9, 0.6, 0.2], [0.7, 0, 0, 0], [0, 0.65, 0, 0]], np.float32)
    detections = select_detections(found, scores, ["enemy", "health", "ammo"], 0.5)
    assert [d.kind for d in detections] == ["enemy", "health", "enemy"]
    assert [d.x for d in detections] == pytest.approx([0.81 / (0.81 + 0.64), 0, 50])  # by a vote
    assert detections[0].depth_units == pytest.approx(300)


def answer(truth, *found):
    table = np.array(found, float).reshape(-1, 5)
    boxes = np.array(truth, float).reshape(-1, 4)
    return FrameResult(None, 0, boxes, np.ones(len(boxes)), table[:, :4], table[:, 4])


def test_matching_worked_by_hand():
    truth = [(0, 0, 10, 20), (50, 0, 10, 20), (100, 0, 4, 8), (150, 0, 4, 20)]  # two are too small
    found = [(0, 0, 10, 20, 0.9), (1, 0, 10, 20, 0.8), (50, 0, 10, 12, 0.7), (100, 0, 4, 9, 0.6)]
    for overlap, scores, alarms in ((0.5, [0.9, 0.7], [0.8]), (0.7, [0.9, 0], [0.8, 0.7])):
        tally = match([answer(truth, *found)], overlap)
        assert [case.score for case in tally.truths] == scores
        assert [case.score for case in tally.alarms] == alarms


def test_the_log_average_miss_rate_worked_by_hand():
    """Of 4 enemies in 10 frames, 2 are found before the second false alarm and 3 after it."""
    box, elsewhere = (0, 0, 10, 20), (99, 0, 10, 20)
    frames = [answer([box], (*box, score)) for score in (0.9, 0.7, 0.3)] + [answer([box])]
    frames += [answer([], (*elsewhere, score)) for score in (0.8, 0.5)] + [answer([])] * 4
    # The nine points, from 0.01 to 1, allow 0, 0, 0, 0, 1, 1, 3, 5 and 10 false alarms.
    expected = (0.75**4 * 0.5**2 * 0.25**3) ** (1 / 9)
    assert match(frames, 0.5).log_average_miss_rate() == pytest.approx(expected)


def test_a_palette_keeps_256_colours_exactly_and_more_nearly():
    rng, palette = np.random.default_rng(0), Palette()
    frame = rng.integers(2, 250, (16, 16, 3), np.uint8)
    assert (painted(palette.numbered(frame), palette.colours) == frame).all()
    assert (painted(palette.numbered(frame + 1), palette.colours) == frame).all()


@pytest.mark.parametrize(
    ("assignment", "saying"),
    [
        ("batches=[[4, 64, 999]]", "up to a whole frame"),
        ('design.kinds=["ammo"]', "kinds are enemy"),
    ],
)
def test_a_wrong_setting_is_named(assignment, saying):
    with pytest.raises(BadInput, match=saying):
        overridden(DetectorSettings(1), [assignment])
