"""Which weapons we hold. The engine names only their slots, and two shotguns share one."""

from combobot.world.controls import Controls
from combobot.world.observation import SLOTS, Status
from combobot.world.weapons import RAISE_TICS, WEAPON_STATS

_SHOTGUNS = ("shotgun", "super_shotgun")
_SHOTGUN_SLOT = WEAPON_STATS["shotgun"].slot


class Arsenal:
    def __init__(self) -> None:
        self._shotgun = "shotgun"  # the one that its slot raises
        self._status = Status()
        self.reload_tics = 0  # until we can fire again

    def acted(self, controls: Controls) -> None:
        both = self._status.weapons[SLOTS.index(_SHOTGUN_SLOT)] > 1
        if both and controls.weapon_slot == self._status.weapon_slot == _SHOTGUN_SLOT:
            self._shotgun = _SHOTGUNS[self._shotgun == "shotgun"]

    def follow(self, status: Status) -> tuple[str, tuple[str, ...]]:
        """The weapon in hand, and all that we hold."""
        before, self._status = self._status, status
        index = SLOTS.index(_SHOTGUN_SLOT)
        spent, both = before.stocks[index] - status.stocks[index], status.weapons[index] > 1
        if spent in (1, 2):
            self._shotgun = _SHOTGUNS[spent - 1]
        elif both and (before.weapons[index] < 2 or status.weapon_slot != _SHOTGUN_SLOT):
            self._shotgun = "super_shotgun"
        raised = {
            weapon.slot: name
            for name, weapon in WEAPON_STATS.items()
            if status.weapons[SLOTS.index(weapon.slot)]
            if name not in _SHOTGUNS or name == self._shotgun
        }
        held = dict.fromkeys((*raised.values(), *(_SHOTGUNS if both else ())))
        weapon = raised.get(status.weapon_slot, "fist")
        self.reload_tics = self._reload_tics(before, status, weapon)
        return weapon, tuple(held)

    def _reload_tics(self, before: Status, status: Status, weapon: str) -> int:
        if status.weapon_slot != before.weapon_slot:
            return RAISE_TICS
        if sum(status.weapons) > sum(before.weapons):  # the engine changes to the new one
            return self.reload_tics + 2 * RAISE_TICS
        if status.ammo < before.ammo:
            return WEAPON_STATS[weapon].reload_tics
        return 0 if status.attack_ready else max(self.reload_tics - 1, 0)
