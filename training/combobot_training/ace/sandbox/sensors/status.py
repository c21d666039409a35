"""A player's game variables, as the engine gives them."""

from combobot.world.observation import SLOTS
from combobot.world.weapons import WEAPON_COUNT, WEAPON_SLOTS
from combobot_training.ace.sandbox.compiling import compiled
from combobot_training.ace.sandbox.state import Record
from combobot_training.ace.sandbox.world.weapons import AMMO_TYPE, READY

_SLOT_COUNT = len(SLOTS)


@compiled
def read_status(game: Record, seat: int, status: Record) -> None:
    player = game.players[seat]
    status.health, status.armor, status.airborne = player.health, player.armor, player.airborne
    status.weapon_slot = WEAPON_SLOTS[player.gun.weapon]
    status.ammo = player.ammo[AMMO_TYPE[player.gun.weapon]]
    status.attack_ready = player.gun.phase == READY
    for index in range(_SLOT_COUNT):
        status.weapons[index] = 0
    for weapon in range(WEAPON_COUNT):
        status.weapons[WEAPON_SLOTS[weapon] - 1] += player.held[weapon]
        status.stocks[WEAPON_SLOTS[weapon] - 1] = player.ammo[AMMO_TYPE[weapon]]
    status.frags, status.deaths, status.rival_frags = player.frags, player.deaths, -player.frags
    for number in range(game.rules.players):
        status.rival_frags += game.players[number].frags
    status.damage, status.hits = player.damage_dealt, player.hits
    status.damage_taken, status.hits_taken = player.damage_taken, player.hits_taken
