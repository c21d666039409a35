"""Files that release 0.1.0 wrote still open, play, resume and train on."""

import json
import shutil
from dataclasses import asdict, replace
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from combobot.agent.agent import load_agent
from combobot.agent.spec import AgentSpec
from combobot.agent.vision.model_files import shipped_models
from combobot.engine.files import assets
from combobot.view.recording import Recording
from combobot_training.vision.data.shard import open_shards
from harness import ROOT, in_process

STORED = ROOT / "tests" / "released" / "stored"


@pytest.fixture(autouse=True)
def _stored(here):
    shutil.copytree(STORED, here, dirs_exist_ok=True)


def likeliest_controls(models):
    """What a folder's ace does in a recorded fight."""
    spec = replace(AgentSpec.checked("ace", models, "cpu"), changes=(("temperature", 0.0),))
    agent = load_agent(spec, 0)
    return [agent.act(seen, tic.controls) for seen, tic in Recording(ROOT / "tests" / "fight.rec")]


@pytest.mark.usefixtures("float_exports")
def test_a_specialists_checkpoints_export_to_the_player_that_its_model_folder_holds():
    in_process("export", "--checkpoints", "specialist", "--out", "again")
    stored = likeliest_controls("specialist-models")
    assert len(set(stored)) > 1
    for old, new in zip(stored, likeliest_controls("again"), strict=True):
        assert asdict(new) == pytest.approx(asdict(old), abs=0.01)


def test_a_specialist_is_trained_on():
    flags = "--wad", assets.default_wad(), "--map", "map02", "--minutes", 0.001, "--threads", 1
    changes = "--set", "games=4", "--set", "minibatches=2"
    in_process("train", "ace", "--init", "specialist/ace.safetensors", *flags, *changes)
    before, after = (load_file(f"{run}/ace.safetensors") for run in ("specialist", "runs"))
    # A layer may have grown for later inputs or choices. All others start from the stored weights.
    kept = [name for name in before if name in after and before[name].shape == after[name].shape]
    assert len(kept) > 0.7 * len(before)
    moved = torch.stack([(after[name] - before[name]).abs().max() for name in kept])
    assert 0 < moved.max() < 0.05


def test_a_recording_replays_with_its_own_player(capsys):
    in_process("replay", "ace.rec", "--json")
    result = json.loads(capsys.readouterr().out)
    assert (result["profile"], result["tics"]) == ("ace", 3)


def test_a_data_set_opens():
    (shard,), _ = open_shards(Path("data"))
    assert (shard.frame(0).shape, shard.band(0).shape) == ((180, 320, 3), (128, 640, 3))


def test_an_evaluation_resumes(capsys):
    stored = Path("eval-results/matches/000001.json").read_bytes()
    flags = "--suite", "rockets", "--lockstep", "--matches", 1, "--minutes", 0.02, "--json"
    in_process("eval", *flags, "--models", "specialist-models", "--out", "eval-results")
    result = json.loads(capsys.readouterr().out)
    assert set(result["models"]) == {"ace.onnx", "refiner.onnx", "sight.onnx", "sparks.onnx"}
    assert result["count"] == 1 and Path("eval-results/matches/000001.json").read_bytes() == stored


def test_a_league_resumes_though_its_entrant_of_a_skill_was_the_champion(capsys):
    stored = Path("cup-results/matches/000001.json").read_bytes()
    in_process("league", "cup.toml", "--json")
    assert json.loads(capsys.readouterr().out)["played"] == 1
    assert Path("cup-results/matches/000001.json").read_bytes() == stored


def test_a_folder_without_an_ace_plays_the_shipped_one_with_its_own_sight():
    Path("specialist-models/ace.onnx").unlink()
    player = AgentSpec.checked(None, "specialist-models")
    folders = {path.stem: path.parent for path in player.model_files}
    assert (folders["sight"].name, folders["ace"]) == ("specialist-models", shipped_models())
