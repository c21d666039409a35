"""A learner's percept, which the runtime's own `encode` turns into the network's input."""

import random

from combobot.agent.ace import features, recent
from combobot.agent.ace.features import ENEMIES, MISSILE, PLASMA_RIFLE, THINGS, WEAPON_COUNT
from combobot.agent.memory import pace
from combobot.world.scene import HazardState
from combobot.world.weapons import RAISE_TICS, WEAPON_STATS
from combobot_training.ace.sandbox.compiling import compiled, length, unit
from combobot_training.ace.sandbox.sensors.sight import (
    eye_place,
    in_view,
    is_believed,
    raised_score,
    remember_pickups,
)
from combobot_training.ace.sandbox.sensors.surroundings import look_at_walls, report_surroundings
from combobot_training.ace.sandbox.state import (
    DAMAGE,
    FRAGS,
    MISSILES,
    NOBODY,
    PLAYERS,
    SUICIDES,
    Record,
    Records,
)
from combobot_training.ace.sandbox.world.damage import SHORTEST_DEATH_TICS
from combobot_training.ace.sandbox.world.rays import sees
from combobot_training.ace.sandbox.world.weapons import AMMO_TYPE, READY, shots_left

for _function in (
    *(features.encode, features.encode_directions, features.encode_enemies),
    *(features.encode_things, features.encode_own_state, features.encode_recent),
    *(recent.follow, recent.follow_enemies, recent.sector_ahead),
    *(recent.follow_hotspots, recent.follow_targets, recent.target_slot, recent.argmin),
    *(features.encode_hotspots, features.encode_targets, pace.follow_pace),
    *(features.mark, features.nearness, features.openness),
    *(features.longest_way, features.course, features.burst_units),
):
    compiled(_function)

RELOAD_TICS = tuple(WEAPON_STATS[name].reload_tics for name in features.WEAPONS)
ASSUMED_DEAD_TICS = HazardState().dead_tics
SURE_SIGHTINGS = 1.5
MISSILE_REACH_UNITS = 600.0
MISSILE_FIND_CHANCE = 0.5
MISSILE_SCORE = 0.45


@compiled
def follow_status(game: Record, seat: int) -> None:
    """One tic of the agent's reckoning of its weapon, and of when it last saw an enemy."""
    player, client = game.players[seat], game.clients[seat]
    weapon, held = player.gun.weapon, 0
    for number in range(WEAPON_COUNT):
        held += player.held[number]
    ammo = player.ammo[AMMO_TYPE[weapon]]
    if weapon != client.last_weapon:
        client.reload_tics = RAISE_TICS
    elif held > client.last_held:
        client.reload_tics += 2 * RAISE_TICS
    elif ammo < client.last_ammo:
        client.reload_tics, client.fired = RELOAD_TICS[weapon], True
    else:
        client.reload_tics = 0 if player.gun.phase == READY else max(client.reload_tics - 1, 0)
    client.last_weapon, client.last_held, client.last_ammo = weapon, held, ammo
    enemies = 0
    for number in range(PLAYERS + 1):
        enemies += is_believed(client.tracks[number])
    client.lonely_tics = 0 if enemies else client.lonely_tics + 1
    client.watched_tics += 1
    client.enemy_share, client.crowd_share = pace.follow_pace(
        client.enemy_share, client.crowd_share, client.watched_tics, enemies
    )


@compiled
def observe(game: Record, cells: Records, seat: int, out: Records) -> None:
    player, client = game.players[seat], game.clients[seat]
    look_at_walls(game, cells, seat)
    report_surroundings(game, client)
    _report_enemies(client, eye_place(game, player))
    remember_pickups(game, cells, seat, client.percept.enemy_count > 0)
    _report_things(game, cells, seat)
    _report_status(game, player, client)
    recent.follow(client.recent, client.percept)
    out[:] = 0.0
    features.encode(client.percept, client.recent, out)


