"""The progress that each way of running makes towards the pickups that a learner has seen.

Rewards say little about which step led to a pickup. The progress is known for every direction at
once, which teaches far more for each decision. It must not use what the learner cannot know: one
that is shown the way to unseen enemies learns the average of those ways, and dithers in mid-room.
"""

import math

from combobot.agent.ace.choices import BACKS, DIRECTIONS
from combobot.agent.memory.pickups import FORGET_TICS
from combobot.world.geometry import direction_of
from combobot.world.weapons import AMMO, HEALTH
from combobot_training.ace.sandbox.compiling import compiled, length
from combobot_training.ace.sandbox.state import Record, Records
from combobot_training.ace.sandbox.world import pickups
from combobot_training.ace.sandbox.world.pickups import AMMO_GIVEN, KIND, LIMIT, is_wanted
from combobot_training.ace.sandbox.world.rays import body_cell, walk_units
from combobot_training.ace.sandbox.world.weapons import AMMO_TYPE

COASTING_TICS = 3.0
PULL_UNITS = 300.0  # A pickup's pull falls by a factor of e over this distance.
WEAPON_PULL, AMMO_PULL, HEALTH_POINT_PULL, ARMOR_POINT_PULL = 3.0, 1.5, 0.04, 0.025
ENOUGH_AMMO_SHARE = 0.3
FIGHTING_SHARE = 0.15  # With an enemy in view, this much of the pull is left.


@compiled
def tell_progress(game: Record, cells: Records, client: Record, out: Records) -> None:
    """Write a number from 0 to 1 for each direction. Only pickups in a straight walk count."""
    player, life, total = game.players[client.seat], client.life, 1.0
    for number in range(game.level.item_count):
        item = game.level.items[number]
        seen = life.item_seen_tics[number] > max(game.tic - FORGET_TICS, 0)
        if not seen or not is_wanted(game, player, item):
            continue
        offset = item.place - player.place
        units = length(offset) - pickups.REACH_UNITS
        walkable = walk_units(game, cells, player.place, direction_of(offset), units) >= units
        if walkable and not body_cell(game, cells, item.place).burn:
            pull = _worth(player, item.type) * math.exp(-units / PULL_UNITS)
            way = direction_of(offset - COASTING_TICS * player.velocity) * life.facing.conjugate()
            for direction in range(DIRECTIONS):
                out[direction] += pull * max(0.0, (way * BACKS[direction]).real) ** 2
            total += pull
    for direction in range(DIRECTIONS):
        out[direction] *= (FIGHTING_SHARE if life.scene.enemy_count else 1.0) / total


@compiled
def _worth(player: Record, type_: int) -> float:
    if KIND[type_] < HEALTH:
        return WEAPON_PULL
    if KIND[type_] == AMMO:
        ammo = AMMO_GIVEN[type_]
        lack = max(0.0, 1 - player.ammo[ammo] / (ENOUGH_AMMO_SHARE * pickups.MAX_AMMO[ammo]))
        return float(AMMO_PULL * lack * (ammo == AMMO_TYPE[player.gun.weapon]))
    health = min(pickups.HEALTH_GIVEN[type_], max(0, LIMIT[type_] - player.health))
    armor = min(pickups.ARMOR_GIVEN[type_], max(0, LIMIT[type_] - player.armor))
    return float(HEALTH_POINT_PULL * health + ARMOR_POINT_PULL * armor)
