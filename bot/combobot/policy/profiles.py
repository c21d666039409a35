"""Profiles: which Combo-Actions an agent has, how they are set, and what chooses among them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

from combobot.combos.chase import Chase
from combobot.combos.collect import Collect
from combobot.combos.combo import Combo, Gunnery
from combobot.combos.escape import Escape
from combobot.combos.fight import Fight
from combobot.combos.forward import Forward
from combobot.combos.marksman import MarksmanSettings
from combobot.combos.roam import Roam
from combobot.combos.rotate import Rotate
from combobot.combos.scan import Scan
from combobot.combos.shoot import ShootSettings
from combobot.combos.trace import Trace
from combobot.combos.turn import Turn
from combobot.perception.tracker import TrackerSettings
from combobot.policy.champion import ChampionScript
from combobot.policy.choosers import PaperScript, Script
from combobot.world.errors import BadInput
from combobot.world.scene import Scene

DEFAULT_PROFILE = "champion"


@dataclass(frozen=True)
class Profile:
    combos: tuple[Combo, ...]
    script: Script
    chooser: Literal["network", "script", "chance"] = "network"
    shoot: Gunnery = field(default_factory=ShootSettings)
    tracker: TrackerSettings = field(default_factory=TrackerSettings)
    exploration: float = 0.1  # the share of random choices, which breaks a greedy policy's loops
    network: Literal["supervisor", "champion"] = "supervisor"  # the model file that chooses

    @property
    def combo_names(self) -> tuple[str, ...]:
        return tuple(combo.name for combo in self.combos)

    @staticmethod
    def named(name: str) -> "Profile":
        """One of the shipped profiles."""
        try:
            return PROFILES[name.lower()]
        except KeyError:
            choices = f"{', '.join(PROFILES)} or a .py file"
            raise BadInput(f"no profile is called {name!r}: choose {choices}") from None

    def adding(self, combo: Combo, when: Callable[[Scene], bool]) -> "Profile":
        """With one more Combo-Action, which is chosen over the others whenever `when` says so."""
        if combo.name in self.combo_names:
            raise BadInput(f"the profile already has a Combo-Action called {combo.name!r}")

        def script(scene: Scene, earlier: Scene | None) -> str:
            return combo.name if when(scene) else self.script(scene, earlier)

        return replace(self, combos=(*self.combos, combo), script=script, chooser="script")


PAPER = Profile((Forward(), Turn(), Rotate()), PaperScript())
CHAMPION = Profile(
    (Roam(), Collect(), Fight(), Chase(), Scan(), Trace(), Escape()),
    ChampionScript(),
    chooser="script",
    shoot=MarksmanSettings(),
    exploration=0.0,
    network="champion",
)
PROFILES = {
    "champion": CHAMPION,
    "paper": PAPER,
    "paper-scripted": replace(PAPER, chooser="script"),
    "paper-random": replace(PAPER, chooser="chance"),
}
