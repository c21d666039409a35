"""Each shipped recipe at a tiny size, and how any recipe resumes and fails."""

import json
import math
import shutil
from pathlib import Path

import onnx
import pytest

from combobot.agent.agent import check_agent
from combobot.agent.spec import AgentSpec
from combobot.agent.vision.model import Model
from combobot.agent.vision.model_files import shipped_models
from combobot.engine.files import assets
from combobot.support.errors import BadInput, CombobotError
from combobot_training.commands.train import stages
from harness import ROOT, in_process

# Each recipe, the shipped files that it makes, and a profile that plays with them.
RECIPES = {
    "sight": ("sight refiner", "ace"),
    "fast": ("fast/sight fast/refiner", "ace"),
    "rpnmini": ("rpnmini/detector rpnmini/depth", "ace"),
    "sparks": ("sparks", "ace"),
    "ace": ("ace", "ace"),
    "champion": ("champion", "champion"),
    "supervisor": ("supervisor", "paper"),
    "drqn": ("drqn", "ace"),
}
# These are small where `--budget` leaves a stage large, or makes it too small to learn from.
TINY = {
    "collect": {"frames": 70, "seed": 3, "out": "data"},  # This seed's games draw particles.
    "train space": {"data": "data"},
    "train supervisor": {"minutes": 0.2, "set": ["replay_decisions=99"]},
    "train ace": {"map": "map02", "set": ["games=4", "minibatches=2"]},
    "train drqn": {"games": 5, "set": ["minutes=0.05"]},
}


def run_recipe(capsys, *words):
    in_process("train", "recipe", *words, "--threads", 1, "--json")
    return json.loads(capsys.readouterr().out)


def weight_count(path):
    return sum(math.prod(weights.dims) for weights in onnx.load(path).graph.initializer)


def test_every_shipped_network_has_a_recipe():
    folder = shipped_models()
    assert {path.stem for path in folder.glob("recipes/*")} == set(RECIPES)
    made = {folder / f"{name}.onnx" for names, _ in RECIPES.values() for name in names.split()}
    assert made == set(folder.rglob("*.onnx"))


@pytest.mark.usefixtures("float_exports")
@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_makes_networks_like_the_shipped_ones(name, capsys, monkeypatch):
    def tiny(path, budget, read=stages.read_stages):
        for run, flags in read(path, budget):
            less = TINY.get(run, {})
            yield run, flags | less | {"set": flags["set"] + less.get("set", [])}

    monkeypatch.setattr(stages, "read_stages", tiny)
    result = run_recipe(capsys, name, "--budget", 2e-5, "--wad", assets.default_wad())
    files, profile = RECIPES[name]
    for shipped in (shipped_models() / f"{file}.onnx" for file in files.split()):
        made = Path(result["made"], shipped.name)
        old, new = (Model(path, shipped.stem, "cpu").metadata for path in (shipped, made))
        assert old.recipe != new.recipe
        assert weight_count(made) == pytest.approx(weight_count(shipped), rel=0.1)
        assert (old.inputs.keys(), old.labels) == (new.inputs.keys(), new.labels)
    check_agent(AgentSpec.checked(profile, result["made"], "cpu"))


def test_a_recipe_resumes_after_its_last_finished_stage_and_notices_an_edited_map(capsys):
    (folder := Path("my recipes")).mkdir()
    shutil.copy(assets.default_wad(), wad := folder / "my maps.wad")
    text = (
        '[[stages]]\nRun = "Collect"\nwad = "my maps.wad"\nmap = ["map02"]\nframes = 4\n'
        'plain = true\n[[stages]]\nrun = "train depth"\nsteps = 2\nset = { batch = BATCH }\n'
    )
    file, out = folder / "mine.toml", Path("runs/mine")
    file.write_text(text.replace("BATCH", "0"), encoding="utf-8-sig", newline="\r\n")
    with pytest.raises(BadInput, match="batch must be at least 1"):
        run_recipe(capsys, file)
    (shard,) = out.glob("data/*plain")
    journal = json.loads((out / "recipe-journal.json").read_text())
    journal["stages"][0]["result"]["mark"] = "first run"
    (out / "recipe-journal.json").write_text(json.dumps(journal))

    file.write_text(text.replace("BATCH", "2"))
    result = run_recipe(capsys, file)
    assert result["stages"][0]["result"]["mark"] == "first run" and shard.exists()
    assert Path(result["made"]) == out / "runs/depth.safetensors"
    assert run_recipe(capsys, file) == result
    wad.write_bytes(wad.read_bytes() + b"\0")
    assert "mark" not in run_recipe(capsys, file)["stages"][0]["result"]


@pytest.mark.parametrize(
    ("stage", "saying"),
    [
        ('run = "train depth"\nstep = 2', r"stages\[2\]: No such option.*--step"),
        ('run = "train depth"\nsteps = "many"', r"stages\[2\]: .*--steps"),
        ('run = "train depth"\nhelp = true', r"stages\[2\]: No such option"),
        ('run = "train recipe"', "cannot run 'train recipe'"),
        ('run = "train wings"', "cannot run 'train wings'"),
        ('run = "join"', r"stages\[2\].run: "),
    ],
)
def test_a_mistake_in_any_stage_is_named_before_the_first_runs(stage, saying):
    Path("r.toml").write_text(f'[[stages]]\nrun = "collect"\n[[stages]]\n{stage}')
    with pytest.raises(BadInput, match=saying):
        in_process("train", "recipe", "r.toml")
    assert not Path("runs").exists()


def test_an_unknown_recipe_lists_the_shipped_ones():
    with pytest.raises(BadInput, match="none of the recipes ace, champion"):
        in_process("train", "recipe", "acer")


def test_a_run_that_needs_too_much_memory_ends_with_one_line():
    with pytest.raises(CombobotError, match="memory"):
        data = ROOT / "tests/released/stored/data"
        in_process("train", "sight", "--data", data, "--set", "batch=100_000_000_000")
