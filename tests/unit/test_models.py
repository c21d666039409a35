import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builders import BLANK, SHIPPED, edit_metadata, released_models, shipped_checkpoint
from combobot import Agent, CombobotError, Detector
from combobot.agent.vision.model import Model
from combobot.agent.vision.model_files import model_path, shipped_models
from combobot.support.errors import BadInput
from combobot_training.common.checkpoint import Checkpoint


@pytest.fixture
def models(tmp_path):
    return released_models(tmp_path / "models")


@pytest.mark.parametrize(("folder", "name"), SHIPPED)
def test_a_shipped_model_comes_from_its_finished_checkpoint(folder, name):
    about = Model(model_path(folder, name), name, "cpu").metadata
    checkpoint = Checkpoint.load(shipped_checkpoint(folder, name), name)
    assert checkpoint.finished
    assert about.recipe == {**checkpoint.recipe, "steps_done": [checkpoint.step]}


def test_shipped_models_are_small():
    assert 0 < sum(path.stat().st_size for path in shipped_models().rglob("*.onnx")) < 18e6


@pytest.mark.parametrize(
    ("name", "changes", "saying"),
    [
        ("depth", {"format": 2}, "depth.onnx has format 2"),
        ("detector", {"inputs": {"frame": [9, 9, 3]}}, "detector.onnx lacks the inputs"),
        ("detector", {"labels": 5}, "detector.onnx lacks the metadata"),
        ("supervisor", {"labels": ["a", "b", "c"]}, "supervisor.onnx chooses among a, b, c"),
    ],
)
def test_a_mismatch_is_refused_by_name(models, name, changes, saying):
    edit_metadata(models / f"{name}.onnx", **changes)
    with pytest.raises(CombobotError, match=saying):
        Agent.load("paper", models)


def test_swapped_files_are_refused(models):
    shutil.copy(models / "depth.onnx", models / "detector.onnx")
    with pytest.raises(BadInput, match="is a depth network, not a detector"):
        Detector.load(models=models)


@settings(max_examples=20)
@given(length=st.integers(0, 600_000), junk=st.binary(max_size=20))
def test_a_truncated_model_is_refused(tmp_path_factory, length, junk):
    path = tmp_path_factory.getbasetemp() / "cut.onnx"
    path.write_bytes(model_path(None, "detector").read_bytes()[:length] + junk)
    with pytest.raises(BadInput, match=r"cut\.onnx"):
        Model(path, "detector")


@pytest.mark.parametrize(
    "frame", [BLANK[..., 0], BLANK.astype(float), BLANK.transpose(2, 0, 1), BLANK[:0]]
)
def test_the_detector_names_a_wrong_frame(frame):
    with pytest.raises(ValueError, match="H x W x 3 uint8"):
        Detector.load()(frame)


@pytest.mark.parametrize("wrong", [{"models": 3}, {"min_score": "a"}, {"min_score": float("nan")}])
def test_the_detector_names_a_wrong_argument(wrong):
    with pytest.raises(BadInput, match=next(iter(wrong))):
        Detector.load(**wrong)
