"""A networked client's lag, imitated in a lockstep game.

A real client sees its own turn in the next frame and its own step in the one after, while the world
applies its action some tics later. Here actions wait in a queue, and the scene is corrected for the
turns and steps that are waiting.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from combobot.agent.memory import arsenal
from combobot.world.controls import Controls
from combobot.world.geometry import bearing_of, vector
from combobot.world.observation import OWN_STEP_LAG_TICS
from combobot.world.scene import Enemy, Scene, Thing
from combobot.world.weapons import WEAPON_STATS, WEAPONS

Placed = TypeVar("Placed", Enemy, Thing)

REAL_LAG_TICS = 2
# A larger turn shows what is not in the frame yet, so it goes to the engine early. But it never
# overtakes a press of `use`, or a shot that has yet to leave.
MAX_WAITING_DEG = 25.0
RELOAD_DOUBT_TICS = 2  # Our estimate of a reload's end may be this late.


class Lag:
    def __init__(self, lag_tics: int, velocity: Callable[[], complex]) -> None:
        """A lockstep game has a lag of 1 by itself, so actions wait here for the rest."""
        self._velocity = velocity
        self._foreseen_tics = max(0, lag_tics - OWN_STEP_LAG_TICS)
        self._waiting = deque([Controls()] * (lag_tics - 1))
        self._arsenal = arsenal.Arsenal()
        self._windup_tics = WEAPON_STATS["pistol"].windup_tics
        self._in_order_tics = 0  # For this long, an early turn would overtake a shot or a press.

    def corrected(self, scene: Scene) -> Scene:
        """Return the scene as a real client would see it, with our waiting turns and steps made."""
        if not self._waiting:
            return scene
        arsenal.follow(self._arsenal, scene.status)
        self._windup_tics = WEAPON_STATS[WEAPONS[self._arsenal.weapon]].windup_tics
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
            depth=scene.depth.after_turn(turn_deg),
            walk=scene.walk.after_turn(turn_deg),
            pitch_deg=scene.pitch_deg + look_deg,
        )

    def delayed(self, controls: Controls) -> Controls:
        """Take this tic's controls, and give those that the world is to apply now."""
        self._waiting.append(controls)
        due = self._waiting.popleft()
        turn_deg = sum(waiting.turn_deg for waiting in self._waiting)
        in_order = self._in_order_tics > 0
        self._in_order_tics = max(self._in_order_tics - 1, self._tics_until_done(controls))
        if in_order or abs(turn_deg) <= MAX_WAITING_DEG:
            return due
        early_deg = turn_deg
        for _ in range(len(self._waiting)):  # Their steps must keep their directions.
            waiting = self._waiting.popleft()
            self._waiting.append(replace(waiting.turning(early_deg), turn_deg=0.0))
            early_deg -= waiting.turn_deg
        return due.turning(due.turn_deg + turn_deg)

    def _tics_until_done(self, controls: Controls) -> int:
        """Return for how many more tics these controls depend on where we face."""
        shot_tics = len(self._waiting) + self._windup_tics
        if controls.attack and self._arsenal.reload_tics <= shot_tics + RELOAD_DOUBT_TICS:
            return shot_tics
        return len(self._waiting) if controls.use else 0
