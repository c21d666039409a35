"""A networked client's lag, imitated in a lockstep game.

A real client sees its own turn in the next frame, while the world applies its action some tics
later. Here actions wait in a queue, and the scene is corrected for the turns that are waiting.
"""

from collections import deque
from dataclasses import replace
from typing import TypeVar

from combobot.world.controls import Controls
from combobot.world.observation import Observation
from combobot.world.scene import Enemy, Fan, Scene, Sight, Thing

Placed = TypeVar("Placed", Enemy, Thing)

REAL_LAG_TICS = 3
# A larger turn shows what is not in the frame yet, so it goes to the engine at once.
MAX_WAITING_DEG = 25.0


class Lag:
    def __init__(self, sight: Sight, lag_tics: int) -> None:
        """A lockstep game has a lag of 1 by itself."""
        self._sight = sight
        self._waiting = deque([Controls()] * (lag_tics - 1))

    def see(self, observation: Observation) -> Scene:
        scene = self._sight.see(observation)
        turn_deg = sum(controls.turn_deg for controls in self._waiting)
        look_deg = sum(controls.look_deg for controls in self._waiting)
        if not turn_deg and not look_deg:
            return scene

        def shifted(one: Placed) -> Placed:
            bearing_deg, elevation_deg = one.bearing_deg - turn_deg, one.elevation_deg - look_deg
            return replace(one, bearing_deg=bearing_deg, elevation_deg=elevation_deg)

        return replace(
            scene,
            enemies=tuple(map(shifted, scene.enemies)),
            things=tuple(map(shifted, scene.things)),
            depth=Fan(scene.depth.bearings_deg - turn_deg, scene.depth.units),
            walk=Fan(scene.walk.bearings_deg - turn_deg, scene.walk.units),
            pitch_deg=scene.pitch_deg + look_deg,
        )

    def delayed(self, controls: Controls) -> Controls:
        """Take this tic's controls, and give those that the world is to apply now."""
        self._waiting.append(controls)
        due = self._waiting.popleft()
        turn_deg = sum(waiting.turn_deg for waiting in self._waiting)
        if abs(turn_deg) <= MAX_WAITING_DEG:
            return due
        self._waiting = deque(replace(waiting, turn_deg=0.0) for waiting in self._waiting)
        return replace(due, turn_deg=due.turn_deg + turn_deg)
