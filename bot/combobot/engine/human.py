"""A person's game, in the engine's own window. It runs in an `EngineProcess`'s child."""

from contextlib import suppress
from pathlib import Path

import vizdoom
from vizdoom import Button

from combobot.engine import launch
from combobot.engine.names import Address, Identity
from combobot.engine.setup import GameFiles
from combobot.world.observation import SLOTS

# A spectator's keys work only for the buttons that are listed.
_BUTTONS = (
    *(Button.MOVE_FORWARD, Button.MOVE_BACKWARD, Button.MOVE_LEFT, Button.MOVE_RIGHT),
    *(Button.TURN_LEFT, Button.TURN_RIGHT, Button.TURN_LEFT_RIGHT_DELTA, Button.LOOK_UP_DOWN_DELTA),
    *(Button.ATTACK, Button.USE, Button.SPEED),
    *(Button.SELECT_NEXT_WEAPON, Button.SELECT_PREV_WEAPON),
    *(getattr(Button, f"SELECT_WEAPON{slot}") for slot in SLOTS),
)
_KEYS = {
    **{"w": "+forward", "s": "+back", "a": "+moveleft", "d": "+moveright"},
    **{"e": "+use", "space": "+use", "mouse1": "+attack", "tab": "+showscores"},
}
_CONFIG = Path("keys.cfg")


def play(files: GameFiles, address: Address, identity: Identity, timeout_s: float) -> str:
    """Return when the match is over or the window is closed."""
    game = launch.new_game(files)
    game.set_window_visible(True)
    game.set_screen_resolution(vizdoom.ScreenResolution.RES_1280X720)
    game.set_mode(vizdoom.Mode.ASYNC_SPECTATOR)
    game.set_available_buttons(list(_BUTTONS))
    game.set_render_hud(True)
    game.set_render_crosshair(True)
    game.set_render_messages(True)
    _CONFIG.write_text("".join(f"bind {key} {action}\n" for key, action in _KEYS.items()))
    game.add_game_args(
        f"-join {address} {launch.identity_args(identity)} {launch.patience(timeout_s)} "
        f"+freelook 1 +cl_run 1 +exec {_CONFIG}"
    )
    with launch.running(game), suppress(vizdoom.ViZDoomUnexpectedExitException):
        while not game.is_episode_finished():
            game.advance_action()
    return "left"
