"""Profiles: which Combo-Actions an agent has, how they are set, and what chooses among them."""

import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from combobot.agent.ace.hand_over import AceScript
from combobot.agent.ace.own_policy import OwnPolicy
from combobot.agent.combos.choosers import Chooser, Script
from combobot.agent.combos.collect import Collect
from combobot.agent.combos.combo import Combo, ShooterSettings
from combobot.agent.combos.fight import Chase, Fight, Scan
from combobot.agent.combos.marksman import MarksmanSettings
from combobot.agent.combos.paper import Forward, Rotate, Turn
from combobot.agent.combos.paper_shoot import ShootSettings
from combobot.agent.combos.roam import Roam
from combobot.agent.combos.scheduler import Scheduler
from combobot.agent.combos.scripts import ChampionScript, PaperScript, amended
from combobot.agent.combos.traps import Climb, Escape, Trace, Wade
from combobot.agent.memory.tracker import TrackerSettings
from combobot.agent.shooting.shoot import Gunnery
from combobot.support.dotted_keys import with_value
from combobot.support.errors import BadInput
from combobot.world.scene import Scene

DEFAULT_PROFILE = "ace"
ChooserKind = Literal["network", "script", "chance"]
NetworkName = Literal["supervisor", "champion", "ace"]


@dataclass(frozen=True)
class Profile:
    combos: tuple[Combo, ...]
    script: Script
    chooser: ChooserKind = "network"
    shoot: ShooterSettings | Gunnery = field(default_factory=ShootSettings)
    tracker: TrackerSettings = field(default_factory=TrackerSettings)
    exploration: float = 0.1  # This share of a network's choices is random, which breaks its loops.
    network: NetworkName = "supervisor"  # This names the model file that chooses.
    hears: bool = False
    # The script overrules the network once we are stuck for this long. With 0 it never does.
    rescue_tics: int = 0
    # The ace draws its choices as in training at 1, and always takes the likeliest at 0.
    temperature: float = 0.5
    # The engine draws particles. Their sparks show spawn protection, which only the ace heeds.
    particles: bool = False
    own_policy: OwnPolicy | None = None  # It decides in the place of the ace's network.
    # The ace decides at once when an enemy appears. It looks and decides more often while it could
    # shoot, and looks less often while it reloads.
    reflexes: bool = False

    def __post_init__(self) -> None:
        for value, kind in ((self.chooser, ChooserKind), (self.network, NetworkName)):
            if value not in get_args(kind):
                raise BadInput(f"a profile has {value!r} in place of {' or '.join(get_args(kind))}")

    @property
    def combo_names(self) -> tuple[str, ...]:
        return tuple(combo.name for combo in self.combos)

    def scheduler(self, chooser: Chooser, rng: random.Random) -> Scheduler:
        """Return the policy that plays these Combo-Actions as the chooser picks them."""
        if not isinstance(self.shoot, ShooterSettings):
            raise BadInput("only the ace's network can choose for a profile with the ace's `shoot`")
        return Scheduler(self.combos, self.shoot, chooser, rng)

    @staticmethod
    def named(name: str) -> "Profile":
        """Return a shipped profile. Each `-no-SKILL` after its name switches a skill off."""
        base, *skills = name.lower().split("-no-")
        if (profile := PROFILES.get(base)) is None:
            choices = f"{', '.join(PROFILES)} or a .py file"
            raise BadInput(f"no profile is called {name!r}: choose {choices}")
        switches = SWITCHES[base.partition("-")[0]]
        # A written profile falls back on its first Combo-Action, and the ace on its network.
        stand_in = "" if profile is ACE else profile.combo_names[0]
        optional = [name for name in profile.combo_names if name != stand_in]
        # Settings are changed first, while the Combo-Actions that they name are still there.
        for skill in sorted(skills, key=lambda skill: skill not in switches):
            if skill in optional:
                profile = profile._without(skill, stand_in)
            elif skill in switches:
                profile = profile.changed(switches[skill])
            else:
                choices = ", ".join((*switches, *optional))
                raise BadInput(f"{base} has no skill {skill!r} to switch off: choose {choices}")
        return profile

    @staticmethod
    def from_policy(
        act: Callable[[Any], Any], reset: Callable[[], object] | None = None
    ) -> "Profile":
        """Return the ace, with `act(observation) -> action` in the place of its network.

        `reset()` is called before the first decision of each life. By default it is `act.reset`.
        """
        reset = reset or getattr(act, "reset", None)
        if not callable(act) or not (reset is None or callable(reset)):
            raise BadInput("from_policy takes the functions act(observation) and reset()")
        return replace(ACE, chooser="script", own_policy=OwnPolicy(act, reset), reflexes=False)

    def changed(self, settings: Mapping[str, object]) -> "Profile":
        """Return a copy with other values for settings such as `shoot.aim.flight_lead`."""
        profile = self
        for name, value in settings.items():
            profile = with_value(profile, name, value)
            group, _, rest = name.partition(".")
            # A script that rates pickups has its own copy of Collect, which must follow.
            if group == "combos" and hasattr(amended(profile.script).rules, rest.partition(".")[0]):
                profile = with_value(profile, f"script.{rest}", value)
        return profile

    def adding(self, combo: Combo, when: Callable[[Scene], bool]) -> "Profile":
        """Add a Combo-Action that is chosen whenever `when` holds. All else stays as it was."""
        if combo.name in self.combo_names:
            raise BadInput(f"the profile already has a Combo-Action called {combo.name!r}")
        script = amended(self.script)
        # No network was trained for a set of Combo-Actions of the user's own making.
        own = set(self.combo_names) - dict(script.added).keys()
        untrained = self.chooser == "network" and not own <= set(_TRAINED_FOR[self.network])
        return replace(
            self,
            combos=(*self.combos, combo),
            script=replace(script, added=((combo.name, when), *script.added)),
            chooser="script" if untrained else self.chooser,
        )

    def _without(self, name: str, stand_in: str) -> "Profile":
        """Leave a Combo-Action out. Where the script names it, the stand-in plays instead."""
        script = amended(self.script)
        script = replace(script, left_out=(*script.left_out, name), stand_in=stand_in)
        return replace(self, combos=tuple(c for c in self.combos if c.name != name), script=script)


