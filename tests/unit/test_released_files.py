"""What the first release stored, in the forms that it wrote, must still open."""

import json
import zlib

import numpy as np
import pytest
import torch

from builders import BLANK, knowing, released_models
from combobot.agent.agent import load_agent
from combobot.agent.spec import AgentSpec
from combobot.agent.vision.model import Model
from combobot.agent.vision.model_files import shipped_models
from combobot.arena.match.results import PlayerResult
from combobot.support.errors import BadInput
from combobot.view.recording import Recording
from combobot.world.controls import Controls
from combobot_export.graphs import load_graph, write_onnx
from combobot_training.common.checkpoint import Checkpoint
from combobot_training.common.run import Run
from combobot_training.drqn.network import Design, QNetwork
from combobot_training.drqn.presets import learner_settings
from combobot_training.vision.data.shard import Shard
from combobot_training.vision.sight.pool import examples_of

LABELS = ["forward", "turn", "rotate"]
RECIPE = {
    **{"games": 64, "seed": 0, "games_per_round": 2, "games_per_job": 1, "first_epsilon": 1.0},
    **{"final_epsilon": 0.1, "exploring_share": 0.7, "minutes": 5.0, "bots": 7, "copies": 0},
    **{"imitation_share": 0.0, "frame_skip": 4, "actions": [], "replay_decisions": 100_000},
    **{"batch": 16, "burn_in": 4, "learnt_steps": 8, "prioritised": False, "priority_alpha": 0.7},
    **{"first_beta": 0.5, "priority_offset": 0.05, "reuse": 8.0, "updates_per_game": 0},
    **{"discount_per_tic": 0.985, "n_step": 3, "double": True, "target_every_updates": 150},
    **{"enemy_weight": 0.1, "imitation_weight": 0.3, "optimiser": "nadam", "learning_rate": 5e-4},
    **{"cycles": 0, "max_gradient_norm": 5.0, "labels": LABELS, "init": None},
    "design": {"planes": [16, 32], "bottleneck": 128, "memory": 128, "enemy_head": 0},
    "rewards": {
        **{"new_enemy": 0.5, "pickup": 0.3, "per_health_lost": -0.003, "per_unit_moved": 0.002},
        **{"frag": 0.0, "death": 0.0, "per_shot": 0.0, "new_after_tics": 70},
        "teleport_units_per_tic": 64.0,
    },
}
SHAPES = {
    **{"features.0": (16, 3, 8, 8), "features.2": (32, 16, 4, 4), "features.5": (128, 2304)},
    **{"features.6": (128,), "values": (3, 128)},
}


@pytest.fixture
def supervisor(tmp_path):
    """An unfinished run of `bot train supervisor`."""
    shapes = {"memory.weight_ih": (512, 130), "memory.weight_hh": (512, 128)}
    shapes |= {"memory.bias_ih": (512,), "memory.bias_hh": (512,)}
    for layer, shape in SHAPES.items():
        shapes |= {f"{layer}.weight": shape, f"{layer}.bias": shape[:1]}
    tensors = {f"network/{name}": torch.zeros(shape) for name, shape in shapes.items()}
    tensors["network/values.bias"][2] = 1
    Checkpoint("supervisor", RECIPE, step=6, tensors=tensors).save(tmp_path)
    return tmp_path / "supervisor.safetensors"


def test_the_same_command_resumes_a_run_and_another_is_refused(supervisor):
    run = Run.prepare(supervisor.parent, "cpu", None, None)

    def opened(*changes):
        settings = learner_settings("supervisor", "best", changes, run.out, None)
        return run.open("supervisor", QNetwork(3, settings.design), settings, labels=LABELS)

    assert opened().step == 6
    with pytest.raises(BadInput, match="holds a run that differs"):
        opened("seed=1")


def test_a_checkpoint_starts_a_new_run_and_its_model_plays(supervisor, tmp_path):
    settings = learner_settings("supervisor", "best", (), tmp_path / "new", supervisor)
    assert settings.design == Design(enemy_head=0)
    models = released_models(tmp_path / "models")
    write_onnx(load_graph(Checkpoint.load(supervisor, "supervisor")), models / "supervisor.onnx")
    assert Model(models / "supervisor.onnx", "supervisor").metadata.inputs["status"] == [2]
    chooser = load_agent(AgentSpec.checked("paper", models, "cpu"), 0).policy.chooser
    assert chooser.choose(knowing()) == 2


def test_a_recording(tmp_path):
    frame = zlib.compress(BLANK.tobytes())
    opening = {"kind": "combobot recording", "format": 1, "profile": "champion", "skill": "full"}
    status = {"health": 80, "weapon_slot": 2, "ammo": 9, "dead": False, "frags": 1, "deaths": 0}
    status |= {"hits": 3, "armor": 0, "attack_ready": True, "weapons": [1] * 7, "stocks": [9] * 7}
    controls = {"forward": 1.0, "right": 0.0, "turn_deg": 5.0, "look_deg": 0.0, "attack": True}
    controls |= {"use": False, "weapon_slot": None}
    tic = {"tic": 7, "status": status, "controls": controls, "doing": "fight"}
    lines = {**opening, "seed": 1, "models": {}}, {**tic, "frame_bytes": len(frame)}
    (tmp_path / "r").write_bytes("".join(f"{json.dumps(x)}\n" for x in lines).encode() + frame)
    ((seen, entry),) = Recording(tmp_path / "r")
    assert (seen.tic, seen.status.health) == (7, 80)
    assert entry.controls == Controls(forward=1.0, turn_deg=5.0, attack=True)


def test_a_shard(tmp_path):
    np.save(tmp_path / "frames.npy", np.ones((2, 180, 320), np.uint8))
    floats = {"depth": (1, 3, 6), "walk": (1, 40), "pitch": 1, "box_depth": 1}
    np.savez_compressed(
        tmp_path / "labels.npz",
        **{name: np.ones(shape, np.float32) for name, shape in floats.items()},
        palette=np.full((256, 3), 7, np.uint8),
        box_frame=np.zeros(1, np.int32),
        box_kind=np.array(["enemy"]),
        box=np.array([(10, 20, 30, 40)], np.int16),
    )
    (tmp_path / "shard.json").write_text('{"format": 1, "map": "m", "split": "train", "seed": 1}')
    shard = Shard.open(tmp_path)
    assert (len(shard.frames), shard.frame(0).max(), shard.band(0)) == (1, 7, None)
    assert examples_of(shard).boxes[0, 0].tolist() == [25, 40, 30, 40, 1, 0, 1]
    assert shard.box_protected.tolist() == [-1]


def test_a_leagues_result_has_an_empty_ledger():
    stored = {"name": "a", "kind": "combobot", "report": {"name": "a", "frags": 3}}
    report = PlayerResult.model_validate(stored).report
    assert (report.frags, report.ledger.tics) == (3, {})


def test_a_model_folder_without_the_champions_network_borrows_the_shipped_one(tmp_path):
    models = released_models(tmp_path / "models")
    (models / "champion.onnx").unlink()
    folders = [path.parent for path in AgentSpec.checked("champion", models).model_files]
    assert folders == [models, models, shipped_models()]
