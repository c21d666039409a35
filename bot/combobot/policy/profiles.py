"""Profiles: which Combo-Actions an agent has, how they are set, and what chooses among them."""

from dataclasses import dataclass, field, replace
from typing import Literal

from combobot.combos.combo import Combo
from combobot.combos.forward import Forward
from combobot.combos.rotate import Rotate
from combobot.combos.shoot import ShootSettings
from combobot.combos.turn import Turn
from combobot.perception.tracker import TrackerSettings
from combobot.policy.choosers import PaperScript, Script
from combobot.world.errors import BadInput

DEFAULT_PROFILE = "paper"


@dataclass(frozen=True)
class Profile:
    combos: tuple[Combo, ...]
    script: Script
    chooser: Literal["network", "script", "chance"] = "network"
    shoot: ShootSettings = field(default_factory=ShootSettings)
    tracker: TrackerSettings = field(default_factory=TrackerSettings)
    exploration: float = 0.1  # the share of random choices, which breaks a greedy policy's loops

    @property
    def combo_names(self) -> tuple[str, ...]:
        return tuple(combo.name for combo in self.combos)


PAPER = Profile((Forward(), Turn(), Rotate()), PaperScript())
PROFILES = {
    "paper": PAPER,
    "paper-scripted": replace(PAPER, chooser="script"),
    "paper-random": replace(PAPER, chooser="chance"),
}


def find_profile(name: str | None) -> Profile:
    try:
        return PROFILES[(name or DEFAULT_PROFILE).lower()]
    except KeyError:
        raise BadInput(f"no profile is called {name!r}: choose {', '.join(PROFILES)}") from None
