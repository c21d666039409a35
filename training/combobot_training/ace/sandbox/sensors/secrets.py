"""What only the critic learns: who is near, hurt or protected, and what kind of game it is."""

import math

from combobot.agent.ace.features import PISTOL, PLASMA_RIFLE, nearness
from combobot.world.observation import PROTECTED_TICS
from combobot_training.ace.sandbox.compiling import compiled, length, unit
from combobot_training.ace.sandbox.state import MISSILES, PLAYERS, Record, Records
from combobot_training.ace.sandbox.world.weapons import SPEED

NEAR_MISS_UNITS = 70.0
FORESIGHT_TICS = 30.0


@compiled
def tell_secrets(game: Record, seat: int, out: Records) -> None:
    player, client, rules = game.players[seat], game.clients[seat], game.rules
    out[:] = 0.0
    for number in range(rules.players):
        other, offset = game.players[number], game.players[number].place - player.place
        if number != seat and other.alive:
            near = nearness(length(offset))
            out[0] = max(out[0], 2 * near)
            out[1] += 2 * near**2 * (1 - _protection(game, other))
            out[2] += 2 * near**2 * _frailty(other)
            out[3] += near**2 * (player.velocity * unit(offset).conjugate()).real / 4
            out[4] += 2 / PLAYERS
            if number >= rules.learners and other.bot.enemy == seat:
                aim = (other.command.facing * -unit(offset).conjugate()).real
                out[5] += 2 * near
                out[6] += 3 * near * max(0.0, 8 * aim - 7) * (other.gun.weapon > PISTOL)
    for rank, number in enumerate((client.target, client.listed[0])):
        if 0 <= number < PLAYERS:
            other = game.players[number]
            out[7 + 3 * rank] = other.alive * _frailty(other)
            out[8 + 3 * rank] = math.sqrt(_protection(game, other))
            out[9 + 3 * rank] = other.gun.weapon > PISTOL
    out[13] = _protection(game, player)
    out[14] = rules.players / PLAYERS
    out[15] = (rules.learners - 1) / (rules.players - 1)
    out[16] = rules.bot_skill
    out[17] = math.log(game.level.columns * game.level.rows / 100_000)
    out[18] = rules.rockets_only
    out[19] = rules.acuity - 1
    out[20] = rules.auto_aim
    _tell_missiles(game, seat, out[21:])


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
    """This is 1 if both keep their course and meet, and falls with the gap between them."""
    offset = player.place - missile.place
    closing = missile.way * SPEED[missile.weapon] - player.velocity
    tics = (offset * closing.conjugate()).real / max(length(closing) ** 2, 1.0)
    gap = length(offset - min(max(tics, 0.0), FORESIGHT_TICS) * closing) / NEAR_MISS_UNITS
    return float((_protection(game, player) == 0) / (1 + gap**2 + (tics / FORESIGHT_TICS) ** 2))


@compiled
def _frailty(player: Record) -> float:
    return float(max(0.0, 1.5 - (player.health + player.armor / 2) / 100))


@compiled
def _protection(game: Record, player: Record) -> float:
    """The share of a player's spawn protection that is left."""
    return float(min(max(0.0, 1 - (game.tic - player.spawn_tic) / PROTECTED_TICS), 1.0))
