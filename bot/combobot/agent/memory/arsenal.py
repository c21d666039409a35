"""Which weapons we hold. The engine names only their slots, and the two shotguns share one."""

from collections import Counter
from collections.abc import Iterable

from combobot.world.controls import Controls
from combobot.world.observation import SLOTS, Status
from combobot.world.scene import Thing
from combobot.world.weapons import RAISE_TICS, WEAPON_STATS

# A shotgun that we pick up is taken to be the one that lay this near, at most this long ago.
PICKUP_NEAR_UNITS = 150.0
PICKUP_RECENT_TICS = 35

_SHOTGUNS = ("shotgun", "super_shotgun")
_SHOTGUN_SLOT = WEAPON_STATS["shotgun"].slot
_SHELLS = SLOTS.index(_SHOTGUN_SLOT)


class Arsenal:
    """Only a shot proves which shotgun is in hand, by the shells that it costs.

    Until then, we go by what the pickup looked like, and by what such pickups have turned out to
    be in earlier lives.
    """

    def __init__(self) -> None:
        # This counts (what it looked like, what it was), and outlasts a life.
        self._outcomes: Counter[tuple[str | None, str]] = Counter()
        self.reset()

    def reset(self) -> None:
        self._shotgun = "shotgun"  # The one that its slot raises.
        self._status = Status()
        self._looked_like: str | None = None
        self._tics_since_look = 0
        self._unproven = False
        self.reload_tics = 0  # The time until we can fire again.

    def acted(self, controls: Controls) -> None:
        both = self._status.weapons[_SHELLS] > 1
        if both and controls.weapon_slot == self._status.weapon_slot == _SHOTGUN_SLOT:
            self._shotgun = _SHOTGUNS[self._shotgun == "shotgun"]

    def follow(self, status: Status, pickups: Iterable[Thing] = ()) -> tuple[str, tuple[str, ...]]:
        """Return the weapon in hand, and all that we hold."""
        before, self._status = self._status, status
        if not before.weapons[_SHELLS]:
            self._note_nearest_shotgun(pickups)
        self._identify_shotgun(before, status)
        raised = {
            weapon.slot: name
            for name, weapon in WEAPON_STATS.items()
            if status.weapons[SLOTS.index(weapon.slot)]
            if name not in _SHOTGUNS or name == self._shotgun
        }
        both = status.weapons[_SHELLS] > 1
        held = dict.fromkeys((*raised.values(), *(_SHOTGUNS if both else ())))
        weapon = raised.get(status.weapon_slot, "fist")
        self.reload_tics = self._reload_tics(before, status, weapon)
        return weapon, tuple(held)

    def _note_nearest_shotgun(self, pickups: Iterable[Thing]) -> None:
        self._tics_since_look += 1
        shotguns = [(one.range_units, one.kind) for one in pickups if one.kind in _SHOTGUNS]
        if shotguns and min(shotguns)[0] < PICKUP_NEAR_UNITS:
            self._looked_like, self._tics_since_look = min(shotguns)[1], 0
        elif self._tics_since_look > PICKUP_RECENT_TICS:
            self._looked_like = None

    def _identify_shotgun(self, before: Status, status: Status) -> None:
        had, have = before.weapons[_SHELLS], status.weapons[_SHELLS]
        spent = before.stocks[_SHELLS] - status.stocks[_SHELLS]
        if spent in (1, 2):
            self._shotgun = _SHOTGUNS[spent - 1]
            if self._unproven and have == 1:
                self._outcomes[self._looked_like, self._shotgun] += 1
            self._unproven = False
        elif have > 1 and (had < 2 or status.weapon_slot != _SHOTGUN_SLOT):
            self._shotgun = "super_shotgun"
        elif have and not had:
            self._shotgun, self._unproven = max(_SHOTGUNS, key=self._evidence), True

    def _evidence(self, kind: str) -> tuple[int, bool, int]:
        """Rank by pickups that looked the same, then by the look, then by all earlier pickups."""
        overall = sum(count for (_, was), count in self._outcomes.items() if was == kind)
        return self._outcomes[self._looked_like, kind], kind == self._looked_like, overall

    def _reload_tics(self, before: Status, status: Status, weapon: str) -> int:
        if status.weapon_slot != before.weapon_slot:
            return RAISE_TICS
        if sum(status.weapons) > sum(before.weapons):  # The engine changes to a new weapon.
            return self.reload_tics + 2 * RAISE_TICS
        if status.ammo < before.ammo:
            return WEAPON_STATS[weapon].reload_tics
        return 0 if status.attack_ready else max(self.reload_tics - 1, 0)
