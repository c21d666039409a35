"""Profiles: which Combo-Actions an agent has, how they are set, and what chooses among them."""

from dataclasses import dataclass, field, replace

from combobot.combos.combo import Combo
from combobot.combos.forward import Forward
from combobot.combos.rotate import Rotate
from combobot.combos.shoot import ShootSettings
from combobot.combos.turn import Turn
from combobot.world.errors import BadInput

DEFAULT_PROFILE = "paper"


@dataclass(frozen=True)
class Profile:
    combos: tuple[Combo, ...]
    supervisor: str | None  # the Q-network's name in the model folder; None chooses at random
    shoot: ShootSettings = field(default_factory=ShootSettings)
    min_score: float = 0.95  # of a detection; high, since a false enemy holds us still
    exploration: float = 0.1  # the share of random choices, which breaks a greedy policy's loops

    @property
    def combo_names(self) -> tuple[str, ...]:
        return tuple(combo.name for combo in self.combos)


PAPER = Profile(combos=(Forward(), Turn(), Rotate()), supervisor="supervisor")
PROFILES = {"paper": PAPER, "paper-random": replace(PAPER, supervisor=None)}


def find_profile(name: str | None) -> Profile:
    try:
        return PROFILES[(name or DEFAULT_PROFILE).lower()]
    except KeyError:
        raise BadInput(f"no profile is called {name!r}: choose {' or '.join(PROFILES)}") from None
