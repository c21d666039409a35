"""Being hurt, dying, and who gets the frag."""

from combobot.world.observation import SPAWN_FREEZE_TICS, TICS_PER_SECOND
from combobot_training.ace.sandbox.compiling import compiled, unit
from combobot_training.ace.sandbox.state import (
    DAMAGE,
    DEAD_S,
    DEATHS,
    FRAGS,
    PLAYERS,
    SELF_DAMAGE,
    SUICIDES,
    Record,
    Records,
)
from combobot_training.ace.sandbox.world.rays import body_cell

KNOCK_BACK = 0.125  # In units a tic, for each point of damage.
BURN_EVERY_TICS = 32
SHORTEST_DEATH_TICS = 2
MOST_PAIN_TICS = 100
BARREL_FUSE_TICS = 14


@compiled
def is_protected(game: Record, player: Record) -> bool:
    return bool(game.tic - player.spawn_tic < game.rules.protected_tics)


@compiled
def strike(game: Record, target: int, attacker_seat: int, points: int, push: complex) -> None:
    """Hurt a player or a barrel, as `aiming` numbers them. The engine counts hits on both."""
    if target < PLAYERS:
        hurt(game, target, attacker_seat, points, push)
        return
    barrel, attacker = game.level.barrels[target - PLAYERS], game.players[attacker_seat]
    if barrel.health > 0:
        barrel.health -= points
        attacker.damage_dealt += points
        attacker.hits += 1
        if barrel.health <= 0:
            barrel.burst_tic, barrel.owner = game.tic + BARREL_FUSE_TICS, attacker_seat
            game.level.last_burst_tic = barrel.burst_tic


@compiled
def hurt(game: Record, victim_seat: int, attacker_seat: int, points: int, push: complex) -> None:
    victim, attacker = game.players[victim_seat], game.players[attacker_seat]
    if victim.alive and push != 0:
        victim.velocity += KNOCK_BACK * points * unit(push)
    if not victim.alive or is_protected(game, victim):
        return
    saved = min(int(points * victim.armor_share), victim.armor)
    victim.armor -= saved
    event = SELF_DAMAGE if victim_seat == attacker_seat else DAMAGE
    attacker.events[event] += min(points - saved, victim.health)
    victim.health -= points - saved
    victim.damage_taken += points - saved
    victim.hits_taken += 1
    if victim_seat != attacker_seat:
        attacker.damage_dealt += points - saved
        attacker.hits += 1
    victim.frozen_tic = 0  # Pain ends the wait after a teleport.
    pain_tics = min(max(victim.bot.pain_tic - game.tic, 0) + points - saved, MOST_PAIN_TICS)
    victim.bot.pain_tic = game.tic + pain_tics
    if victim.health > 0:
        return
    dead_tics = max(game.rules.respawn_delay_tics, SHORTEST_DEATH_TICS)
    victim.alive, victim.spawn_tic = False, game.tic + dead_tics
    victim.deaths += 1
    victim.events[DEATHS] += 1
    victim.events[DEAD_S] += (dead_tics + SPAWN_FREEZE_TICS) / TICS_PER_SECOND
    attacker.frags += -1 if victim_seat == attacker_seat else 1
    attacker.events[SUICIDES if victim_seat == attacker_seat else FRAGS] += 1


@compiled
def burn(game: Record, cells: Records, seat: int) -> None:
    if game.tic % BURN_EVERY_TICS:
        return
    player = game.players[seat]
    cell = body_cell(game, cells, player.place)
    if cell.burn and player.height <= cell.floor and not is_protected(game, player):
        hurt(game, seat, seat, int(cell.burn), 0j)
