"""People who join someone's game with `bot play --host`."""

import shutil

import numpy as np
import pytest
import vizdoom

from combobot.engine.window import SIZES, Window
from combobot.support.errors import BadInput
from desktop import virtual_desktop
from harness import free_port, wait_until


def shows_the_score(desktop):
    """The scoreboard's heading is a line of bright red text in the upper half of the window."""
    red, green, blue = np.moveaxis(desktop.picture()[200:300, 500:780].astype(int), 2, 0)
    return ((red > 150) & (green < 20) & (blue < 20)).sum() > 200


@pytest.mark.skipif(not shutil.which("Xvfb"), reason="needs Xvfb")
def test_two_people_share_a_game_and_see_the_score_on_tab(box):
    port = free_port()
    host = box.host(port, "--players", 2, bots=0)
    flags = "play", "--host", f"127.0.0.1:{port}", "--size", "640x360", "--json"
    with virtual_desktop() as adas, virtual_desktop() as bobs:
        ada = box.bot(*flags, "--name", "Ada", "--mouse-speed", 2, env=adas.env)
        bob = box.bot(*flags, "--name", "Bob", "--no-sound", env=bobs.env)
        for desktop in (adas, bobs):
            desktop.focus()
            assert desktop.windows()[0].get_geometry().width == 640
            wait_until(lambda d=desktop: not shows_the_score(d), "the game's first picture")
            # A key that is pressed before the window has the focus is lost.
            wait_until(lambda d=desktop: d.key("Tab", down=True) or shows_the_score(d), "the score")
            desktop.key("Tab", down=False)
            wait_until(lambda d=desktop: not shows_the_score(d), "the score to go")
        adas.close_window()
        result = ada.result()
        assert {one["name"] for one in result["players"]} == {"Ada", "Bob"}
        assert not result["finished"] and bob.process.poll() is None
        host.process.terminate()
        assert "left before the match was over" in bob.wait(4).err


def test_flags_of_a_match_of_our_own_do_not_go_with_host(box):
    box.refuses("play", "--host", "127.0.0.1:1", "--copies", 1, saying="--copies does not go with")


def test_a_window_has_one_of_the_engines_sizes():
    assert all(hasattr(vizdoom.ScreenResolution, f"RES_{size.upper()}") for size in SIZES)
    assert Window.checked(" 800 X 600", 1, True).size == "800x600"
    with pytest.raises(BadInput, match="choose 640x360"):
        Window.checked("801x600", 1, True)
    with pytest.raises(BadInput, match="--mouse-speed"):
        Window.checked("800x600", float("nan"), True)
