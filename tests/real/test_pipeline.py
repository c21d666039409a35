"""Collect, train, export, assess and play, in the ways that no recipe does."""

import json
from pathlib import Path

import cv2
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from builders import BLANK, SHIPPED, crashing_wad, shipped_checkpoint
from combobot import Detector
from combobot.agent.vision.model import Model
from combobot.agent.vision.model_files import model_path
from combobot.arena.jobs.executor import Executor
from combobot.engine.files import assets
from combobot.engine.files.scenario_file import Scenario
from combobot.engine.process.parent import call_in_child
from combobot.support.errors import BadInput, CheckFailed
from combobot_export.export import export_models
from combobot_export.graphs import load_graph
from combobot_export.parity import check_parity
from combobot_training.common.checkpoint import Checkpoint, find_snapshots
from combobot_training.common.run import Run
from combobot_training.drqn.scenario import Episodes
from combobot_training.drqn.settings import LearnerSettings
from combobot_training.drqn.train import train
from combobot_training.vision.data.shard import open_shards
from combobot_training.vision.rpnmini.depth import train as depth
from combobot_training.vision.rpnmini.detector import train as detector
from combobot_training.vision.sight.space import space_settings
from harness import in_process, wait_until
from probes import first_scenario_frame

CIG = assets.default_wad()
pytestmark = pytest.mark.usefixtures("quick_exports")


def test_collect_train_and_export(box, monkeypatch, capsys):
    def printed(*words):
        capsys.readouterr()
        in_process(*words, "--json")
        return json.loads(capsys.readouterr().out)

    monkeypatch.chdir(box.cwd)
    wads = "--wad", CIG, "--wad", crashing_wad(box.folder / "bad.wad")
    assert box.bot("collect", *wads, "--frames", 40, "--json").result()["crashed"] == ["bad-map09"]
    data = box.cwd / "data"
    training, checking = open_shards(data)
    assert len({shard.map_key for shard in training + checking}) == 3 and checking
    assert all(len(shard.frames) == 40 and 0 < shard.depth.mean() < 1900 for shard in training)
    assert any("enemy" in shard.box_kind for shard in training)

    printed("train", "depth", "--steps", 3, "--seed", 5, "--threads", 1)
    fed = Run.prepare(box.folder / "fed", "cpu", 1, None, workers=2)
    alone = Checkpoint.load(box.cwd / "runs/depth.safetensors", "depth").tensors
    torch.testing.assert_close(
        depth.train_depth(data, depth.DepthSettings(3, 5), fed).tensors, alone
    )
    settings = detector.DetectorSettings(3, mined_frames=3)
    assert detector.train_detector(data, settings, fed).finished
    errors = printed("export", "--out", "mine")["max_error"]
    assert set(errors) == {"depth"}
    assert not (box.cwd / "mine/refiner.onnx").exists()
    assert Model(box.cwd / "mine/depth.onnx", "depth").metadata.recipe["seed"] == 5
    assert all(b"combobot_training" not in file.read_bytes() for file in box.cwd.glob("mine/*"))

    flags = "--preset", "fast", "--init", "fast", "--out", "tuned"
    tuned = printed("train", "sight", *flags, "--steps", 3, "--threads", 1)
    assert tuned["metrics"]["walk_error_units"] < tuned["metrics"]["walk_error_of_mean_units"]
    with pytest.raises(BadInput, match="would play in the sight network's place"):
        export_models(box.cwd / "tuned", box.cwd / "mine")
    assert export_models(box.cwd / "tuned", box.cwd / "tuned")["sight"] < 1e-3
    assert Model(box.cwd / "tuned/sight.onnx", "sight").metadata.inputs["band"] == [64, 320, 3]
    assert not (box.cwd / "tuned/refiner.onnx").exists()

    flags = "--models", "tuned", "--init", "fast", "--out", "second"
    printed("train", "refiner", *flags, "--steps", 3, "--threads", 1)
    assert export_models(box.cwd / "second", box.cwd / "tuned")["refiner"] < 1e-3
    frames = (shard.frame(index) for shard in training for index in range(40))
    detect = Detector.load(models=box.cwd / "tuned")
    assert any(found.kind == "enemy" for frame in frames for found in detect(frame))

    run = Run.prepare(box.folder / "paper", "cpu", 1, None)
    detector.train_detector(data, detector.DetectorSettings(2, **detector.PRESETS["paper"]), run)
    depth.train_depth(data, depth.DepthSettings(2, batch=2, **depth.PRESETS["paper"]), run)
    export_models(run.out, run.out)
    about = Model(run.out / "detector.onnx", "detector").metadata
    assert (about.labels, about.outputs["scores"]) == (["enemy"], [1, 4 * 23 * 40])
    assert Model(run.out / "depth.onnx", "depth").metadata.inputs["frame"] == [144, 256, 3]


def test_free_space_is_trained_on_a_plain_map_and_leaves_the_boxes_alone():
    in_process("collect", "--wad", CIG, "--map", "map01", "--plain", "--frames", 20)
    start = shipped_checkpoint("fast", "sight")
    flags = "--init", start, "--steps", 3, "--threads", 1
    in_process("train", "space", *flags, "--set", "design.detail_width=8")
    before, after = (
        Checkpoint.load(path, "sight").tensors for path in (start, Path("runs/sight.safetensors"))
    )
    changed = (key for key in after if key not in before or not after[key].equal(before[key]))
    layers = {key.removeprefix("network/").partition(".")[0] for key in changed}
    assert layers == {"fold", "detail", "bearings", "along", "space_head"}
    with pytest.raises(BadInput, match="only space_width and detail_width"):
        space_settings(start, 3, 0, ["design.band_width=8"])


