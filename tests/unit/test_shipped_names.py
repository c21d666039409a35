"""The default player, and the names of what is shipped."""

from pathlib import Path

import pytest

from combobot import Profile, __version__
from combobot.agent.spec import AgentSpec
from combobot.agent.vision.model_files import models_beside, shipped_models, starting_checkpoint
from combobot.support.errors import BadInput
from harness import in_process


@pytest.mark.parametrize(
    ("models", "files"),
    [
        ("default", "sight refiner sparks ace"),
        ("Fast", "sight refiner sparks ace"),
        ("rpnmini", "detector depth sparks ace"),
    ],
)
def test_the_ace_plays_and_only_its_files_are_reported(models, files):
    player = AgentSpec.checked(None, models)
    assert player.profile_name == "ace"
    assert list(player.model_hashes) == [f"{name}.onnx" for name in files.split()]


def test_default_names_the_shipped_models_in_a_settings_file_too(tmp_path):
    named = models_beside(tmp_path / "far", Path("Default"))
    assert AgentSpec.checked(None, named) == AgentSpec.checked()


def test_init_takes_a_shipped_name_unless_a_file_has_it():
    checkpoints = shipped_models() / "checkpoints"
    assert starting_checkpoint(Path("default"), "ace") == checkpoints / "ace.safetensors"
    assert starting_checkpoint(Path("fast"), "sight") == checkpoints / "fast/sight.safetensors"
    with pytest.raises(BadInput, match=r"--init fast: .* no checkpoints/fast/ace"):
        starting_checkpoint(Path("fast"), "ace")
    (own := Path("default")).touch()
    assert starting_checkpoint(own, "ace") == own


def test_a_wrong_setting_lists_the_right_ones():
    with pytest.raises(BadInput, match=r"in place of 'desing', choose .*\bdesign, "):
        in_process("train", "sight", "--set", "desing.shrink=2")
    with pytest.raises(BadInput, match=r"in place of 'straf', choose .*\bstrafe, "):
        Profile.named("champion").changed({"combos.fight.straf": 0.5})


def test_the_version(capsys):
    in_process("--version")
    assert capsys.readouterr().out == f"combobot {__version__}\n"
