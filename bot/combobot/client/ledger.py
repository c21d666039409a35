"""Where a player's time and lives go, as far as it can tell by itself."""

from collections import Counter
from dataclasses import dataclass, field

from combobot.world.observation import Status
from combobot.world.scene import Scene

TIME_USES = ("dead", "stuck", "unarmed", "fighting", "searching")
DEATH_CAUSES = ("fighting", "unarmed", "unseen")
SUICIDE_CAUSES = ("rocket", "floor", "exit", "other")
_STARTING_WEAPONS = ("fist", "pistol")
_NO_COMBO = ("nothing", "dead")  # What `Scene.doing` says before a life's first decision.


@dataclass(frozen=True)
class Ledger:
    """Each tic and each death is counted once, under the first heading that fits."""

    tics: dict[str, int] = field(default_factory=dict)
    deaths: dict[str, int] = field(default_factory=dict)  # at another player's hands
    suicides: dict[str, int] = field(default_factory=dict)
    combos: dict[str, int] = field(default_factory=dict)  # the tics that each Combo-Action played


class Bookkeeper:
    def __init__(self) -> None:
        self._tics: Counter[str] = Counter()
        self._deaths: Counter[str] = Counter()
        self._suicides: Counter[str] = Counter()
        self._combos: Counter[str] = Counter()
        self._alive: Scene | None = None

    def count(self, status: Status, scene: Scene | None) -> None:
        """Call it on each tic, with the agent's scene."""
        before, self._alive = self._alive, scene
        if before is not None and status.deaths > before.status.deaths:
            if status.frags < before.status.frags:
                self._suicides[before.known.peril.likeliest] += 1
            elif not (before.enemies or before.known.vanished):
                self._deaths["unseen"] += 1
            else:
                self._deaths["unarmed" if _unarmed(before) else "fighting"] += 1
        self._tics[_use(scene)] += 1
        if scene is not None and scene.doing not in _NO_COMBO:
            self._combos[scene.doing] += 1

    def ledger(self) -> Ledger:
        return Ledger(
            {use: self._tics[use] for use in TIME_USES},
            {cause: self._deaths[cause] for cause in DEATH_CAUSES},
            {cause: self._suicides[cause] for cause in SUICIDE_CAUSES},
            dict(self._combos),
        )


def _unarmed(scene: Scene) -> bool:
    return scene.known.weapon in _STARTING_WEAPONS


def _use(scene: Scene | None) -> str:
    if scene is None:
        return "dead"
    if scene.motion.stuck_tics:
        return "stuck"
    if _unarmed(scene):
        return "unarmed"
    return "fighting" if scene.enemies else "searching"
