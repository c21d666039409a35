"""A person's game, in the engine's own window. It runs in an `EngineProcess`'s child."""

from contextlib import suppress
from pathlib import Path

import vizdoom
from vizdoom import Button

from combobot.engine import launch, witness_script
from combobot.engine.hosting import HOST_NAME
from combobot.engine.names import Address, Identity
from combobot.engine.process import child
from combobot.engine.scoreboard import Scoreboard
from combobot.engine.setup import GameFiles
from combobot.engine.window import Window
from combobot.engine.witness import Witness
from combobot.support.errors import EngineLost
from combobot.world.observation import SLOTS, TICS_PER_SECOND

# A spectator's keys work only for the buttons that are listed.
_BUTTONS = (
    *(Button.MOVE_FORWARD, Button.MOVE_BACKWARD, Button.MOVE_LEFT, Button.MOVE_RIGHT),
    *(Button.TURN_LEFT, Button.TURN_RIGHT, Button.TURN_LEFT_RIGHT_DELTA, Button.LOOK_UP_DOWN_DELTA),
    *(Button.ATTACK, Button.USE, Button.JUMP, Button.SPEED),
    *(Button.SELECT_NEXT_WEAPON, Button.SELECT_PREV_WEAPON),
    *(getattr(Button, f"SELECT_WEAPON{slot}") for slot in SLOTS),
)
_KEYS = {
    **{"w": "+forward", "s": "+back", "a": "+moveleft", "d": "+moveright"},
    **{"e": "+use", "space": "+jump", "mouse1": "+attack"},
    # ViZDoom drops "+showscores" from a person's input, and compares only that spelling.
    "tab": "+ShowScores",
}
_CONFIG = Path("keys.cfg")
# At a match's end the host may leave a little before our own clock runs out.
ALONE_TICS = 2 * TICS_PER_SECOND


def play(
    window: Window, files: GameFiles, address: Address, identity: Identity, timeout_s: float
) -> str:
    """Report scoreboards, and return when the match is over or the window is closed."""
    game = launch.new_game(files)
    game.set_window_visible(True)
    game.set_screen_resolution(getattr(vizdoom.ScreenResolution, f"RES_{window.size.upper()}"))
    game.set_sound_enabled(window.sound)  # Without a sound device, the engine plays in silence.
    game.set_mode(vizdoom.Mode.ASYNC_SPECTATOR)
    game.set_available_buttons(list(_BUTTONS))
    game.set_render_hud(True)
    game.set_render_crosshair(True)
    game.set_render_messages(True)
    _CONFIG.write_text("".join(f"bind {key} {action}\n" for key, action in _KEYS.items()))
    launch.join(game, address, identity, timeout_s)
    game.add_game_args(f"+freelook 1 +cl_run 1 +mouse_sensitivity {window.mouse_speed:f}")
    game.add_game_args(f"+exec {_CONFIG} +snd_efx 0")  # Reverberation can abort the engine.
    game.add_game_args(witness_script.write_here())
    with launch.running(game), suppress(vizdoom.ViZDoomUnexpectedExitException):
        _report_scores(game, address)
    return "left"


def _report_scores(game: vizdoom.DoomGame, address: Address) -> None:
    board, host_tic, witness = Scoreboard(), 0, Witness(launch.CONSOLE_FILE)
    while not game.is_episode_finished():
        game.advance_action()
        state = game.get_server_state()
        # Our own hosts only watch, and other people's may play.
        board = launch.read_scores(game, board, int(state.players_names[0] == HOST_NAME))
        if state.players_in_game[0]:
            host_tic = board.tic
        elif board.tic - host_tic > ALONE_TICS:
            raise EngineLost(f"the host at {address} left before the match was over")
        child.report(board)
    child.report(witness.close(board))
