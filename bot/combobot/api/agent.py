"""The bot inside someone else's ViZDoom loop."""

import random
import warnings
from pathlib import Path

from combobot.agent.agent import load_agent
from combobot.agent.difficulty import find_difficulty
from combobot.agent.spec import AgentSpec
from combobot.api.arguments import check_types, checked_count
from combobot.api.frame_skip import FrameSkipper
from combobot.engine import player
from combobot.engine.screen import Screen
from combobot.support.errors import BadInput
from combobot.world.controls import Controls
from combobot.world.observation import PLAIN, Observation

# A networked game misses a tic now and then, so a single long step is no cause for a warning.
LONG_STEPS_TO_WARN = 2


class Agent:
    """Call `configure(game)` before `game.init()`, then `game.make_action(agent.step(game))`."""

    def __init__(self, spec: AgentSpec, seed: int | None) -> None:
        self._agent = load_agent(spec, seed)
        self._difficulty, self._rng = find_difficulty(spec.skill), random.Random(seed)
        self._skipper: FrameSkipper | None = None
        self._keep_screen = False
        self._skip_check = _SkipCheck()

    @classmethod
    def load(
        cls,
        profile: Path | str | None = None,
        models: Path | str | None = None,
        device: str = "auto",
        *,
        skill: str = "full",
        seed: int | None = None,
    ) -> "Agent":
        """Load a profile's networks from the folder `models`, or those that are shipped.

        With a `seed`, the agent makes the same choices whenever it is shown the same game.
        """
        check_types(profile=profile, models=models, device=device, skill=skill, seed=seed)
        spec = AgentSpec.checked(profile, models, device, skill)
        return cls(spec, None if seed is None else int(seed))

    def configure(self, game: player.Game, keep_screen: bool = False) -> None:
        """Set the game's resolution, rendering and buttons, and sound if the profile hears.

        With `keep_screen`, the game keeps its resolution, screen format and rendering.
        """
        if keep_screen:
            Screen(*player.screen_of(game))  # This refuses a screen that we cannot read.
            player.configure_buttons_and_sound(game, self._agent.profile.hears)
        else:
            player.configure(game, self._agent.rendering, self._agent.profile.hears)
        self._keep_screen = keep_screen

    def step(self, game: player.Game, tics: int = 1) -> list[float]:
        """The action for `game.make_action(action, tics)`. After the episode it does nothing."""
        tics = checked_count("tics", tics, least=1)
        self._check_settings(game)
        if (observation := player.observe(game)) is None:
            return player.action(Controls())
        self._skip_check.add(observation, tics)
        if tics > (self._skipper.most_tics if self._skipper else 1):
            self._skipper = FrameSkipper(self._agent, self._difficulty, self._rng, tics)
        if self._skipper is None:
            return player.action(self._agent.act(observation))
        return player.action(self._skipper.step(observation, tics), tics)

    def reset(self) -> None:
        """Forget everything, as for a new episode. The agent notices its deaths by itself."""
        self._agent.start_over()
        self._skipper = None

    def _check_settings(self, game: player.Game) -> None:
        # Any models can read the plain screen, which a program may have set by itself.
        screens = map(Screen.of, (PLAIN, self._agent.rendering))
        own_screens = ((one.width, one.height, one.pixel_format) for one in screens)
        readable = self._keep_screen or player.screen_of(game) in own_screens
        if not (readable and player.has_our_buttons(game)):
            raise BadInput(
                "call agent.configure(game) after your own settings and before game.init(), "
                "with keep_screen=True to keep your resolution and screen format"
            )


class _SkipCheck:
    """Warns once if the game keeps moving on by more tics than the agent was told."""

    def __init__(self) -> None:
        self._last: tuple[Observation, int] | None = None
        self._long_steps = 0

    def add(self, observation: Observation, tics: int) -> None:
        last, self._last = self._last, (observation, tics)
        if last is None or self._long_steps >= LONG_STEPS_TO_WARN:
            return
        before, told = last
        passed = observation.tic - before.tic
        respawned = before.status.dead or before.status.deaths != observation.status.deaths
        self._long_steps = self._long_steps + 1 if passed > told and not respawned else 0
        if self._long_steps >= LONG_STEPS_TO_WARN:
            warnings.warn(
                f"the game moved on by {passed} tics and the agent was told {told}, so it aims "
                "badly: with make_action(action, k), call agent.step(game, tics=k)",
                RuntimeWarning,
                stacklevel=3,
            )
