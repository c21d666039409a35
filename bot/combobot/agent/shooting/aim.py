"""Where to point a weapon so that shot and enemy meet."""

import math
from dataclasses import dataclass

from combobot.world.controls import wrap_deg
from combobot.world.geometry import bearing_of, clamped, vector
from combobot.world.observation import OWN_STEP_LAG_TICS
from combobot.world.records import compilable
from combobot.world.scene import Enemy, Motion

EYE_UNITS = 41.0
BULLET_UNITS = 36.0  # Bullets and missiles leave us at these heights.
MISSILE_UNITS = 32.0
MAX_SPEED = 20.0  # No player runs more map units in a tic.

# Where free look is off, the engine auto-aims whatever `sv_noautoaim` says. It traces straight
# ahead and then this far to each side, and a missile follows the first trace that meets a player.
AUTO_AIM_DEG = 5.625
AUTO_AIM_UNITS = 1024.0
# A trace this near to a player's middle surely meets it, and one this far away surely does not.
SURE_HIT_UNITS = 12.0
SURE_MISS_UNITS = 26.0


@dataclass(frozen=True)
class Aim:
    lag_lead: float = 0.9  # We apply this share of the lead that the network's lag calls for.
    flight_lead: float = 0.45  # We apply less for a missile's flight, since enemies change course.
    most_flight_tics: float = 16.0
    # Rockets go this share of the way from the enemy's middle to its feet, so that a miss still
    # bursts nearby.
    feet_share: float = 0.7


@compilable
def aim_at(
    aim: Aim, enemy: Enemy, speed: float, motion: Motion, feet: bool, lead_share: float = 1.0
) -> tuple[float, float]:
    """Return the turn and the look, in degrees, that point a weapon at the enemy.

    Its missile flies at `speed`, which is 0 for bullets.
    """
    way = vector(enemy.bearing_deg)
    theirs = way * complex(0.0, clamped(enemy.rightward_speed, -MAX_SPEED, MAX_SPEED))
    # A shot leaves before anyone moves in its tic. The frame already shows some of our steps
    # that the world has yet to apply.
    our_tics = min(motion.lag_tics, OWN_STEP_LAG_TICS) - 1
    lead = aim.lag_lead * (theirs * (motion.lag_tics - 1) - motion.velocity * our_tics)
    at_launch = way * max(enemy.range_units, 2 * abs(lead)) + lead
    if speed:
        flight_tics = min(enemy.range_units / speed, aim.most_flight_tics)
        lead += lead_share * aim.flight_lead * flight_tics * theirs
    range_units = max(enemy.range_units, 2 * abs(lead))
    drop_units = EYE_UNITS - (MISSILE_UNITS if speed else BULLET_UNITS)
    look_deg = enemy.elevation_deg + math.degrees(math.atan2(drop_units, range_units))
    turn_deg = bearing_of(way * range_units + lead)
    if speed and not motion.free_look and abs(at_launch) < AUTO_AIM_UNITS:
        level = abs(look_deg) <= enemy.half_height_deg
        turn_deg = _allowing_for_auto_aim(turn_deg, at_launch, level)
    if feet:
        look_deg -= aim.feet_share * enemy.half_height_deg
    return turn_deg, look_deg


@compilable
def _allowing_for_auto_aim(turn_deg: float, enemy_place: complex, level: bool) -> float:
    """Return the nearest turn whose lead the engine leaves alone.

    A missile climbs or dives only if a trace meets the enemy. So unless the enemy is `level`
    with us, the lead must stay within its body.
    """
    enemy_deg = bearing_of(enemy_place)
    lead_deg = wrap_deg(turn_deg - enemy_deg)
    hit_deg = math.degrees(math.atan2(SURE_HIT_UNITS, abs(enemy_place)))
    miss_deg = math.degrees(math.atan2(SURE_MISS_UNITS, abs(enemy_place)))
    size_deg = abs(lead_deg)
    if level:  # Between these two leads, a side trace would turn the missile back.
        inner_deg, outer_deg = max(hit_deg, AUTO_AIM_DEG - miss_deg), AUTO_AIM_DEG + miss_deg
        if inner_deg < size_deg < outer_deg:
            size_deg = inner_deg if size_deg - inner_deg < outer_deg - size_deg else outer_deg
    else:
        size_deg = min(size_deg, hit_deg)
    return wrap_deg(enemy_deg + math.copysign(size_deg, lead_deg))
