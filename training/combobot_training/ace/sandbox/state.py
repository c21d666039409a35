"""The records that hold a game. Compiled code gets each by reference, and reads it by attribute.

Places are complex numbers in map units, with the map's y axis flipped so that angles run clockwise,
as the agent's do. A direction is a complex number of length 1.
"""

from typing import Any

import numpy as np

from combobot.world.weapons import WEAPON_COUNT

Record = Any  # One element of an array of the types below.
Records = Any

PLAYERS = 8
MISSILES = 32
ITEMS = 192
SPAWNS = 32
TELEPORTS = 64
DOORS = 64
BARRELS = 48  # With the players, they must fit in the bits of one number.
MAX_LAG_TICS = 4
MAX_RESPAWN_DELAY_S = 60
NOBODY = -1
FAR_AWAY = 1e5

CELL_UNITS = 8.0
RADIUS_UNITS = 16.0
HEIGHT_UNITS = 56.0
STEP_UNITS = 24.0
SOLID = 20_000  # The floor height of a wall.
PILLAR, RAILING = 255, 254  # A railing or a window stops only bodies.

# What happens to a learner during a step. Its reward is a weighted sum of these.
EVENTS = (
    *("frags", "suicides", "damage", "deaths", "dead_s"),
    *("weapons", "new_ground", "turns", "self_damage", "switches", "jumps"),
    "lost_lead",  # A death, shared among the rivals.
)
(
    FRAGS, SUICIDES, DAMAGE, DEATHS, DEAD_S, NEW_WEAPONS, NEW_GROUND, TURNS, SELF_DAMAGE, SWITCHES,
    JUMPS, LOST_LEAD,
) = range(len(EVENTS))  # fmt: skip


def record(**fields: Any) -> np.dtype[np.void]:
    """A field is a type, or a type and a count."""
    return np.dtype(list(fields.items()), align=True)


CELL = record(
    floor="i2",
    ceiling="i2",
    clear_cells="u1",  # How far away the nearest cell of other heights is.
    door="u1",  # Doors and teleports are numbered from 1.
    teleport="u1",
    teleport_way="u1",  # A teleport takes only those who cross it this way, in 256ths of a circle.
    wall_deg="u1",  # The direction of the wall that blocks this cell.
    burn="u1",  # The damage of its floor.
    # In the bodies' grid this is a barrel's number, from 1, or `PILLAR`. In the other, `RAILING`.
    obstacle="u1",
    mirror="?",
    lift="?",
    near_item="?",
)

# A decoy is scenery that the detector takes for a pickup.
ITEM = record(place="c16", height="f8", type="i8", back_tic="i8", decoy="?")

BARREL = record(
    place="c16",
    height="f8",
    health="i8",
    burst_tic="i8",  # This is 0 until it has been destroyed.
    owner="i8",  # Whoever destroyed it gets the credit for its blast.
)

# A map is two grids of cells in one shared array: the first is for sight lines and missiles, and
# the second for bodies, in which every wall is thickened by a player's radius.
LEVEL = record(
    first_cell="i8",
    columns="i8",
    rows="i8",
    spawn_count="i8",
    spawn_places=("c16", SPAWNS),
    spawn_facings=("c16", SPAWNS),
    teleport_places=("c16", TELEPORTS),
    teleport_facings=("c16", TELEPORTS),
    has_mirrors="?",
    barrel_count="i8",
    barrels=(BARREL, BARRELS),
    last_burst_tic="i8",  # After this tic, no barrel's fuse is burning.
    item_count="i8",
    items=(ITEM, ITEMS),
)

RULES = record(
    players="i8",
    learners="i8",  # They take the first seats, and built-in bots the rest.
    bot_skill="f8",  # From 0 to 1.
    respawn_delay_tics="i8",
    host_start="i8",  # A spectating host stands on this start. A lockstep game has none.
    lag_tics="i8",
    missed_share="f8",  # Of the tics, which the learners miss.
    protected_tics="i8",  # Spawn protection lasts this long.
    mirror_share="f8",  # Of the walls, which are mirrors besides the map's own.
    jumping="?",
    auto_aim="?",
    rockets_only="?",
    sight_range="f8",  # How far the learners see, as a multiple of the `rpnmini` models' reach.
    protection_visibility="f8",  # How plainly spawn protection shows. With 0 it does not.
    end_tic="i8",
    seed="i8",  # It decides which walls look open, and which ways blocked.
)

COMMAND = record(
    facing="c16",
    thrust="c16",  # The shares of the running thrust, already turned to the map's axes.
    slope="f8",  # The rise of a missile for each unit that it flies.
    attack="?",
    jump="?",
    weapon="i8",  # The one to change to, or 0.
)

GUN = record(
    weapon="i8",
    next_weapon="i8",
    phase="i8",
    phase_tics="i8",  # Until the phase ends.
    refires="i8",
)

BOT = record(
    enemy="i8",
    dodged="i8",  # The missile that it is backing away from.
    aim="c16",  # It turns towards this.
    side="f8",
    side_tic="i8",  # It strafes to the same side at least until then.
    wary_tic="i8",  # Until then it steps off no ledge.
    sway="f8",
    reacted="?",
    ready_tic="i8",
    pain_tic="i8",  # Each point of damage that it takes adds a tic of pain.
    last_place="c16",
    goal="c16",
    goal_item="i8",
    goal_tic="i8",  # When it gives its goal up.
    straight="?",  # It believes that it can walk straight to its goal.
    course="c16",
    course_tic="i8",
    probe_units="f8",  # It changes course when a wall is this near.
)

PLAYER = record(
    place="c16",
    velocity="c16",
    height="f8",
    fall_speed="f8",  # It is negative on the way up.
    airborne="?",
    jump_tics="i8",  # The engine's own counter. It can jump when this is 0.
    turned="c16",  # How a teleport has turned it in this tic, or has undone a turn of its own.
    frozen_tic="i8",  # After a teleport, it can neither run nor turn up to this tic.
    frozen_facing="c16",
    has_chainsaw="?",  # It then takes the fist's place.
    alive="?",
    spawn_tic="i8",  # Of this life or, for the dead, of the next.
    health="i8",
    armor="i8",
    armor_share="f8",
    held=("u1", WEAPON_COUNT),
    ammo=("i8", 5),
    frags="i8",
    deaths="i8",
    damage_taken="i8",  # This and the next three count over the match, as the engine's do.
    damage_dealt="i8",
    hits="i8",
    hits_taken="i8",
    events=("f8", len(EVENTS)),
    command=COMMAND,
    gun=GUN,
    bot=BOT,
)

MISSILE = record(
    weapon="i8",  # 0 marks a free record.
    owner="i8",
    place="c16",
    height="f8",
    way="c16",
    slope="f8",
    spray_tics="i8",  # From a BFG ball's burst until its rays.
)

GAME = record(
    tic="i8",
    rules=RULES,
    level=LEVEL,
    door_open_until=("i8", DOORS),
    players=(PLAYER, PLAYERS),
    missiles=(MISSILE, MISSILES),
)
