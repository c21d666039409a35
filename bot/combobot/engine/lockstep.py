"""A one-process deathmatch against built-in bots, which waits for its player and can tell all."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import vizdoom
from vizdoom import GameVariable

from combobot.engine import launch, player
from combobot.engine.names import DEFAULT_NAME
from combobot.engine.scoreboard import Scoreboard
from combobot.engine.setup import Setup
from combobot.world.controls import Controls
from combobot.world.observation import Observation, Status
from combobot.world.scene import DEPTH_COLUMNS, DEPTH_ROWS, ENEMY, DepthGrid, Detection, Truth

UNITS_PER_DEPTH_STEP = 7.45

_STOCK = (
    GameVariable.ARMOR,
    *(
        getattr(GameVariable, f"{kind}{slot}")
        for kind in ("WEAPON", "AMMO")
        for slot in range(1, 8)
    ),
)


class LockstepGame:
    """Iterate for observations, and answer each with `act`."""

    def __init__(self, game: vizdoom.DoomGame) -> None:
        self.game = game

    def __iter__(self) -> Iterator[Observation]:
        while (observation := player.observe(self.game)) is not None:
            yield observation

    def act(self, controls: Controls) -> None:
        self.game.make_action(player.action(controls))

    def status(self) -> Status:
        return player.status(self.game)

    def final_scores(self) -> Scoreboard:
        board = launch.read_scores(self.game, Scoreboard(0, ()), first_slot=0)
        return board.closed(launch.console_lines())

    def truth(self) -> Truth:
        """The current frame's labels. The game must have been started `with_truth`."""
        state = self.game.get_state()
        assert state is not None and state.labels is not None
        seen = [label for label in state.labels if label.object_category != "Self"]
        read = self.game.get_game_variable
        return Truth(
            boxes=tuple(
                Detection(_kind(label), label.x, label.y, label.width, label.height, 1.0)
                for label in seen
            ),
            depth=_depth_grid(np.asarray(state.depth_buffer)),
            enemy_ids=frozenset(label.object_id for label in seen if _kind(label) == ENEMY),
            position=(read(GameVariable.POSITION_X), read(GameVariable.POSITION_Y)),
            stock=int(sum(read(variable) for variable in _STOCK)),
        )


@contextmanager
def lockstep_game(setup: Setup, with_truth: bool) -> Iterator[LockstepGame]:
    game = launch.new_hosted_game(setup, slots=1)
    player.configure(game)
    game.add_game_args(f"+name {DEFAULT_NAME}")
    game.set_labels_buffer_enabled(with_truth)
    game.set_depth_buffer_enabled(with_truth)
    with launch.running(game):
        launch.add_bots(game, setup)
        yield LockstepGame(game)


def _kind(label: vizdoom.Label) -> str:
    return ENEMY if label.object_category == "Player" else label.object_name


def _depth_grid(buffer: np.ndarray) -> DepthGrid:
    height, width = buffer.shape
    bands = buffer.reshape(DEPTH_ROWS, height // DEPTH_ROWS, width).mean(axis=1, dtype=np.float32)
    edges = np.linspace(0, width, DEPTH_COLUMNS + 1).round().astype(int)
    means = np.add.reduceat(bands, edges[:-1], axis=1) / np.diff(edges)
    return np.asarray(means * UNITS_PER_DEPTH_STEP, dtype=np.float32)
