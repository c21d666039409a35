"""Trace: follow a wall. It finds the doors, lifts and gaps that cannot be seen from afar."""

import random
from dataclasses import dataclass

import numpy as np

from combobot.combos.combo import Run
from combobot.combos.steering import drive
from combobot.world.plane import bearing_of
from combobot.world.scene import Scene


@dataclass(frozen=True)
class Trace:
    name: str = "trace"
    tics: int = 105
    room_units: float = 90.0  # a direction with less is the wall
    most_inward_deg: float = 70.0
    gain: float = 0.5
    lean_deg: float = 10.0  # into the wall
    look_deg: float = 25.0  # towards it
    side_tics: int = 700  # the wall stays on one side for so long

    def run(self, scene: Scene, rng: random.Random) -> Run:
        side = 1 if scene.known.lonely_tics // self.side_tics % 2 else -1
        heading_deg = bearing_of(scene.motion.velocity)
        sweep_deg = side * np.arange(self.most_inward_deg, -180, -5)
        if (units := scene.known.around.units).min() > self.room_units:
            heading_deg = float(scene.known.around.bearings_deg[units.argmin()])
        for _ in range(self.tics):
            around = scene.known.around
            free = np.interp(heading_deg + sweep_deg, around.bearings_deg, around.units, period=360)
            walls = np.flatnonzero(free < self.room_units)
            if len(walls):
                beyond = np.flatnonzero(free[walls[0] :] >= self.room_units)
                way = walls[0] + beyond[0] if len(beyond) else -1
                heading_deg += self.gain * float(sweep_deg[way if walls[0] < 4 else 0])
            elif around.units.min() < self.room_units:
                heading_deg += self.gain * float(sweep_deg[0])
            turn_deg = heading_deg + side * self.look_deg
            scene = yield drive(scene, heading_deg + side * self.lean_deg, turn_deg)
            heading_deg -= turn_deg
            if scene.motion.stuck_tics > 9:
                return
