"""Which weapons we hold. The engine names only their slots, and the two shotguns share one.

Only a shot proves which shotgun is in hand, by the shells that it costs. Until then, we go by what
the pickup looked like, and by what such pickups have turned out to be in earlier lives.
"""

from typing import Annotated, Any

from combobot.agent.memory.pickups import Pickups
from combobot.world.observation import Status
from combobot.world.records import Record, compilable
from combobot.world.weapons import (
    FIST,
    RAISE_TICS,
    SHOTGUN,
    SUPER_SHOTGUN,
    WEAPON_COUNT,
    WEAPON_RELOADS,
    WEAPON_SLOTS,
)

# A shotgun that we pick up is taken to be the one that lay this near, at most this long ago.
PICKUP_NEAR_UNITS = 150.0
PICKUP_RECENT_TICS = 35

_SHOTGUN_SLOT = WEAPON_SLOTS[SHOTGUN]
_SHELLS = _SHOTGUN_SLOT - 1


class Arsenal(Record):
    """It outlasts a life."""

    weapon: int  # This is the one in hand.
    reload_tics: int  # We can fire again after this long.
    fired: bool  # A shot has left since the last frame.
    status: Status
    raises_super: bool  # The shotguns' slot raises the super shotgun.
    unproven: bool
    looked_like: int  # This is a shotgun's number, or 0.
    look_tics: int
    # For each look, this many more pickups turned out to be the super shotgun than the other.
    super_leads: Annotated[list[int], SUPER_SHOTGUN + 1]


@compilable
def acted(arsenal: Arsenal, controls: Any) -> None:
    both = arsenal.status.weapons[_SHELLS] > 1
    if both and controls.weapon_slot == arsenal.status.weapon_slot == _SHOTGUN_SLOT:
        arsenal.raises_super = not arsenal.raises_super


@compilable
def note_shotguns(arsenal: Arsenal, pickups: Pickups, our_place: complex) -> None:
    nearest_units = PICKUP_NEAR_UNITS
    for slot in range(0 if arsenal.status.weapons[_SHELLS] else pickups.slots):
        pickup = pickups.all[slot]
        if pickup.sightings and SHOTGUN <= pickup.kind <= SUPER_SHOTGUN:
            units = abs(pickup.place - our_place)
            if units < nearest_units:
                nearest_units, arsenal.looked_like, arsenal.look_tics = units, pickup.kind, 0


@compilable
def follow(arsenal: Arsenal, status: Status, tics: int = 1) -> None:
    before = arsenal.status
    arsenal.look_tics += tics
    if not before.weapons[_SHELLS] and arsenal.look_tics > PICKUP_RECENT_TICS:
        arsenal.looked_like = 0
    _identify_shotgun(arsenal, before, status)
    arsenal.weapon, gained = FIST, False
    for weapon in range(WEAPON_COUNT):
        index = WEAPON_SLOTS[weapon] - 1
        gained |= status.weapons[index] > before.weapons[index]
        if index + 1 == status.weapon_slot and status.weapons[index]:
            arsenal.weapon = weapon
    if arsenal.weapon == SUPER_SHOTGUN and not arsenal.raises_super:
        arsenal.weapon = SHOTGUN
    same_weapon = status.weapon_slot == before.weapon_slot and status.deaths == before.deaths
    arsenal.fired = same_weapon and status.ammo < before.ammo
    if not same_weapon:
        arsenal.reload_tics = RAISE_TICS
    elif gained:  # The engine changes to a new weapon.
        arsenal.reload_tics += 2 * RAISE_TICS
    elif arsenal.fired:
        arsenal.reload_tics = WEAPON_RELOADS[arsenal.weapon]
    else:
        arsenal.reload_tics = 0 if status.attack_ready else max(arsenal.reload_tics - tics, 0)
    arsenal.status = status


@compilable
def holds(arsenal: Arsenal, weapon: int) -> bool:
    count = arsenal.status.weapons[WEAPON_SLOTS[weapon] - 1]
    if count == 1 and SHOTGUN <= weapon <= SUPER_SHOTGUN:
        return arsenal.raises_super == (weapon == SUPER_SHOTGUN)
    return count > 0


@compilable
def _identify_shotgun(arsenal: Arsenal, before: Status, status: Status) -> None:
    had, have = before.weapons[_SHELLS], status.weapons[_SHELLS]
    spent, leads = before.stocks[_SHELLS] - status.stocks[_SHELLS], arsenal.super_leads
    if have and 1 <= spent <= 2:
        arsenal.raises_super = spent == 2
        if arsenal.unproven and have == 1:
            leads[arsenal.looked_like] += 1 if spent == 2 else -1
        arsenal.unproven = False
    elif have > 1 and (had < 2 or status.weapon_slot != _SHOTGUN_SLOT):
        arsenal.raises_super = True
    elif have and not had:
        # Pickups that looked the same count first, then the look, and then all earlier pickups.
        lead = leads[arsenal.looked_like]
        if not lead and arsenal.looked_like:
            lead = 1 if arsenal.looked_like == SUPER_SHOTGUN else -1
        if not lead:
            lead = leads[SHOTGUN] + leads[SUPER_SHOTGUN]
        arsenal.raises_super, arsenal.unproven = lead > 0, True
