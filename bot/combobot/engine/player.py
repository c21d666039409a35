"""A player's side of a `DoomGame`: what it may see, and its buttons."""

import sys
from ctypes.util import find_library
from itertools import compress

import numpy as np
import vizdoom
from vizdoom import Button, GameVariable

from combobot.engine.screen import Screen
from combobot.support.errors import BadInput
from combobot.world.controls import HELD_FORWARD, HELD_RIGHT, Controls, held_legs, wrap_deg
from combobot.world.observation import PLAIN, SLOTS, Observation, Rendering, Status

Game = vizdoom.DoomGame

# What the engine can draw beside the world.
EXTRAS = (
    *("hud", "crosshair", "weapon", "decals", "particles", "effects_sprites", "messages"),
    *("corpses", "screen_flashes"),
)
_BUTTONS = (
    Button.MOVE_FORWARD_BACKWARD_DELTA,
    Button.MOVE_LEFT_RIGHT_DELTA,
    Button.TURN_LEFT_RIGHT_DELTA,
    Button.LOOK_UP_DOWN_DELTA,
    Button.ATTACK,
    Button.USE,
    *(getattr(Button, f"SELECT_WEAPON{slot}") for slot in SLOTS),
    Button.JUMP,
    Button.SPEED,
    Button.MOVE_FORWARD,
    Button.MOVE_BACKWARD,
    Button.MOVE_RIGHT,
    Button.MOVE_LEFT,
)
_WEAPONS = tuple(getattr(GameVariable, f"WEAPON{slot}") for slot in SLOTS)
_STOCKS = tuple(getattr(GameVariable, f"AMMO{slot}") for slot in SLOTS)
_RUNNING = 50.0  # The engine caps forward and sideways movement at this value.
_KILL_REWARD = 1e9  # Beside this, a map's own rewards are lost in rounding.
_HALF_STEP_DEG = 360 / 2**17  # The engine rounds each turn down. Adding this rounds it properly.


def configure(game: Game, rendering: Rendering = PLAIN, hears: bool = False) -> None:
    """Set the picture that the networks were trained on, and the buttons of `action`.

    It sets nothing that changes how a player is simulated, such as `neverswitchonpickup`. A busy
    host can take one guest's settings for another's, and the game would then fall out of sync.
    """
    screen = Screen.of(rendering)
    game.set_screen_resolution(
        getattr(vizdoom.ScreenResolution, f"RES_{screen.width}X{screen.height}")
    )
    game.set_screen_format(vizdoom.ScreenFormat.RGB24)
    if screen.squeezed:
        game.add_game_args("+vid_aspect 1")  # This forces the view of a 16:9 screen.
    for extra in EXTRAS:
        getattr(game, f"set_render_{extra}")(extra in rendering.extras)
    configure_buttons_and_sound(game, hears)


def configure_buttons_and_sound(game: Game, hears: bool) -> None:
    game.set_available_buttons(list(_BUTTONS))
    # With `cl_run`, SPEED would mean walking. By default the camera trails the body for 20 tics
    # after a knock-back, while shots leave from the body.
    game.add_game_args("+cl_run 0 +cl_predict_lerpscale 0")
    if hears:
        if sys.platform == "linux" and not find_library("openal"):  # The engine would not tell.
            raise BadInput("a profile that hears needs OpenAL: install libopenal1")
        game.set_audio_buffer_enabled(True)
        game.set_audio_sampling_rate(vizdoom.SamplingRate.SR_11025)
        game.set_audio_buffer_size(1)
        game.add_game_args("+snd_efx 0")  # reverberation can abort the engine


def count_kills(game: Game) -> None:
    """KILLCOUNT leaves out players, but the reward for a kill does not. The game must be ours."""
    game.set_kill_reward(_KILL_REWARD)


def has_our_buttons(game: Game) -> bool:
    return tuple(game.get_available_buttons()) == _BUTTONS


def screen_of(game: Game) -> tuple[int, int, str]:
    """The width, the height and the name of the pixel format."""
    return game.get_screen_width(), game.get_screen_height(), game.get_screen_format().name


def action(controls: Controls, tics: int = 1) -> list[float]:
    """The buttons for `make_action(action, tics)`, with the turn spread over those tics.

    A delta lasts one tic, and a key stays down. So keys give what they can of the movement, which
    then goes on through a missed tic, and the deltas give the rest.
    """
    held = held_legs(complex(controls.forward, controls.right))
    ahead, back, right, left = held.real > 0, held.real < 0, held.imag > 0, held.imag < 0
    return [
        _RUNNING * controls.forward - _RUNNING * HELD_FORWARD * (ahead - back),
        _RUNNING * controls.right - _RUNNING * HELD_RIGHT * (right - left),
        wrap_deg(controls.turn_deg) / tics + _HALF_STEP_DEG * bool(controls.turn_deg),
        controls.look_deg / tics,
        float(controls.attack),
        float(controls.use),
        *(float(slot == controls.weapon_slot) for slot in SLOTS),
        float(controls.jump),
        *map(float, (held != 0, ahead, back, right, left)),
    ]


def observe(game: Game) -> Observation | None:
    """The newest frame and status, or None once the match is over."""
    state = game.get_state()
    return None if state is None else observation_of(game, state)


def observation_of(
    game: Game, state: vizdoom.GameState, screen: Screen | None = None
) -> Observation:
    """Pass `screen` if it may be squeezed, because the engine does not report that."""
    left = right = 0.0
    if state.audio_buffer is not None:
        left, right = (np.std(state.audio_buffer, axis=0) / 2**15).tolist()
    screen, buffer = screen or Screen(*screen_of(game)), np.asarray(state.screen_buffer)
    frame, band = screen.frame(buffer), screen.band(buffer)
    return Observation(state.tic, frame, status(game), (left, right), band)


def status(game: Game) -> Status:
    def read(variable: GameVariable) -> int:
        return int(game.get_game_variable(variable))

    server = game.get_server_state()
    others = list(server.players_in_game)
    others[read(GameVariable.PLAYER_NUMBER)] = False
    # Around a death, health can read -999900, and weapon and ammunition -1.
    return Status(
        health=max(0, read(GameVariable.HEALTH)),
        weapon_slot=max(0, read(GameVariable.SELECTED_WEAPON)),
        ammo=max(0, read(GameVariable.SELECTED_WEAPON_AMMO)),
        dead=bool(read(GameVariable.DEAD)),
        frags=read(GameVariable.FRAGCOUNT),
        deaths=read(GameVariable.DEATHCOUNT),
        hits=read(GameVariable.HITCOUNT),
        armor=read(GameVariable.ARMOR),
        attack_ready=bool(read(GameVariable.ATTACK_READY)),
        weapons=tuple(map(read, _WEAPONS)),
        stocks=tuple(map(read, _STOCKS)),
        damage=read(GameVariable.DAMAGECOUNT),
        damage_taken=read(GameVariable.DAMAGE_TAKEN),
        hits_taken=read(GameVariable.HITS_TAKEN),
        airborne=not read(GameVariable.ON_GROUND),
        rival_frags=sum(compress(server.players_frags, others)),
        kills=round(game.get_total_reward() / _KILL_REWARD),
    )
