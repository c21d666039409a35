"""Where to point a weapon so that shot and enemy meet."""

import math
from dataclasses import dataclass

from combobot.world.observation import OWN_STEP_LAG_TICS
from combobot.world.plane import bearing_of, vector
from combobot.world.scene import Enemy, Motion
from combobot.world.weapons import Weapon

EYE_UNITS = 41.0
BULLET_UNITS = 36.0  # the heights at which shots leave us
MISSILE_UNITS = 32.0
MAX_SPEED = 20.0


@dataclass(frozen=True)
class Aim:
    lag_lead: float = 0.9  # shares of the full lead
    flight_lead: float = 0.45  # an enemy seldom keeps its course
    most_flight_tics: float = 16.0
    feet_share: float = 0.7  # of half an enemy's height: a rocket that misses still bursts nearby

    def at(self, enemy: Enemy, weapon: Weapon, motion: Motion, feet: bool) -> tuple[float, float]:
        """The turn and the look, in degrees."""
        way = vector(enemy.bearing_deg)
        theirs = way * complex(0, min(max(enemy.rightward_speed, -MAX_SPEED), MAX_SPEED))
        # Shots leave before anyone moves in their tic, and the frame foresees some of our steps.
        our_tics = min(motion.lag_tics, OWN_STEP_LAG_TICS) - 1
        lead = self.lag_lead * (theirs * (motion.lag_tics - 1) - motion.velocity * our_tics)
        if weapon.speed:
            flight_tics = min(enemy.range_units / weapon.speed, self.most_flight_tics)
            lead += self.flight_lead * flight_tics * theirs
        range_units = max(enemy.range_units, 2 * abs(lead))
        drop_units = EYE_UNITS - (MISSILE_UNITS if weapon.speed else BULLET_UNITS)
        look_deg = enemy.elevation_deg + math.degrees(math.atan2(drop_units, range_units))
        if feet:
            look_deg -= self.feet_share * enemy.half_height_deg
        return bearing_of(way * range_units + lead), look_deg
