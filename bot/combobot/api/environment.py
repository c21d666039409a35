"""The environments in which a researcher's agent fights our bot."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import gymnasium

from combobot.api import spaces
from combobot.api.arguments import checked_seed
from combobot.api.game import RENDER_MODES, Game
from combobot.api.spaces import View
from combobot.support.errors import BadInput
from combobot.support.extras import require_extra
from combobot.world.observation import TICS_PER_SECOND, Frame

if TYPE_CHECKING:
    from combobot.api.parallel import ParallelDeathmatch


class DeathmatchEnv(gymnasium.Env[Any, Any]):
    """The game waits for each step. The reward is the change in the agent's frags.

    `opponent` is a function from an observation to an action, which plays one more player. `copies`
    of the bot play too: by default one, or none if there is an `opponent`. The other keywords
    are those of `Game`, which docs/api.md explains.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": TICS_PER_SECOND}  # noqa: RUF012

    def __init__(
        self,
        *,
        copies: int | None = None,
        opponent: Callable[[Any], Any] | None = None,
        **settings: Any,
    ) -> None:
        if opponent is not None and not callable(opponent):
            raise BadInput("opponent must be a function that takes an observation to an action")
        self._opponent = opponent
        self._views: list[View] = []
        copies = int(opponent is None) if copies is None else copies
        self._game = Game(1 if opponent is None else 2, copies=copies, **settings)
        self.render_mode = self._game.render_mode
        self.metadata = {**self.metadata, "render_fps": self._game.steps_per_second}
        self.observation_space = spaces.observation_space(self._game.observation)
        self.action_space = spaces.action_space(self._game.actions)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=checked_seed(seed))
        self._views = self._game.reset(self.np_random, reseeded=seed is not None)
        return self._views[0].observation(), self._views[0].info()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self._game.require_running()
        actions = [action]
        if self._opponent is not None:
            actions.append(self._opponent(self._views[1].observation()))
        self._views, rewards = self._game.step(actions)
        view = self._views[0]
        return view.observation(), rewards[0], False, view.over, view.info()

    def render(self) -> Frame | None:
        return self._game.render()

    def close(self) -> None:
        self._game.close()


def parallel_env(players: int = 2, **settings: Any) -> "ParallelDeathmatch":
    """Make a PettingZoo parallel environment for this many agents.

    It takes the settings of `DeathmatchEnv` except `opponent`, and `copies` is 0 by default.
    """
    require_extra("multiagent")
    from combobot.api.parallel import ParallelDeathmatch

    return ParallelDeathmatch(Game(players, **settings))
