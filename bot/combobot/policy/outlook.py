"""What a run straight ahead would bring. The `paper` profile's Forward knows no other kind."""

from dataclasses import dataclass

import numpy as np

from combobot.combos.roam import Roam
from combobot.world.kinds import WEAPONS
from combobot.world.plane import vector
from combobot.world.scene import Scene

PICKUP_REACH_UNITS = 36.0


@dataclass(frozen=True)
class Outlook:
    free_units: float
    promise: float  # of this way, as a share of the best way's
    weapon: bool  # one that we lack lies on it

    @classmethod
    def of(cls, scene: Scene) -> "Outlook":
        known, free_units = scene.known, scene.walk.towards(0.0)
        prospects = Roam().prospects(scene)
        ahead = np.interp(0.0, known.around.bearings_deg, prospects)
        places = (
            vector(one.bearing_deg, one.range_units)
            for one in known.pickups
            if one.kind in WEAPONS and one.kind not in known.arsenal
        )
        weapon = any(
            abs(place.imag) < PICKUP_REACH_UNITS
            and 0 < place.real < free_units + PICKUP_REACH_UNITS
            for place in places
        )
        return cls(free_units, float(ahead / max(prospects.max(), 1.0)), weapon)