@compiled
def _report_enemies(client: Record, eye: complex) -> None:
    percept, back = client.percept, client.facing.conjugate()
    percept.enemy_count, last_units = 0, 0.0
    for rank in range(ENEMIES):
        nearest, nearest_units = NOBODY, 1e9
        for number in range(PLAYERS + 1):
            if is_believed(client.tracks[number]):
                units = length(client.tracks[number].place - eye)
                if last_units < units < nearest_units:
                    nearest, nearest_units = number, units
        client.listed[rank], last_units = nearest, nearest_units
        if nearest != NOBODY:
            track = client.tracks[nearest]
            percept.enemy_count += 1
            percept.enemy_track[rank] = track.number
            percept.enemy_place[rank] = (track.place - eye) * back
            speed = track.velocity * unit(track.place - eye).conjugate()
            percept.enemy_speed[rank] = speed + track.outward_error
            percept.enemy_hidden[rank] = track.unseen_tics > 0
            percept.enemy_protected[rank] = track.protected
            percept.enemy_targeted[rank] = nearest == client.target


@compiled
def _report_things(game: Record, cells: Records, seat: int) -> None:
    player, client = game.players[seat], game.clients[seat]
    percept, eye, back = client.percept, eye_place(game, player), client.facing.conjugate()
    percept.thing_count = 0
    for number in range(MISSILES):
        missile = game.missiles[number]
        if missile.weapon and not missile.spray_tics:
            offset = (missile.place - eye) * back
            chance = MISSILE_FIND_CHANCE * (1.5 if missile.weapon >= PLASMA_RIFLE else 1.0)
            found = (
                offset.real < MISSILE_REACH_UNITS and in_view(offset) and random.random() < chance
            )
            if found and sees(game, cells, player, missile.place, missile.height):
                _add_thing(percept, MISSILE, offset, raised_score(game, MISSILE_SCORE), 0)
    for number in range(len(client.marks)):
        mark = client.marks[number]
        if mark.forget_tic > game.tic:
            _add_thing(percept, mark.kind, (mark.place - eye) * back, mark.score, mark.stale_tics)


@compiled
def _add_thing(percept: Record, kind: int, place: complex, score: float, stale_tics: int) -> None:
    index = percept.thing_count
    if index < THINGS:
        percept.thing_kind[index], percept.thing_place[index] = kind, place
        percept.thing_score[index], percept.thing_stale_tics[index] = score, stale_tics
        percept.thing_count += 1


@compiled
def _report_status(game: Record, player: Record, client: Record) -> None:
    percept, back, new_life = (
        client.percept,
        client.facing.conjugate(),
        player.spawn_tic == game.tic,
    )
    percept.health, percept.armor, percept.weapon = player.health, player.armor, player.gun.weapon
    for weapon in range(WEAPON_COUNT):
        percept.held[weapon], percept.shots[weapon] = (
            player.held[weapon],
            shots_left(player, weapon),
        )
    percept.ready, percept.reload_tics = player.gun.phase == READY, client.reload_tics
    percept.damage_dealt = 0.0 if new_life else player.events[DAMAGE]
    percept.frags = 0.0 if new_life else player.events[FRAGS] - player.events[SUICIDES]
    percept.damage_taken = max(0, client.last_health - player.health)
    percept.fired, client.fired, client.last_health = client.fired, False, player.health
    if percept.frags > 0:
        client.fight_direction = 0j
    fights = client.fight_direction / max(length(client.fight_direction), SURE_SIGHTINGS)
    percept.fight_direction, percept.velocity = fights * back, client.velocity * back
    percept.last_heading, percept.last_trigger = client.heading * back, client.trigger
    percept.place, percept.facing = client.place, client.facing
    percept.stuck_tics, percept.burns = client.stuck_tics, player.burns
    percept.lonely_tics, percept.lag_tics = client.lonely_tics, game.rules.lag_tics
    percept.enemy_share, percept.crowd_share = client.enemy_share, client.crowd_share
    dead_tics = max(game.rules.respawn_delay_tics, SHORTEST_DEATH_TICS)
    percept.dead_tics = dead_tics if client.has_died else ASSUMED_DEAD_TICS
