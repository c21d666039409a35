"""Where a player's time and lives go, as far as it can tell by itself."""

from collections import Counter
from dataclasses import dataclass, field

from combobot.view.causes import KILLERS, Causes
from combobot.world.observation import TICS_PER_SECOND, Status
from combobot.world.scene import SUICIDE_CAUSES, Scene

TIME_USES = ("dead", "stuck", "trapped", "unarmed", "fighting", "searching")
DEATH_CAUSES = ("fighting", "unarmed", "unseen")
# A player is trapped when it has seen nobody for this long, and has lately been no farther away.
TRAPPED_TICS = 5 * TICS_PER_SECOND
TRAPPED_UNITS = 300.0
_STARTING_WEAPONS = ("fist", "pistol")
_NO_COMBO = ("nothing", "dead")  # What `Scene.doing` says before a life's first decision.


@dataclass(frozen=True)
class Ledger:
    """Each tic and each death is counted once, under the first heading that fits."""

    tics: dict[str, int] = field(default_factory=dict)
    deaths: dict[str, int] = field(default_factory=dict)  # at another player's hands
    suicides: dict[str, int] = field(default_factory=dict)
    combos: dict[str, int] = field(default_factory=dict)  # the tics that each Combo-Action played
    killed_by: dict[str, int] = field(default_factory=dict)  # the same deaths, by what hit us
    frags: dict[str, int] = field(default_factory=dict)  # by our weapon
    killers: dict[str, int] = field(default_factory=dict)  # the deaths whose killer is known


class Bookkeeper:
    def __init__(self) -> None:
        self._tics: Counter[str] = Counter()
        self._deaths: Counter[str] = Counter()
        self._causes = Causes(Status())
        self._events = {kind: Counter[str]() for kind in ("frag", "death", "suicide")}
        self._combos: Counter[str] = Counter()
        self._killers: Counter[str] = Counter()
        self._alive: Scene | None = None

    def count(self, status: Status, scene: Scene | None, scorer: str | None = None) -> None:
        """Call it on each tic, with the agent's scene and the observation's scorer."""
        before, self._alive = self._alive, scene
        for kind, cause in self._causes.follow(status, scene):
            self._events[kind][cause] += 1
            if kind == "death":
                self._deaths[_plight(before)] += 1
                self._killers.update([scorer] if scorer else [])
        self._tics[_use(scene)] += 1
        if scene is not None and scene.doing not in _NO_COMBO:
            self._combos[scene.doing] += 1

    def ledger(self) -> Ledger:
        return Ledger(
            {use: self._tics[use] for use in TIME_USES},
            {cause: self._deaths[cause] for cause in DEATH_CAUSES},
            {cause: self._events["suicide"][cause] for cause in SUICIDE_CAUSES},
            dict(self._combos),
            {cause: self._events["death"][cause] for cause in KILLERS},
            dict(self._events["frag"].most_common()),
            dict(self._killers.most_common()),
        )


def _unarmed(scene: Scene) -> bool:
    return scene.known.weapon in _STARTING_WEAPONS


def _plight(scene: Scene | None) -> str:
    """How we stood just before a death."""
    if scene is None or not (scene.enemies or scene.known.vanished):
        return "unseen"
    return "unarmed" if _unarmed(scene) else "fighting"


def _use(scene: Scene | None) -> str:
    if scene is None:
        return "dead"
    if scene.motion.stuck_tics:
        return "stuck"
    if scene.known.lonely_tics >= TRAPPED_TICS and scene.known.roamed_units < TRAPPED_UNITS:
        return "trapped"
    if _unarmed(scene):
        return "unarmed"
    return "fighting" if scene.enemies else "searching"
