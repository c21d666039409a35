"""A networked client's lag, imitated in a lockstep game.

A real client sees its own turn in the next frame, while the world applies its action some tics
later. Here actions wait in a queue, and the scene is corrected for the turns that are waiting.
"""

from collections import deque
from dataclasses import replace

from combobot.world.controls import Controls
from combobot.world.observation import Observation
from combobot.world.scene import Scene, Sight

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
        return replace(
            scene,
            enemies=tuple(
                replace(
                    e,
                    bearing_deg=e.bearing_deg - turn_deg,
                    elevation_deg=e.elevation_deg - look_deg,
                )
                for e in scene.enemies
            ),
            openings=tuple(
                replace(o, bearing_deg=o.bearing_deg - turn_deg) for o in scene.openings
            ),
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