def test_an_evaluation_map_is_collected_only_when_that_is_allowed(box):
    wad = assets.scenario("cig_with_unknown.wad")
    words = "collect", "--wad", wad, "--map", "map04", "--frames", 2
    assert "kept for evaluation" in box.bot(*words).wait(2).err
    box.bot(*words, "--evaluation-maps").wait()
    assert [one.map_key for one in open_shards(box.cwd / "data")[0]] == ["cig_with_unknown-map04"]


def test_a_supervisor_imitates_plays_its_copies_and_resumes_after_a_kill(box):
    settings = ("copies=1", "imitation_share=0.5", "games_per_round=1", "cycles=2", "bots=1")
    command = (
        *("train", "supervisor", "--wad", CIG, "--games", 2, "--minutes", 0.1, "--threads", 1),
        *(word for setting in settings for word in ("--set", setting)),
    )
    killed, path = box.bot(*command), box.cwd / "runs/supervisor.safetensors"
    wait_until(lambda: path.exists() and Checkpoint.load(path, "supervisor").step == 1, "a round")
    killed.process.kill()
    metrics = box.bot(*command, "--json").result()["metrics"]
    assert metrics["decisions"] > 3 and metrics["updates"] >= 2
    assert len(find_snapshots(path.parent, "supervisor")) == 2
    log = EventAccumulator(str(box.cwd / "runs/supervisor-log")).Reload()
    for tag in ("score/frags", "shaped/reward"):
        assert [event.step for event in log.Scalars(tag)] == [0, 1]
    assert log.Scalars("loss/imitation")[0].value > 0


def test_the_champions_supervisor_learns_on_from_the_shipped_one():
    flags = "--profile", "champion", "--wad", CIG, "--games", 1, "--minutes", 0.1, "--threads", 1
    in_process("train", "supervisor", *flags, "--init", "default", "--set", "replay_decisions=99")
    paths = shipped_checkpoint(None, "champion"), Path("runs/champion.safetensors")
    before, after = (Checkpoint.load(path, "champion") for path in paths)
    moved = (after.tensors["network/values.weight"] - before.tensors["network/values.weight"]).abs()
    assert 0 < moved.max() < 0.05 and after.recipe["labels"] == before.recipe["labels"]


def test_an_ensemble_of_five_snapshots_matches_torch_and_defends_the_center(box, monkeypatch):
    monkeypatch.chdir(box.cwd)
    scenario = box.cwd / "My Center.CFG"
    text = assets.scenario("defend_the_center.cfg").read_text()
    scenario.write_text(text, encoding="utf-8-sig", newline="\r\n")
    in_process("train", "drqn", "--scenario", scenario, "--games", 5, "--threads", 1)
    in_process("export", "--ensemble", 5)
    about = Model(box.cwd / "my-models/drqn.onnx", "drqn").metadata
    assert (about.inputs["state"][0], about.recipe["steps_done"]) == (5, [1, 2, 3, 4, 5])
    flags = "--suite", "center", "--models", "my-models", "--matches", 2, "--json"
    assert [row["tics"] > 100 for row in box.bot("eval", *flags).result()["matches"]] == [True] * 2


def test_a_scenarios_frames_keep_their_own_shape():
    assert call_in_child(first_scenario_frame, "defend_the_center") == (240, 320, 3)


def test_primitive_actions_in_a_deathmatch(tmp_path):
    """The Combo-Action paper's baseline."""
    actions = ("move_forward", "TURN_LEFT+ATTACK")
    settings = LearnerSettings(games=2, games_per_job=2, minutes=0.1, bots=3, actions=actions)
    with Executor(1) as executor:
        run = Run.prepare(tmp_path, "cpu", 1, None)
        checkpoint = train(Episodes(Scenario.find("cig")), settings, run, executor)
        assert checkpoint.recipe["labels"] == ["MOVE_FORWARD", "TURN_LEFT+ATTACK"]
        assert 200 < checkpoint.metrics["tics"] <= 2 * 0.1 * 60 * 35


def test_the_shipped_models_are_assessed(box):
    flags = "--wad", CIG, "--map", "map02", "--enemies", 60, "--minutes", 0.15, "--json"
    result = box.bot("assess", *flags).result()
    assert result["test_set"]["enemies"] >= 60
    assert result["miss_rate"]["50% overlap"] < 0.3
    assert result["miss_rate"]["50% overlap"] <= result["miss_rate"]["70% overlap"]
    things = [kind for kind in result["other_kinds"].values() if kind["boxes"]]
    assert sum(k["boxes"] * k["recall"] for k in things) > 0.3 * sum(k["boxes"] for k in things)
    assert result["tracked"]["frames"] > 100 and result["tracked"]["share"] < 0.05
    for name in ("depth", "walk"):
        errors = result["depth"]
        assert errors[f"{name}_error_units"] < 0.6 * errors[f"{name}_error_of_mean_units"]
    for name in ("curves.png", "errors.jpg"):
        assert cv2.imread(box.cwd / f"assessment/custom-{name}").std() > 0


@pytest.mark.parametrize(("folder", "name"), SHIPPED)
def test_parity_holds_for_the_shipped_files_and_fails_for_other_weights(folder, name):
    checkpoint = Checkpoint.load(shipped_checkpoint(folder, name), name)
    module = load_graph(checkpoint).module
    model = Model(model_path(folder, name), name, "cpu-float")  # int8 has a looser check.
    frames = [BLANK + shade for shade in range(0, 250, 50)]
    assert check_parity(module, model, frames) < 1e-3
    with torch.no_grad():
        list(module.parameters())[-1].add_(0.1)
    with pytest.raises(CheckFailed, match=f"{name}.onnx"):
        check_parity(module, model, frames)
