"""A joined player's game. It has no way to send commands, or to see more than a fair player."""

from collections.abc import Iterator
from contextlib import contextmanager

import vizdoom

from combobot.engine import launch, player
from combobot.engine.names import Address
from combobot.engine.setup import GameFiles
from combobot.world.controls import Controls
from combobot.world.observation import Observation, Status


class GuestGame:
    def __init__(self, game: vizdoom.DoomGame) -> None:
        self._game = game

    def observe(self) -> Observation | None:
        return player.observe(self._game)

    def status(self) -> Status:
        """Still readable once the match is over."""
        return player.status(self._game)

    def act(self, controls: Controls) -> None:
        """Returns with the next tic, or the newest if some were missed."""
        self._game.make_action(player.action(controls))

    def host_is_here(self) -> bool:
        """When the host closes, the engine plays on alone and says nothing."""
        return bool(self._game.get_server_state().players_in_game[0])


@contextmanager
def guest_game(
    files: GameFiles,
    address: Address,
    name: str,
    synchronous: bool,
    timeout_s: float,
    hears: bool = False,
) -> Iterator[GuestGame]:
    game = launch.new_game(files)
    player.configure(game, hears)
    game.set_mode(vizdoom.Mode.PLAYER if synchronous else vizdoom.Mode.ASYNC_PLAYER)
    game.add_game_args(f"-join {address.resolved()} +name {name} {launch.patience(timeout_s)}")
    with launch.running(game):
        yield GuestGame(game)
