"""Collect, train, export and play, at a tiny size."""

import pytest
import torch

from builders import BLANK, crashing_wad
from combobot.engine import assets
from combobot.inference.model import Model
from combobot.inference.store import model_path, shipped_models
from combobot.world.errors import CheckFailed
from combobot_export.graphs import load_graph
from combobot_export.parity import check_parity
from combobot_training.checkpoint import Checkpoint
from combobot_training.data.shard import open_shards
from sandbox import wait_until


def test_collect_train_export_and_play(box):
    cig = assets.default_wad()
    collect = (
        "collect",
        "--wad",
        cig,
        "--wad",
        crashing_wad(box.folder / "bad.wad"),
        "--frames",
        40,
    )
    assert box.bot(*collect, "--json").result()["crashed"] == ["bad-map09"]
    training, checking = open_shards(box.cwd / "data")
    assert len({shard.map_key for shard in training + checking}) == 3 and len(checking) == 1
    assert all(len(shard.frames) == 40 and 0 < shard.depth.mean() < 1900 for shard in training)
    assert any("enemy" in shard.box_kind for shard in training)

    for network in ("detector", "depth"):
        box.bot("train", network, "--steps", 3, "--seed", 5, "--threads", 1).wait()
    supervise = (
        "train",
        "supervisor",
        "--wad",
        cig,
        "--games",
        3,
        "--minutes",
        0.1,
        "--updates",
        2,
    )
    killed, path = box.bot(*supervise, "--threads", 1), box.cwd / "runs/supervisor.safetensors"
    wait_until(lambda: path.exists() and Checkpoint.load(path, "supervisor").step == 2, "a round")
    killed.process.terminate()
    killed.wait(143)
    assert box.bot(*supervise, "--threads", 1, "--json").result()["metrics"]["decisions"] > 3

    errors = box.bot("export", "--out", "mine", "--json").result()["max_error"]
    assert set(errors) == {"detector", "depth", "supervisor"}
    assert Model(box.cwd / "mine/depth.onnx", "depth").metadata.recipe["seed"] == 5
    assert all(b"combobot_training" not in file.read_bytes() for file in box.cwd.glob("mine/*"))
    players = box.bot("match", "--models", "mine", "--minutes", 0.03, "--json").result()["players"]
    (report,) = (player["report"] for player in players if player["name"] == "combobot")
    assert (report["ended"], report["failed_tics"]) == ("finished", 0)


@pytest.mark.parametrize("name", ["detector", "depth", "supervisor"])
def test_parity_holds_for_the_shipped_files_and_fails_for_other_weights(name):
    checkpoint = Checkpoint.load(shipped_models() / "checkpoints" / f"{name}.safetensors", name)
    module, model = load_graph(checkpoint).module, Model(model_path(None, name), name, "cpu")
    frames = [BLANK + shade for shade in range(0, 250, 50)]
    assert check_parity(module, model, frames) < 1e-3
    with torch.no_grad():
        list(module.parameters())[-1].add_(0.1)
    with pytest.raises(CheckFailed, match=f"{name}.onnx"):
        check_parity(module, model, frames)
