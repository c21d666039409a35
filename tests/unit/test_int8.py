"""The shipped networks in int8, against themselves in floating point, on a recorded fight."""

import random
from base64 import b64decode

import numpy as np
import onnx
import pytest

from combobot.agent.ace.choices import CHOICES, RUN
from combobot.agent.ace.policy import AceNetwork
from combobot.agent.agent import load_agent
from combobot.agent.spec import AgentSpec
from combobot.agent.vision.detector import Detector
from combobot.agent.vision.model import INT8_KEY, Model, open_alike
from combobot.agent.vision.model_files import model_path, vision_paths
from combobot.agent.vision.sight import strip_round
from combobot.view.recording import Recording
from combobot_export.calibration import Calibration
from harness import ROOT

ACE = model_path(None, "ace")


def detector(models, int8):
    sight, refiner = open_alike(vision_paths(models), "cpu-int8" if int8 else "cpu-float")
    assert sight.int8 == refiner.int8 == int8
    return Detector(sight, 0.3, refiner)


def middle_and_size(found):
    box = next(box for box in found if box.kind == "enemy")
    return box.x + box.width / 2, box.y + box.height / 2, box.height


@pytest.mark.parametrize(("models", "step_px"), [(None, 32), ("fast", 64)])
def test_the_whole_frame_and_a_strip_show_the_same_enemy_and_space(models, step_px):
    exact, rounded, errors = detector(models, False), detector(models, True), []
    for seen, _ in Recording(ROOT / "tests" / "fight.rec"):
        (wanted, space), (got, same_space) = (
            one.look(seen.frame, seen.band, True) for one in (exact, rounded)
        )
        assert np.abs(np.log(same_space.walk / space.walk)).mean() < 0.1
        enemies = [box for box in wanted if box.kind == "enemy"]
        if len(enemies) == 1 and enemies[0].score > 0.9:
            strip = rounded.threats_between(*strip_round(enemies, step_px), seen.frame, seen.band)
            assert {box.kind for box in strip} <= {"enemy", "rocket", "plasma"}
            places = np.array([middle_and_size(found) for found in (got, strip)])
            errors.append(np.abs(places - middle_and_size(enemies)) / enemies[0].height)
    # Where an enemy's legs are half hidden, its height jumps between frames in either arithmetic.
    assert len(errors) >= 5 and np.max(errors) < 0.3 and np.median(errors, 0).max() < 0.06


def test_the_ace_makes_the_same_choices_as_often():
    agent, inputs, chances = load_agent(AgentSpec.checked("ace"), 0), [], []
    choose = agent.policy.network.choose
    agent.policy.network.choose = lambda row: inputs.append(row) or choose(row)
    for seen, entry in Recording(ROOT / "tests" / "fight.rec"):
        agent.act(seen, entry.controls)
    for device in ("cpu-float", "cpu-int8"):
        model = Model(ACE, "ace", device)
        network = AceNetwork(model, 1.0, random.Random(0))
        powers = np.exp([network.choose(row) and network.logits[: CHOICES[RUN]] for row in inputs])
        chances.append(powers / powers.sum(1, keepdims=True))
    assert model.int8 and len(inputs) > 10
    assert 0 < np.abs(chances[0] - chances[1]).sum(1).mean() < 0.04


@pytest.mark.parametrize("path", [*vision_paths(None), *vision_paths("fast"), ACE])
def test_no_pair_of_products_overflows_on_a_processor_without_vnni(path):
    notes = {note.key: note.value for note in onnx.load(path).metadata_props}
    graphs = [onnx.load_from_string(b64decode(notes[key])) for key in notes if INT8_KEY in key]
    arrays = [onnx.numpy_helper.to_array(t) for one in graphs for t in one.graph.initializer]
    largest = max(np.abs(array.astype(int)).max() for array in arrays if array.dtype == np.int8)
    assert 2**14 < 2 * 255 * largest < 2**15


def test_rounding_makes_up_for_its_errors_where_inputs_go_together():
    rng, make = np.random.default_rng(0), onnx.helper
    weights = rng.normal(size=(8, 32, 1, 1)).astype(np.float32)
    planes = (rng.normal(size=(1, 1, 9, 9)) + rng.normal(0, 0.1, (1, 32, 9, 9))).astype(np.float32)
    about = {"dilations": [1, 1], "pads": [0] * 4, "strides": [1, 1], "group": 1}
    node = make.make_node("Conv", ["x", "w"], ["y"], **about)
    graph = make.make_graph(
        [node],
        "one",
        [make.make_tensor_value_info("x", onnx.TensorProto.FLOAT, planes.shape)],
        [],
        [onnx.numpy_helper.from_array(weights, "w")],
    )
    model = make.make_model(graph, opset_imports=[make.make_opsetid("", 18)], ir_version=10)
    whole, steps, _ = Calibration(model, [{"x": planes}]).rounded(node)
    steps = steps[:, None, None, None]
    errors = [
        np.abs((one * steps - weights)[..., 0, 0] @ planes.reshape(32, -1)).mean()
        for one in (whole, (weights / steps).round())
    ]
    assert errors[0] < 0.6 * errors[1]
