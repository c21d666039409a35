"""The one seam between what the agent knows and what it does."""

from collections.abc import Mapping
from typing import Protocol

from combobot.world.controls import Controls
from combobot.world.scene import Scene


class Policy(Protocol):
    """Decides while we are alive and can move. Deaths and memory are handled by the agent."""

    @property
    def doing(self) -> str:
        """The name of what played the last tic, such as a Combo-Action's."""

    @property
    def choices(self) -> Mapping[str, float | None]:
        """The overlay shows these options, each with its last Q-value or probability, if any."""

    @property
    def next_decision_tic(self) -> float:
        """When its network will next run, as far as it knows."""

    def act(self, scene: Scene) -> Controls: ...

    def reset(self) -> None:
        """Forget this life."""
