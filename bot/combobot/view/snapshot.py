"""What a player passes on for a video, a window or a recording."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from combobot.agent.agent import LoadedAgent
from combobot.agent.vision.model import CPU_FLOAT
from combobot.world.controls import Controls
from combobot.world.detections import Detection, Space
from combobot.world.observation import Observation
from combobot.world.scene import Scene


@dataclass(frozen=True)
class Header:
    """Says who is about to play. It comes before the first tic."""

    profile: str
    skill: str
    seed: int
    models: dict[str, str]  # Each file's name leads to its SHA-256.
    team: Annotated[int, Field(ge=0, le=3)] | None = None  # The player spared this team.
    may_look: bool = True  # Under some hosts it keeps a level view.
    # The sight network's answers differ a little between these. Earlier releases had no int8.
    arithmetic: str = CPU_FLOAT


@dataclass(frozen=True)
class Perception:
    scene: Scene
    boxes: tuple[Detection, ...]
    space: Space


@dataclass(frozen=True)
class Snapshot:
    observation: Observation
    controls: Controls
    doing: str
    tick_ms: float
    choices: tuple[tuple[str, float | None], ...]  # Each has a value if a network chooses.
    perception: Perception | None  # This is None while the player is dead.

    @property
    def scene(self) -> Scene | None:
        return self.perception.scene if self.perception else None

    @classmethod
    def of(
        cls, agent: LoadedAgent, observation: Observation, controls: Controls, tick_ms: float
    ) -> "Snapshot":
        """Call it right after the agent has acted."""
        perception = None
        if agent.scene is not None and agent.sight.latest is not None:
            perception = Perception(agent.scene, *agent.sight.latest)
        choices = tuple(agent.policy.choices.items())
        return cls(observation, controls, agent.doing, tick_ms, choices, perception)
