"""Users' own profiles."""

import pickle

import pytest

from builders import enemy, knowing
from combobot.cli.settings import JoinSettings
from combobot.policy.player import Player
from combobot.world.errors import BadInput
from sandbox import ROOT

EXAMPLE = ROOT / "examples" / "ambush.py"


def test_a_file_adds_a_combo_action_and_is_found_from_a_settings_file(here):
    (here / "far").mkdir()
    (here / "far/Mine.PY").write_text(EXAMPLE.read_text(), "utf-8-sig", newline="\r\n")
    (here / "far/my.toml").write_text('profile = "Mine.PY"\nskill = "Easy"')
    player = pickle.loads(
        pickle.dumps(JoinSettings.gather({}, here / "far/my.toml").entry().player)
    )
    scenes = knowing(weapon="chaingun"), knowing(enemy(), weapon="chaingun")
    assert [player.profile.script(scene, scene) for scene in scenes] == ["ambush", "fight"]
    assert (player.profile_name, player.skill) == ("Mine.PY", "easy")


@pytest.mark.parametrize(
    ("text", "saying"),
    [
        ("PROFILE = 3", "must set PROFILE"),
        ("\nPROFILE = (", "mine.py, line 2: "),
        ("\n\nimport nothing_of_the_kind", "line 3: ModuleNotFoundError"),
        ("raise SystemExit", "line 1: SystemExit"),
        (EXAMPLE.read_text().replace('"ambush"', '"roam"'), "already has a Combo-Action"),
        (None, "mine.py is missing"),
    ],
)
def test_a_faulty_file_gets_one_line(here, text, saying):
    if text is not None:
        (here / "mine.py").write_text(text)
    with pytest.raises(BadInput, match=saying):
        Player.checked("mine.py")
