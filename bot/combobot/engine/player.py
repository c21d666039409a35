"""A player's side of a `DoomGame`: what it may see, and its buttons."""

import numpy as np
import vizdoom
from vizdoom import Button, GameVariable

from combobot.world.controls import Controls, wrap_deg
from combobot.world.errors import BadInput
from combobot.world.observation import FRAME_HEIGHT, FRAME_WIDTH, Observation, Status

Game = vizdoom.DoomGame

_BUTTONS = (
    Button.MOVE_FORWARD,
    Button.SPEED,
    Button.TURN_LEFT_RIGHT_DELTA,
    Button.LOOK_UP_DOWN_DELTA,
    Button.ATTACK,
    Button.USE,
)


def configure(game: Game) -> None:
    """Set the picture that the networks were trained on, and the buttons of `action`."""
    game.set_screen_resolution(
        getattr(vizdoom.ScreenResolution, f"RES_{FRAME_WIDTH}X{FRAME_HEIGHT}")
    )
    game.set_screen_format(vizdoom.ScreenFormat.RGB24)
    game.set_render_hud(False)
    game.set_render_crosshair(False)
    game.set_render_weapon(False)
    game.set_render_decals(False)
    game.set_render_particles(False)
    game.set_render_effects_sprites(False)
    game.set_render_messages(False)
    game.set_render_corpses(False)
    game.set_render_screen_flashes(False)
    game.set_available_buttons(list(_BUTTONS))


def check_configured(game: Game) -> None:
    picture = (game.get_screen_width(), game.get_screen_height(), game.get_screen_format())
    expected = (FRAME_WIDTH, FRAME_HEIGHT, vizdoom.ScreenFormat.RGB24)
    if picture != expected or tuple(game.get_available_buttons()) != _BUTTONS:
        raise BadInput("call agent.configure(game) after your own settings and before game.init()")


def action(controls: Controls) -> list[float]:
    return [
        float(controls.run),
        float(controls.run),
        wrap_deg(controls.turn_deg),
        controls.look_deg,
        float(controls.attack),
        float(controls.use),
    ]


def observe(game: Game) -> Observation | None:
    """The newest frame and status, or None once the match is over."""
    state = game.get_state()
    if state is None:
        return None
    return Observation(state.tic, np.asarray(state.screen_buffer), status(game))


def status(game: Game) -> Status:
    def read(variable: GameVariable) -> int:
        return int(game.get_game_variable(variable))

    # Around a death, health can read -999900, and weapon and ammunition -1.
    return Status(
        health=max(0, read(GameVariable.HEALTH)),
        weapon_slot=max(0, read(GameVariable.SELECTED_WEAPON)),
        ammo=max(0, read(GameVariable.SELECTED_WEAPON_AMMO)),
        dead=bool(read(GameVariable.DEAD)),
        frags=read(GameVariable.FRAGCOUNT),
        deaths=read(GameVariable.DEATHCOUNT),
        hits=read(GameVariable.HITCOUNT),
    )