_NO_LEAD: dict[str, object] = {"shoot.aim.lag_lead": 0, "shoot.aim.flight_lead": 0}
# The settings that switch each skill off, by the first word of a profile's name. Combo-Actions
# are not listed: any but a profile's first can be left out by its own name.
SWITCHES: dict[str, dict[str, dict[str, object]]] = {
    "ace": {"lead": _NO_LEAD, "reflexes": {"reflexes": False}},
    "paper": {"aim-ahead": {"shoot.aim_ahead": False}},
    "champion": {
        "lead": _NO_LEAD,
        "weapons": {"shoot.chooses_weapons": False},
        "thrift": {"shoot.spare_rounds": 0},
        "patience": {"shoot.hold_tics": 0},
        "lookout": {"shoot.lookout.every_tics": 10**9},
        "rocket-care": {"shoot.blast.clear_units": 0, "shoot.blast.frail_clear_units": 0},
        "disbelief": dict.fromkeys(
            ("shoot.priorities.still_patience_tics", "shoot.priorities.patience_tics"), 10**9
        ),
        "doubt": {"shoot.priorities.doubt_tics": 10**9},
        "strafe": {"combos.fight.strafe": 0},
        "dodge": {"combos.fight.dodge_units": 0},
        "wariness": {"combos.fight.wary_units": 0},
        "boldness": {"combos.fight.bold_range_share": 1, "combos.fight.bold_strafe_share": 1},
        "skew": {f"combos.{name}.gait.skew_deg": 0 for name in ("roam", "collect", "chase")},
        "glances": {"combos.roam.glances": False},
        "lure": {"combos.roam.eagerness": 0},
        "curiosity": {"combos.roam.curiosity": 0},
    },
}

PAPER = Profile((Forward(), Turn(), Rotate()), PaperScript(), exploration=0.03)
CHAMPION = Profile(
    (Roam(), Collect(), Fight(), Chase(), Scan(), Trace(), Climb(), Wade(), Escape()),
    ChampionScript(),
    shoot=MarksmanSettings(),
    exploration=0.0,
    network="champion",
    rescue_tics=18,
)
ACE = Profile(
    (Trace(), Climb(), Wade(), Escape()),
    AceScript(),
    shoot=Gunnery(),
    tracker=TrackerSettings(sure_score=0.95),
    exploration=0.0,
    network="ace",
    particles=True,
    reflexes=True,
)
_TRAINED_FOR = {profile.network: profile.combo_names for profile in (PAPER, CHAMPION, ACE)}
PROFILES = {
    "ace": ACE,
    "champion": CHAMPION,
    "champion-hearing": replace(CHAMPION, hears=True),
    "champion-scripted": replace(CHAMPION, chooser="script"),
    "champion-random": replace(CHAMPION, chooser="chance"),
    "paper": PAPER,
    "paper-scripted": replace(PAPER, chooser="script"),
    "paper-random": replace(PAPER, chooser="chance"),
}
