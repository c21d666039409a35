"""The bot inside someone else's ViZDoom loop."""

from pathlib import Path

from combobot.agent.agent import LoadedAgent, load_agent
from combobot.agent.spec import AgentSpec
from combobot.engine import player
from combobot.world.controls import Controls


class Agent:
    """Call `configure(game)` before `game.init()`, then `game.make_action(agent.step(game))`."""

    def __init__(self, agent: LoadedAgent) -> None:
        self._agent = agent

    @classmethod
    def load(
        cls,
        profile: Path | str | None = None,
        models: Path | str | None = None,
        device: str = "auto",
        *,
        skill: str = "full",
    ) -> "Agent":
        """Load a profile's networks from the folder `models`, or those that are shipped."""
        return cls(load_agent(AgentSpec.checked(profile, models, device, skill)))

    def configure(self, game: player.Game) -> None:
        """Set the game's resolution, rendering and buttons, and sound if the profile hears."""
        player.configure(game, self._agent.profile.hears)

    def step(self, game: player.Game) -> list[float]:
        """The action for one tic. Once the episode is over it does nothing."""
        player.check_configured(game)
        observation = player.observe(game)
        controls = Controls() if observation is None else self._agent.act(observation)
        return player.action(controls)

    def reset(self) -> None:
        """Forget everything, as for a new episode. The agent notices its deaths by itself."""
        self._agent.start_over()
