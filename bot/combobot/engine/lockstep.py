"""A deathmatch that waits for its players, and can give them the engine's labels."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext

import vizdoom

from combobot.engine import launch, player
from combobot.engine.labels import Labeller, situation
from combobot.engine.names import DEFAULT_NAME, LOOPBACK, stranger_error
from combobot.engine.scoreboard import Scoreboard
from combobot.engine.screen import Screen
from combobot.engine.setup import Setup
from combobot.engine.steward import Steward
from combobot.engine.turns import GuestsTurn, HostsTurn, Lobby
from combobot.support.errors import EngineLost
from combobot.world.controls import Controls
from combobot.world.detections import Situation, Truth
from combobot.world.geometry import vector
from combobot.world.observation import PLAIN, Observation, Rendering, Status

# A guest that was turned away waits this long, so that the host can first say who has its seat.
NAMING_S = 10.0


class LockstepGame:
    """Iterate for observations, and answer each with `act`."""

    def __init__(
        self,
        game: vizdoom.DoomGame,
        rendering: Rendering,
        labeller: Labeller | None,
        turn: HostsTurn | GuestsTurn | None = None,
        steward: Steward | None = None,
    ) -> None:
        """Only the host has a `steward`."""
        self._steward = steward
        self.game, self._screen = game, Screen.of(rendering)
        self._turn = turn
        self._labeller = labeller
        # The last labels are kept with their tic, and with whether they include a depth pass.
        self._truth: tuple[int, bool, Truth] | None = None

    def __iter__(self) -> Iterator[Observation]:
        while (state := self.game.get_state()) is not None:
            self._state = state
            yield player.observation_of(self.game, state, self._screen)

    def act(self, controls: Controls, tics: int = 1) -> None:
        """Hold the controls for this long, with the turn spread over it. Only the end is drawn."""
        if self._turn is not None:
            self._turn.wait(self._state.tic)
        action = player.action(controls, tics)
        while tics and self._steward is not None and self._steward.bots_arriving:
            self._steward.follow()
            self.game.make_action(action)
            tics = 0 if self.game.is_episode_finished() else tics - 1
        if tics:
            self.game.make_action(action, tics)

    def status(self) -> Status:
        return player.status(self.game)

    def slot(self) -> int:
        """Our place in the engine's list of players. Guests get theirs in the order they join."""
        return int(self.game.get_game_variable(vizdoom.GameVariable.PLAYER_NUMBER))

    def restart(self) -> None:
        """Start the map again without a new engine. The game must have no guests."""
        assert self._turn is None and self._steward is not None
        self._steward.restart_alone()
        self._truth = None

    def velocity(self) -> complex:
        """Our velocity relative to the view, as a vector of `world.geometry`."""
        read, variable = self.game.get_game_variable, vizdoom.GameVariable
        on_map = complex(read(variable.VELOCITY_X), -read(variable.VELOCITY_Y))
        return on_map * vector(read(variable.ANGLE))

    def final_scores(self) -> Scoreboard:
        """Only the host can give them."""
        assert self._steward is not None
        self._steward.follow()
        return self._steward.final_scores()

    def situation(self) -> Situation:
        """What rewards are worked out from. It names no enemies unless the game has labels."""
        return situation(self.game, self._state)

    def truth(self, depth_pass: bool = True) -> Truth:
        """The current frame's labels. The game must have been started `with_truth`."""
        assert self._labeller is not None
        if self._truth is None or self._truth[:2] < (self._state.tic, depth_pass):
            self._truth = self._state.tic, depth_pass, self._labeller.truth(self._state, depth_pass)
        return self._truth[2]


@contextmanager
def lockstep_game(
    setup: Setup,
    with_truth: bool,
    rendering: Rendering = PLAIN,
    lobby: Lobby | None = None,
    hears: bool = False,
) -> Iterator[LockstepGame]:
    """Host a game."""
    guests = lobby.guests if lobby else 0
    game = launch.new_hosted_game(setup, 1 + guests)
    player.configure(game, rendering, hears)
    game.add_game_args(f"+name {DEFAULT_NAME}")
    if lobby:
        launch.enter_network(game, lobby.network)
        game.add_game_args(f"-port {lobby.port} {launch.patience(lobby.timeout_s)}")
    labeller = Labeller(game, setup, rendering) if with_truth else None
    steward = Steward(game, setup, guests, spectating=False)
    turns = closing(HostsTurn(lobby.turn_port, guests)) if lobby else nullcontext()
    with turns as turn, launch.running(game):
        if lobby:
            _refuse_strangers(game, lobby)
        yield LockstepGame(game, rendering, labeller, turn, steward)


@contextmanager
def lockstep_guest(
    setup: Setup,
    lobby: Lobby,
    name: str,
    with_truth: bool,
    rendering: Rendering = PLAIN,
    hears: bool = False,
) -> Iterator[LockstepGame]:
    """Join a lockstep game on this machine."""
    game = launch.new_game(setup.files)
    player.configure(game, rendering, hears)
    launch.enter_network(game, lobby.network)
    name += lobby.badge
    game.add_game_args(
        f"-join {LOOPBACK}:{lobby.port} +name {name} {launch.patience(lobby.timeout_s)}"
    )
    labeller = Labeller(game, setup, rendering) if with_truth else None
    with closing(GuestsTurn(lobby.turn_port)) as turn:
        try:
            with launch.running(game):
                yield LockstepGame(game, rendering, labeller, turn)
        except EngineLost as error:
            if "game is full" in str(error):
                time.sleep(NAMING_S)
            raise


def _refuse_strangers(game: vizdoom.DoomGame, lobby: Lobby) -> None:
    for name in game.get_server_state().players_names[1 : 1 + lobby.guests]:
        if not name.endswith(lobby.badge):
            raise stranger_error(name)
