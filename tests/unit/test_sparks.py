"""Finding the specks round an enemy, and the data that the sparks network learns from."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from builders import shard_of_a_white_enemy
from combobot.agent.vision.model import Model
from combobot.agent.vision.model_files import model_path
from combobot.agent.vision.sparks import PATCH_PX, SPECKS, find_specks, with_protection
from combobot.support.errors import BadInput
from combobot.world.detections import Detection
from combobot.world.geometry import FOCAL_X_PX, FOCAL_Y_PX
from combobot.world.observation import BAND_TOP, Rendering
from combobot_training.common.run import Run
from combobot_training.vision.sparks.train import SparksSettings, train_sparks

ENEMY = Detection("enemy", 154, 76, 12, 28, 1.0, 280.0)


def pictures(*sparks):
    """A grey frame and its band, with a white pixel at each of these places on the screen."""
    screen = np.full((360, 640, 3), 60, np.uint8)
    for x, y in sparks:
        screen[y, x] = 255
    return screen[1::2, ::2].copy(), screen[2 * BAND_TOP : -2 * BAND_TOP]


@pytest.mark.parametrize("top", [76, 10])
def test_a_spark_is_found_with_its_place_in_the_band_and_above_it(top):
    patches, places = find_specks(*pictures((340, 2 * top + 9)), replace(ENEMY, y=top))
    (index,) = np.flatnonzero(patches[:, PATCH_PX // 2, PATCH_PX // 2, 0] == 255)
    expected = 10.25 * 280 / FOCAL_X_PX, -9.25 * 280 / FOCAL_Y_PX, 280, int(top == 76)
    assert places[index] == pytest.approx(expected, abs=0.7)


@given(x=st.floats(-20, 340), y=st.floats(-20, 200), depth_units=st.floats(0.01, 1e5))
def test_any_box_has_all_its_specks(x, y, depth_units):
    patches, places = find_specks(*pictures(), replace(ENEMY, x=x, y=y, depth_units=depth_units))
    assert patches.shape == (SPECKS, PATCH_PX, PATCH_PX, 3) and np.isfinite(places).all()


def test_only_the_enemy_among_the_sparks_seems_protected():
    found = [replace(ENEMY, x=40), replace(ENEMY, kind="health"), ENEMY]
    seen = pictures((308, 156), (333, 160), (311, 203), (330, 199), (321, 151))
    model = Model(model_path(None, "sparks"), "sparks", "cpu")
    bare, pickup, sparkling = (box.protected for box in with_protection(model, found, *seen))
    assert pickup == 0 and bare < 0.3 and sparkling > 0.7


def test_the_wide_sparks_of_an_enemy_at_arms_length_count_too():
    corners = (268, 159), (377, 201), (301, 131), (349, 243), (330, 171), (252, 215)
    seen = pictures(*((x + i, y + j) for x, y in corners for i in range(3) for j in range(4)))
    near = Detection("enemy", 120, 10, 80, 160, 1.0, 50.0)
    model = Model(model_path(None, "sparks"), "sparks", "cpu")
    assert with_protection(model, [near], *seen)[0].protected > 0.7


def test_games_without_particles_cannot_teach_it(tmp_path):
    shard_of_a_white_enemy(tmp_path / "game", Rendering(sharp=True))
    with pytest.raises(BadInput, match="no enemy shows in a game with particles"):
        train_sparks(tmp_path, SparksSettings(1), Run.prepare(tmp_path / "run", "cpu", None, None))
