"""Which files an export leaves in its folder. The shipped files stand in for new graphs."""

import errno
import inspect
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
import pytest

from combobot.agent.vision.model_files import KEY, Metadata, shipped_models
from combobot.support.errors import BadInput, WriteFailed
from combobot.support.files import sha256
from combobot_export import commands, export

RUN, OUT, FAST = Path("run"), Path("out"), shipped_models() / "fast"


@pytest.fixture(autouse=True)
def _checkpoints_are_onnx_files(monkeypatch):
    def graph(path):
        return SimpleNamespace(path=path, module=None, checkpoints=[SimpleNamespace(finished=True)])

    frame = np.random.default_rng(0).integers(0, 256, (180, 320, 3), np.uint8)
    monkeypatch.setattr(export.Checkpoint, "load", lambda path, _: path)
    monkeypatch.setattr(export, "load_graph", graph)
    monkeypatch.setattr(export, "write_onnx", lambda one, path: shutil.copy(one.path, path))
    monkeypatch.setattr(export, "check_parity", lambda *_: 0.0)
    monkeypatch.setattr(export, "add_int8", lambda *_: None)
    monkeypatch.setattr(export, "real_frames", lambda: [frame])
    RUN.mkdir()


def train(name, factor=1.0, **recipe):
    """With a factor of 1, the file changes and its answers do not."""
    model = onnx.load(FAST / f"{name}.onnx")
    first = next(node for node in model.graph.node if node.op_type == "Conv")
    weights = next(one for one in model.graph.initializer if one.name == first.input[1])
    scaled = onnx.numpy_helper.to_array(weights) * np.float32(factor)
    weights.CopyFrom(onnx.numpy_helper.from_array(scaled, weights.name))
    about = Metadata.model_validate_json(model.metadata_props[0].value)
    about.recipe |= {"seed": 99, **recipe}
    onnx.helper.set_model_props(model, {KEY: about.model_dump_json()})
    (path := RUN / f"{name}.safetensors").write_bytes(model.SerializeToString())
    return sha256(path)


def exported(out=OUT):
    export.export_models(RUN, out)
    return {path.name: sha256(path) for path in out.iterdir()}


def test_a_plain_export_stays_out_of_the_shipped_folder():
    assert inspect.signature(commands.export).parameters["out"].default == Path("my-models")


def test_an_export_that_met_a_full_disk_changes_nothing_and_is_whole_when_repeated(monkeypatch):
    shutil.copy(shipped_models() / "champion.onnx", RUN / "champion.safetensors")
    whole, read = exported(Path("whole")), Path.read_bytes
    assert {"refiner.onnx", "ace.onnx"} <= set(whole)

    def full_at_the_refiner(path):
        if path.name == "refiner.onnx":
            raise OSError(errno.ENOSPC, "No space left on device")
        return read(path)

    with monkeypatch.context() as patch, pytest.raises(WriteFailed, match=r"refiner\.onnx"):
        patch.setattr(Path, "read_bytes", full_at_the_refiner)
        exported()
    assert not list(OUT.iterdir())
    shutil.copy(shipped_models() / "sight.onnx", OUT)  # A kill between two renames leaves this.
    assert exported() == whole


def test_a_sight_network_has_the_refiner_that_was_trained_on_its_boxes_or_none(caplog):
    train("sight")  # Only its free space was trained.
    assert exported()["refiner.onnx"] == sha256(FAST / "refiner.onnx")

    sight = train("sight", 1.5)
    assert "refiner.onnx" not in exported() and "plays without a refiner" in caplog.text
    refiner = train("refiner", sight=sight)
    assert exported()["refiner.onnx"] == exported(Path("fresh"))["refiner.onnx"] == refiner
    train("sight", 1.5, seed=1)
    assert exported()["refiner.onnx"] == refiner

    train("sight", 2.0)
    os.utime(RUN / "refiner.safetensors", (0, 0))
    files = exported()
    assert "refiner.onnx" not in files and files["refiner.stale"] == refiner
    assert "refiner.onnx" not in exported()
    (RUN / "sight.safetensors").unlink()
    with pytest.raises(BadInput, match="trained for another sight network"):
        exported()


def test_a_refiner_alone_gets_the_shipped_sight_network_that_it_was_trained_for():
    train("refiner", sight=(sight := sha256(FAST / "sight.onnx")))
    assert exported()["sight.onnx"] == sight


def test_a_depth_network_outranks_a_sight_network_so_only_a_joint_export_is_allowed(caplog):
    train("sight")
    shutil.copy(shipped_models() / "rpnmini/depth.onnx", RUN / "depth.safetensors")
    assert {"sight.onnx", "depth.onnx", "detector.onnx"} <= set(exported())
    assert "remove both to play with sight.onnx" in caplog.text
    (RUN / "depth.safetensors").unlink()
    with pytest.raises(BadInput, match="would play in the sight network's place"):
        exported()
