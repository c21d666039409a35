"""As little memory as the paper's Combo-Actions need: tracked enemies, and whether we were hit."""

from collections.abc import Callable
from dataclasses import replace

from combobot.agent.memory import tracker
from combobot.agent.memory.memory import Memory
from combobot.agent.memory.percept import Percept
from combobot.lockstep.lag import REAL_LAG_TICS
from combobot.world.controls import Controls
from combobot.world.geometry import vector
from combobot.world.observation import Observation
from combobot.world.scene import Motion, Scene

SENSES = frozenset(("last_choice", "view"))  # These feature sets read nothing else.


class ShortMemory(Memory):
    """It runs the runtime's tracker alone, with the engine's velocity in place of the odometer."""

    def __init__(self, settings: tracker.TrackerSettings, velocity: Callable[[], complex]) -> None:
        self._settings, self._velocity, self._percept = settings, velocity, Percept()
        self.reset()

    def reset(self) -> None:
        self._tracker, self._motion = tracker.Tracker(), Motion(lag_tics=REAL_LAG_TICS)
        self.tracked, self._health = (), 0

    @property
    def wants_depth_pass(self) -> bool:
        """Shoot reads no distances, and has the next tic too if it sees its enemy in this one."""
        return all(enemy.unseen_tics for enemy in self.tracked)

    def acted(self, controls: Controls) -> None:
        self._motion.facing_deg += controls.turn_deg
        self._motion.pitch_deg += controls.look_deg

    def follow(self, observation: Observation, scene: Scene) -> Scene:
        motion, percept = self._motion, self._percept
        motion.place += self._velocity() * vector(motion.facing_deg)
        percept.enemies, percept.enemy_count = scene.enemies, len(scene.enemies)
        tracker.follow(self._tracker, self._settings, percept, motion, 1)
        tracks = [one for one in self._tracker.tracks if one.sightings]
        believed = (one.enemy for one in tracks if one.believed)
        self.tracked = tuple(e for e in believed if e.unseen_tics <= self._settings.bridge_tics)
        glimpses = tuple(one.enemy for one in tracks if not (one.believed or one.enemy.unseen_tics))
        hit, self._health = scene.status.health < self._health, scene.status.health
        known = replace(scene.known, hit=True) if hit else scene.known
        return replace(scene, enemies=self.tracked, glimpses=glimpses, motion=motion, known=known)
