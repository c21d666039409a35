"""The written rules by which the shipped profiles pick their next Combo-Action."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import ClassVar

from combobot.agent.combos.choosers import Script
from combobot.agent.combos.collect import Collect
from combobot.agent.combos.features import Outlook
from combobot.agent.combos.traps import way_out
from combobot.world.scene import Scene
from combobot.world.weapons import WEAPON_STATS

# A weapon that is worth less than this, such as the pistol, is too weak to chase with.
WEAK_WORTH = 30.0


@dataclass(frozen=True)
class ChampionScript:
    collect: Collect = field(default_factory=Collect)
    stuck_tics: int = 9
    lonely_tics: int = 210
    # We wade back after this many burns in a row. One burn is only a crossing, and after many there
    # is no way back.
    wade_burns: tuple[int, int] = (2, 4)
    hemmed_in_units: float = 750.0
    # A pickup must be this attractive to come before roaming, chasing and fighting.
    over_roam: float = 3.0
    over_chase: float = 15.0
    over_fight: float = 30.0

    def __call__(self, scene: Scene, earlier: Scene | None) -> str:
        attraction, _ = self.collect.choice(scene)
        weapon = WEAPON_STATS[scene.known.weapon]
        if scene.motion.stuck_tics >= self.stuck_tics and not scene.enemies:
            return "escape"
        if self.wade_burns[0] <= scene.known.hazards.burns <= self.wade_burns[1]:
            return "wade"
        if scene.enemies:
            shoots = weapon.rounds and weapon.loaded(scene.status)
            wanted = self.over_fight if shoots else self.over_roam
            return "collect" if attraction > wanted else "fight"
        if earlier is None or scene.known.hit:
            return "scan"
        if (
            scene.known.vanished
            and weapon.usual_worth > WEAK_WORTH
            and attraction < self.over_chase
        ):
            return "chase"
        if attraction > self.over_roam:
            return "collect"
        return way_out(scene, self.lonely_tics, self.hemmed_in_units) or "roam"


@dataclass(frozen=True)
class PaperScript:
    """Turn when the way is blocked or leads nowhere new. Otherwise, run and look round in turn."""

    open_units: float = 70.0
    promise: float = 0.45

    def __call__(self, scene: Scene, earlier: Scene | None) -> str:
        outlook = Outlook.of(scene)
        stuck = scene.motion.stuck_tics > 0 and scene.doing != "turn"
        if outlook.weapon and not stuck:
            return "forward"
        if stuck or outlook.free_units < self.open_units:
            return "turn"
        if earlier is None:  # A spawn point faces the way on.
            return "forward"
        if outlook.promise < self.promise and not scene.doing == earlier.doing == "turn":
            return "turn"
        return "rotate" if scene.doing == "forward" else "forward"


@dataclass(frozen=True)
class AmendedScript:
    """A script with some Combo-Actions added or left out. Its settings keep their names."""

    WRAPS: ClassVar[str] = "rules"

    rules: Script
    # The first has the highest priority.
    added: tuple[tuple[str, Callable[[Scene], bool]], ...] = ()
    left_out: tuple[str, ...] = ()
    stand_in: str = ""  # It plays in place of those that are left out.

    def __call__(self, scene: Scene, earlier: Scene | None) -> str:
        for name, when in self.added:
            if when(scene):
                return name
        chosen = self.rules(scene, earlier)
        return self.stand_in if chosen in self.left_out else chosen


def amended(script: Script) -> AmendedScript:
    return script if isinstance(script, AmendedScript) else AmendedScript(script)
