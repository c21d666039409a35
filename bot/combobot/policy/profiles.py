"""Profiles: which Combo-Actions an agent has, how they are set, and what chooses among them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from combobot.combos.chase import Chase
from combobot.combos.climb import Climb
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
from combobot.combos.wade import Wade
from combobot.perception.tracker import TrackerSettings
from combobot.policy.champion import ChampionScript
from combobot.policy.changes import with_value
from combobot.policy.choosers import PaperScript, Script
from combobot.policy.switches import SWITCHES
from combobot.world.errors import BadInput
from combobot.world.scene import Scene

DEFAULT_PROFILE = "champion"
ChooserKind = Literal["network", "script", "chance"]
NetworkName = Literal["supervisor", "champion"]


@dataclass(frozen=True)
class Profile:
    combos: tuple[Combo, ...]
    script: Script
    chooser: ChooserKind = "network"
    shoot: Gunnery = field(default_factory=ShootSettings)
    tracker: TrackerSettings = field(default_factory=TrackerSettings)
    exploration: float = 0.1  # the share of random choices, which breaks a greedy policy's loops
    network: NetworkName = "supervisor"  # the model file that chooses
    hears: bool = False
    rescue_tics: int = 0  # when stuck for so long, the script overrules the network; 0 is never

    def __post_init__(self) -> None:
        for value, kind in ((self.chooser, ChooserKind), (self.network, NetworkName)):
            if value not in get_args(kind):
                raise BadInput(f"a profile has {value!r} in place of {' or '.join(get_args(kind))}")

    @property
    def combo_names(self) -> tuple[str, ...]:
        return tuple(combo.name for combo in self.combos)

    @staticmethod
    def named(name: str) -> "Profile":
        """One of the shipped profiles. Each `-no-SKILL` after its name switches a skill off."""
        base, *skills = name.lower().split("-no-")
        if (profile := PROFILES.get(base)) is None:
            choices = f"{', '.join(PROFILES)} or a .py file"
            raise BadInput(f"no profile is called {name!r}: choose {choices}")
        switches = SWITCHES[base.partition("-")[0]]
        for skill in sorted(skills, key=lambda skill: skill not in switches):  # settings first
            if skill in profile.combo_names[1:]:
                profile = profile._without(skill)
            elif skill in switches:
                profile = profile.changed(switches[skill])
            else:
                choices = ", ".join((*switches, *profile.combo_names[1:]))
                raise BadInput(f"{base} has no skill {skill!r} to switch off: choose {choices}")
        return profile

    def changed(self, settings: Mapping[str, object]) -> "Profile":
        """With other values for settings such as `shoot.aim.flight_lead` or `combos.roam.whim`."""
        profile = self
        for name, value in settings.items():
            profile = with_value(profile, name, value)
            group, _, rest = name.partition(".")
            if group == "combos" and hasattr(profile.script, rest.partition(".")[0]):
                profile = with_value(profile, f"script.{rest}", value)  # its copy, to judge by
        return profile

    def adding(self, combo: Combo, when: Callable[[Scene], bool]) -> "Profile":
        """With one more Combo-Action, which is chosen over the others whenever `when` says so."""
        if combo.name in self.combo_names:
            raise BadInput(f"the profile already has a Combo-Action called {combo.name!r}")

        def script(scene: Scene, earlier: Scene | None) -> str:
            return combo.name if when(scene) else self.script(scene, earlier)

        return replace(self, combos=(*self.combos, combo), script=script, chooser="script")

    def _without(self, name: str) -> "Profile":
        """The first Combo-Action stands in for this one."""

        def script(scene: Scene, earlier: Scene | None) -> str:
            chosen = self.script(scene, earlier)
            return self.combo_names[0] if chosen == name else chosen

        return replace(self, combos=tuple(c for c in self.combos if c.name != name), script=script)


PAPER = Profile((Forward(), Turn(), Rotate()), PaperScript())
CHAMPION = Profile(
    (Roam(), Collect(), Fight(), Chase(), Scan(), Trace(), Climb(), Wade(), Escape()),
    ChampionScript(),
    shoot=MarksmanSettings(),
    exploration=0.0,
    network="champion",
    rescue_tics=18,
)
PROFILES = {
    "champion": CHAMPION,
    "champion-hearing": replace(CHAMPION, hears=True),
    "champion-scripted": replace(CHAMPION, chooser="script"),
    "champion-random": replace(CHAMPION, chooser="chance"),
    "paper": PAPER,
    "paper-scripted": replace(PAPER, chooser="script"),
    "paper-random": replace(PAPER, chooser="chance"),
}
