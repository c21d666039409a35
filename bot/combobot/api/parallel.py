"""The PettingZoo environment. Only this module needs the `multiagent` extra."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

from gymnasium import Space
from gymnasium.utils.seeding import np_random
from pettingzoo import ParallelEnv

from combobot.api import spaces
from combobot.api.arguments import checked_seed
from combobot.api.game import RENDER_MODES, Game
from combobot.support.errors import BadInput
from combobot.world.observation import TICS_PER_SECOND, Frame

ByAgent = dict[str, Any]


class ParallelDeathmatch(ParallelEnv[str, Any, Any]):
    """All agents act at each step, the dead ones too, and all are truncated together."""

    metadata = {  # noqa: RUF012
        "name": "combobot_deathmatch_v0",
        "render_modes": RENDER_MODES,
        "render_fps": TICS_PER_SECOND,
    }

    def __init__(self, game: Game) -> None:
        self._game = game
        self._rng, _ = np_random()
        self.render_mode = game.render_mode
        self.metadata = {**self.metadata, "render_fps": game.steps_per_second}
        self.possible_agents = [f"player_{slot}" for slot in range(game.plan.outsiders)]
        self.agents = []
        self.observation_spaces = {
            agent: spaces.observation_space(game.observation) for agent in self.possible_agents
        }
        self.action_spaces = {
            agent: spaces.action_space(game.actions) for agent in self.possible_agents
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        if seed is not None:
            self._rng, _ = np_random(checked_seed(seed))
        views = self._game.reset(self._rng, reseeded=seed is not None)
        self.agents = list(self.possible_agents)
        observations = self._by_agent(view.observation() for view in views)
        return observations, self._by_agent(view.info() for view in views)

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        self._game.require_running()
        if not isinstance(actions, Mapping) or set(actions) != set(self.agents):
            raise BadInput(f"step takes a dictionary with one action for each of {self.agents}")
        views, rewards = self._game.step([actions[agent] for agent in self.agents])
        if over := views[0].over:
            self.agents = []
        return (
            self._by_agent(view.observation() for view in views),
            self._by_agent(rewards),
            dict.fromkeys(self.possible_agents, False),
            dict.fromkeys(self.possible_agents, over),
            self._by_agent(view.info() for view in views),
        )

    def render(self) -> Frame | None:
        return self._game.render()

    def close(self) -> None:
        self._game.close()

    def _by_agent(self, values: Iterable[Any]) -> ByAgent:
        return dict(zip(self.possible_agents, values, strict=True))
