"""Any ViZDoom scenario, played in lockstep with primitive actions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import vizdoom

from combobot.engine import labels, launch, player
from combobot.engine.files.scenario_file import Scenario
from combobot.engine.setup import Rules
from combobot.support.errors import BadInput
from combobot.world.detections import Situation
from combobot.world.observation import TICS_PER_SECOND, Observation


class ScenarioGame:
    """Iterate over an `episode` for observations, and answer each with `act`."""

    def __init__(
        self, game: vizdoom.DoomGame, actions: list[list[float]], bots: int, minutes: float
    ) -> None:
        self._game = game
        self._actions = actions
        self._bots = bots
        self._limit_tics = minutes * 60 * TICS_PER_SECOND

    def episode(self, seed: int) -> Iterator[Observation]:
        self._game.set_seed(seed % 2**31)
        self._game.new_episode()
        if self._bots:
            self._game.send_game_command("removebots")
        launch.add_bots(self._game, self._bots)
        while (state := self._game.get_state()) is not None and state.tic <= self._limit_tics:
            self._state = state
            # A scenario's network reads the whole screen, whatever its shape.
            yield Observation(state.tic, np.asarray(state.screen_buffer), player.status(self._game))

    def act(self, action: int, tics: int) -> float:
        """Play an action, and return the scenario's own reward."""
        return self._game.make_action(self._actions[action], tics)

    def situation(self) -> Situation:
        """The game must have been started `with_labels`."""
        return labels.situation(self._game, self._state)

    @property
    def timed_out(self) -> bool:
        unfinished = not self._game.is_episode_finished()
        return unfinished or bool(self._bots) or self._game.is_episode_timeout_reached()

    @property
    def kills(self) -> int:
        counter = "FRAGCOUNT" if self._bots else "KILLCOUNT"
        return int(self._game.get_game_variable(getattr(vizdoom.GameVariable, counter)))

    @property
    def total_reward(self) -> float:
        return self._game.get_total_reward()


def default_actions(scenario: Scenario) -> tuple[str, ...]:
    """Return one action for each of the scenario's on-or-off buttons."""
    buttons = _configured(scenario).get_available_buttons()
    return tuple(button.name for button in buttons if vizdoom.is_binary_button(button))


@contextmanager
def scenario_game(
    scenario: Scenario,
    actions: Sequence[str],
    with_labels: bool,
    bots: int = 0,
    minutes: float = 10.0,
) -> Iterator[ScenarioGame]:
    """An action is buttons joined by "+". An episode lasts `minutes` at most."""
    game = _configured(scenario)
    buttons = [button.name for button in game.get_available_buttons()]
    pressed = [action.upper().split("+") for action in actions]
    if unknown := {name for names in pressed for name in names} - set(buttons):
        raise BadInput(
            f"{scenario.name} has no button {min(unknown)!r}: it has {', '.join(buttons)}"
        )
    game.set_labels_buffer_enabled(with_labels)
    if bots:
        game.add_game_args(f"-host 1 {Rules(minutes, respawn_delay_s=0).engine_args()}")
    with launch.running(game):
        yield ScenarioGame(
            game, [[float(b in names) for b in buttons] for names in pressed], bots, minutes
        )


def _configured(scenario: Scenario) -> vizdoom.DoomGame:
    game = launch.new_game(scenario.files)
    if not game.set_config(scenario.settings):
        raise BadInput(f"the engine cannot read a line of the scenario {scenario.name}")
    game.set_window_visible(False)
    game.set_mode(vizdoom.Mode.PLAYER)
    game.set_screen_format(vizdoom.ScreenFormat.RGB24)
    return game
