"""The agent in a plain ViZDoom loop: the user's frame skip, screen and seed."""

import warnings
from contextlib import closing

import numpy as np
import pytest
import vizdoom

from combobot import Agent, CombobotError
from combobot.engine import player
from combobot.engine.screen import Screen


def new_game(size="320X180", pixels="RGB24"):
    game = vizdoom.DoomGame()
    game.set_doom_scenario_path(f"{vizdoom.scenarios_path}/cig.wad")
    game.set_doom_map("map02")
    game.set_window_visible(False)
    game.set_seed(2)
    game.set_screen_resolution(getattr(vizdoom.ScreenResolution, f"RES_{size}"))
    game.set_screen_format(getattr(vizdoom.ScreenFormat, pixels))
    game.add_game_args("-host 1 -deathmatch +sv_forcerespawn 1 +sv_spawnfarthest 1")
    return game


def test_every_screen_becomes_the_picture_that_the_engine_would_have_drawn_for_us():
    def middle(*screen):
        with closing(new_game(*screen)) as game:
            game.set_render_weapon(False)
            game.init()
            game.advance_action(40)  # The flash of the spawn has faded by then.
            frame = Screen(*player.screen_of(game)).frame(game.get_state().screen_buffer)
        assert frame.shape == (180, 320, 3)
        return frame[:, 40:280].reshape(30, 6, 40, 6, 3).mean((1, 3))

    ours = middle()
    for theirs in (middle("400X300", "CRCGCB"), middle("640X360", "BGR24")):
        error = abs(theirs - ours).mean()
        wrong = (theirs[..., ::-1], np.roll(theirs, 1, 0), np.roll(theirs, 1, 1))
        assert all(error < abs(one - ours).mean() / 2 for one in wrong)


def test_a_seed_repeats_a_game_with_the_users_screen_and_frame_skip():
    def actions(seed, steps):
        agent, played = Agent.load(seed=seed, skill="hard"), []
        with closing(new_game("400X300", "CRCGCB")) as game, warnings.catch_warnings():
            warnings.simplefilter("error")
            agent.configure(game, keep_screen=True)
            game.init()
            for _ in range(7):
                game.send_game_command("addbot")
            for _ in range(steps):
                played.append(agent.step(game, tics=4))
                game.make_action(played[-1], 4)
            assert game.get_state().screen_buffer.shape == (3, 300, 400)
            return played, game.get_game_variable(vizdoom.GameVariable.DAMAGECOUNT)

    (first, damage), (again, _), (other, more) = actions(1, 200), actions(1, 60), actions(2, 200)
    assert first[:60] == again != other[:60]
    assert damage + more >= 100  # One game may pass in an empty part of the map.


def test_skipping_frames_without_saying_so_warns_once():
    agent = Agent.load()
    with closing(new_game()) as game:
        with pytest.raises(CombobotError, match=r"call agent\.configure"):
            agent.step(game)
        agent.configure(game)
        game.init()
        with pytest.raises(CombobotError, match="tics must be a whole number"):
            agent.step(game, tics=0)
        with pytest.warns(RuntimeWarning, match="by 4 tics and the agent was told 1") as caught:
            for _ in range(8):
                game.make_action(agent.step(game), 4)
    assert [one.filename for one in caught] == [__file__]


@pytest.mark.parametrize(
    ("screen", "saying"), [(("320X200",), "320x200 is neither"), (("320X240", "GRAY8"), "GRAY8")]
)
def test_a_screen_that_cannot_be_read_is_refused_by_name(screen, saying):
    with pytest.raises(CombobotError, match=saying):
        Screen(*player.screen_of(new_game(*screen)))
