import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from combobot.perception.camera import bearing_deg, locate
from combobot.perception.detector import select_detections
from combobot.world.controls import wrap_deg
from combobot.world.scene import Detection
from combobot_training.detector.crops import crop_boxes
from combobot_training.detector.loss import detection_loss, overlaps
from combobot_training.detector.network import anchor_boxes, decode, encode


@st.composite
def boxes(draw):
    width, height = draw(st.integers(3, 120)), draw(st.integers(6, 180))
    return draw(st.integers(0, 320 - width)), draw(st.integers(0, 180 - height)), width, height


def centred(box):
    x, y, width, height = box
    return torch.tensor([[[x + width / 2, y + height / 2, width, height]]])


def test_the_view_and_a_players_height_are_as_measured():
    assert bearing_deg(320) - bearing_deg(0) == pytest.approx(106.5, abs=0.2)
    ahead = locate(Detection("enemy", 155, 80, 10, 20, 1))
    assert (ahead.bearing_deg, ahead.elevation_deg) == (0, 0)
    assert ahead.range_units == pytest.approx(8040 / 20, rel=0.01)


@given(boxes())
def test_mirroring_a_box_mirrors_its_angles(box):
    x, y, width, height = box
    one = locate(Detection("enemy", *box, 1))
    other = locate(Detection("enemy", 320 - x - width, 180 - y - height, width, height, 1))
    assert (one.bearing_deg, one.elevation_deg) == pytest.approx(
        (-other.bearing_deg, -other.elevation_deg)
    )
    assert (abs(one.bearing_deg) <= one.half_width_deg + 1e-9) == (x <= 160 <= x + width)
    assert (abs(one.elevation_deg) <= one.half_height_deg + 1e-9) == (y <= 90 <= y + height)


@given(st.floats(-2000, 2000))
def test_wrapping_keeps_the_direction(angle):
    assert -180 <= wrap_deg(angle) <= 180
    assert np.exp(1j * np.radians(wrap_deg(angle))) == pytest.approx(np.exp(1j * np.radians(angle)))


@given(boxes())
def test_every_box_has_an_anchor_and_survives_encoding(box):
    anchors, truth = anchor_boxes(180, 320), centred(box)
    best, index = overlaps(anchors, truth)[0, 0].max(0)
    assert 0 < best <= 1
    assert torch.allclose(decode(encode(truth, anchors[index]), anchors[index]), truth, atol=1e-3)


@given(boxes())
def test_a_flipped_crop_keeps_its_box_on_the_enemy(box):
    x, y, width, height = box
    frame = np.zeros((180, 320), bool)
    frame[y : y + height, x : x + width] = True
    rows, columns = np.nonzero(frame[50:130, 100:180][:, ::-1])
    found, _ = crop_boxes(np.array([box]), np.array([100, 50]), np.array([80, 80]), flip=True)
    expected = []
    if len(rows):
        expected = [
            [columns.mean() + 0.5, rows.mean() + 0.5, np.ptp(columns) + 1, np.ptp(rows) + 1]
        ]
    assert found.tolist() == expected


def test_the_loss_is_softmax_plus_half_the_squared_box_error():
    anchors = torch.tensor([[4.0, 4, 6, 10], [60.0, 60, 6, 10]])
    truth, logits, offsets = anchors[None, :1], torch.zeros(1, 2, 2), torch.ones(1, 2, 4)
    counted = detection_loss(logits, offsets, anchors, truth, torch.tensor([[1]]))
    ignored = detection_loss(logits, offsets, anchors, truth, torch.tensor([[0]]))
    assert (counted.item(), ignored.item()) == pytest.approx((2 * np.log(2) + 0.5 * 4, np.log(2)))


def test_low_scores_and_overlaps_are_dropped():
    found = np.array([[0, 0, 10, 20], [1, 1, 10, 20], [50, 0, 10, 20], [90, 0, 10, 20]], np.float32)
    scores = np.array([[0.8, 0.9, 0.6, 0.2]], np.float32)
    assert [d.x for d in select_detections(found, scores, ["enemy"], 0.5)] == [1, 50]
