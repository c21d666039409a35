"""What only the critic learns: who is near, hurt or protected, and what kind of game it is."""

import math

from combobot.agent.ace.choices import place_of
from combobot.agent.ace.features import nearness
from combobot.agent.ace.features_6 import near_miss
from combobot.world.geometry import direction_of
from combobot.world.observation import PROTECTED_TICS
from combobot.world.weapons import PISTOL, PLASMA_RIFLE
from combobot_training.ace.sandbox.compiling import compiled, length
from combobot_training.ace.sandbox.state import MISSILES, NOBODY, PLAYERS, Record, Records
from combobot_training.ace.sandbox.world.weapons import READY, SPEED

SAME_PLAYER_UNITS = 150.0


@compiled
def tell_critic(game: Record, client: Record, out: Records) -> None:
    """New inputs are only ever appended, so that a stored critic trains on."""
    rules = game.rules
    out[14] = rules.players / PLAYERS
    out[15] = (rules.learners - 1) / (rules.players - 1)
    out[16] = rules.bot_skill
    out[17] = math.log(game.level.columns * game.level.rows / 100_000)
    out[18] = rules.rockets_only
    out[19] = rules.sight_range - 1
    out[20] = rules.auto_aim
    out[24] = not client.life.deciding
    out[25] = rules.respawn_delay_tics / 350
    if client.life.deciding:
        _tell_players(game, client.seat, out)
        _tell_targets(game, client, out[7:])
        _tell_missiles(game, client.seat, out[21:])
    else:
        out[31] = (game.players[client.seat].spawn_tic - game.tic) / 175


@compiled
def _tell_players(game: Record, seat: int, out: Records) -> None:
    player, rules = game.players[seat], game.rules
    out[13] = _protection(game, player)
    for number in range(rules.players):
        other, offset = game.players[number], game.players[number].place - player.place
        if number != seat and other.alive:
            near = nearness(length(offset))
            out[0] = max(out[0], 2 * near)
            out[1] += 2 * near**2 * (1 - _protection(game, other))
            out[2] += 2 * near**2 * _frailty(other)
            out[3] += near**2 * (player.velocity * direction_of(offset).conjugate()).real / 4
            out[4] += 2 / PLAYERS
            aim = (other.command.facing * -direction_of(offset).conjugate()).real
            threat = 3 * near * max(0.0, 8 * aim - 7) * (other.gun.weapon > PISTOL)
            if number < rules.learners:
                out[26] += near * aim
                out[27] += threat
                out[28] += threat * (other.gun.phase == READY)
                out[29] += (other.gun.weapon > PISTOL) / (rules.learners - 1)
                out[30] += _frailty(other) / (rules.learners - 1)
            elif other.bot.enemy == seat:
                out[5] += 2 * near
                out[6] += threat
        elif number != seat:
            out[31] += (other.spawn_tic - game.tic) / 175 / (rules.players - 1)


@compiled
def _tell_targets(game: Record, client: Record, out: Records) -> None:
    """Write the truth about the enemy that the learner aims at, and then about its nearest."""
    scene = client.life.scene
    for index in range(scene.enemy_count):
        enemy = scene.enemies[index]
        place = game.players[client.seat].place + place_of(enemy) * client.life.facing
        nearest, nearest_units = NOBODY, SAME_PLAYER_UNITS + 0.2 * enemy.range_units
        for number in range(game.rules.players):
            units = length(game.players[number].place - place)
            if number != client.seat and units < nearest_units:
                nearest, nearest_units = number, units
        aimed_at = enemy.track == client.life.pilot.decision.track
        for rank, wanted in enumerate((aimed_at, index == 0)):
            if wanted and nearest != NOBODY and game.players[nearest].alive:
                other = game.players[nearest]
                out[3 * rank] = _frailty(other)
                out[3 * rank + 1] = math.sqrt(_protection(game, other))
                out[3 * rank + 2] = other.gun.weapon > PISTOL


@compiled
def _tell_missiles(game: Record, seat: int, out: Records) -> None:
    """Write the threat of others' missiles, the promise of our own, and how near our own are."""
    for number in range(MISSILES):
        missile = game.missiles[number]
        if not missile.weapon:
            continue
        weight = 0.25 if missile.weapon == PLASMA_RIFLE else 1.5
        if missile.owner != seat:
            out[0] += weight * _threat(game, missile, game.players[seat])
            continue
        out[2] += weight * nearness(length(missile.place - game.players[seat].place))
        for other in range(game.rules.players):
            if other != seat and game.players[other].alive:
                out[1] += weight * _threat(game, missile, game.players[other])


@compiled
def _threat(game: Record, missile: Record, player: Record) -> float:
    closing = missile.way * SPEED[missile.weapon] - player.velocity
    return (_protection(game, player) == 0) * near_miss(player.place - missile.place, closing)


@compiled
def _frailty(player: Record) -> float:
    return float(max(0.0, 1.5 - (player.health + player.armor / 2) / 100))


@compiled
def _protection(game: Record, player: Record) -> float:
    """The share of a player's spawn protection that is left."""
    return float(max(0, player.spawn_tic + game.rules.protected_tics - game.tic) / PROTECTED_TICS)
