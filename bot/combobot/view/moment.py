"""What an audience is told of a match."""

from dataclasses import dataclass

from combobot.policy.assembly import Assembly
from combobot.policy.supervisor import Supervisor
from combobot.world.controls import Controls
from combobot.world.observation import Observation
from combobot.world.scene import Scene
from combobot.world.sighting import Detection, Space


@dataclass(frozen=True)
class Opening:
    """Who is about to play."""

    profile: str
    skill: str
    seed: int
    models: dict[str, str]  # each file's SHA-256


@dataclass(frozen=True)
class Thoughts:
    scene: Scene
    boxes: tuple[Detection, ...]
    space: Space


@dataclass(frozen=True)
class Moment:
    observation: Observation
    controls: Controls
    doing: str
    tick_ms: float
    choices: tuple[tuple[str, float | None], ...]  # with their Q-values, if a network chooses
    thoughts: Thoughts | None  # the dead have none

    @classmethod
    def of(
        cls, assembly: Assembly, observation: Observation, controls: Controls, tick_ms: float
    ) -> "Moment":
        """Call it right after the scheduler has acted."""
        scheduler, sight, chooser = assembly.scheduler, assembly.sight, assembly.chooser
        values = chooser.values if isinstance(chooser, Supervisor) else {}
        thoughts = None
        if scheduler.scene is not None and sight.latest is not None:
            thoughts = Thoughts(scheduler.scene, *sight.latest)
        choices = tuple((name, values.get(name)) for name in scheduler.profile.combo_names)
        return cls(observation, controls, scheduler.doing, tick_ms, choices, thoughts)
