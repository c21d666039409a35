"""A networked client's lag, imitated in a lockstep game.

A real client sees its own turn in the next frame and its own step in the one after, while the world
applies its action some tics later. Here actions wait in a queue, and the scene is corrected for the
turns and steps that are waiting.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from combobot.world.controls import Controls
from combobot.world.geometry import bearing_of, vector
from combobot.world.observation import OWN_STEP_LAG_TICS
from combobot.world.scene import Enemy, Fan, Scene, Thing

Placed = TypeVar("Placed", Enemy, Thing)

REAL_LAG_TICS = 3
# A larger turn shows what is not in the frame yet, so it goes to the engine at once.
MAX_WAITING_DEG = 25.0


class Lag:
    def __init__(self, lag_tics: int, velocity: Callable[[], complex]) -> None:
        """A lockstep game has a lag of 1 by itself."""
        self._velocity = velocity
        self._foreseen_tics = max(0, lag_tics - OWN_STEP_LAG_TICS)
        self._waiting = deque([Controls()] * (lag_tics - 1))

    def corrected(self, scene: Scene) -> Scene:
        """The scene as a real client would see it, with our waiting turns and steps made."""
        if not self._waiting:
            return scene
        turn_deg = sum(controls.turn_deg for controls in self._waiting)
        look_deg = sum(controls.look_deg for controls in self._waiting)
        step = self._velocity() * self._foreseen_tics

        def shifted(one: Placed) -> Placed:
            place = vector(one.bearing_deg, one.range_units) - step
            return replace(
                one,
                bearing_deg=bearing_of(place) - turn_deg,
                elevation_deg=one.elevation_deg - look_deg,
                range_units=max(1.0, abs(place)),
            )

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
        early_deg = turn_deg
        for _ in range(len(self._waiting)):  # their legs must go where they would have gone
            waiting = self._waiting.popleft()
            self._waiting.append(replace(waiting.turning(early_deg), turn_deg=0.0))
            early_deg -= waiting.turn_deg
        return due.turning(due.turn_deg + turn_deg)
