"""When a written Combo-Action steers the ace: in the traps that it has not learnt to leave."""

from dataclasses import dataclass

from combobot.agent.combos.traps import way_out
from combobot.world.scene import Scene


@dataclass(frozen=True)
class AceScript:
    stuck_tics: int = 24
    lonely_tics: int = 280
    wade_burns: tuple[int, int] = (2, 4)
    hemmed_in_units: float = 600.0

    def __call__(self, scene: Scene, earlier: Scene | None) -> str:
        """Name the Combo-Action that takes over. With an empty name the network steers."""
        if self.wade_burns[0] <= scene.known.hazards.burns <= self.wade_burns[1]:
            return "wade"
        if scene.motion.stuck_tics >= self.stuck_tics and not scene.enemies:
            return "escape"
        return way_out(scene, self.lonely_tics, self.hemmed_in_units)
