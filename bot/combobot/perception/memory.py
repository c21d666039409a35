"""All that one life knows beyond the present frame."""

from dataclasses import replace

from combobot.perception.arsenal import Arsenal
from combobot.perception.landmarks import Landmarks
from combobot.perception.odometer import Odometer
from combobot.perception.surroundings import Surroundings
from combobot.perception.tracker import Tracker, TrackerSettings
from combobot.world.controls import Controls
from combobot.world.observation import Observation
from combobot.world.plane import bearing_of, vector
from combobot.world.scene import Enemy, Recollection, Scene

BUMP_AFTER_TICS = 3
VANISHED_TICS = 45
REACHED_UNITS = 60.0
FRAG_NEWS_TICS = 8  # an enemy that vanishes this soon after a frag of ours is dead


class Memory:
    """Call `follow` with each scene, and `acted` with the controls that answered it."""

    def __init__(self, settings: TrackerSettings) -> None:
        self._tracker = Tracker(settings)
        self._odometer = Odometer()
        self.reset()

    def reset(self) -> None:
        self._tracker.reset()
        self._odometer.reset()
        self._surroundings, self._landmarks, self._arsenal = Surroundings(), Landmarks(), Arsenal()
        self.tracked: tuple[Enemy, ...] = ()  # before Shoot has doubted any
        self._facing_deg = self._heading_deg = 0.0
        self._last_enemy: tuple[Enemy, complex, int] | None = None
        self._lonely_tics = 0
        self._frags, self._frag_tic = 0, -FRAG_NEWS_TICS

    def acted(self, controls: Controls) -> None:
        self._tracker.turned(controls)
        self._odometer.acted(controls)
        self._facing_deg += controls.turn_deg
        self._heading_deg = self._facing_deg + bearing_of(complex(controls.forward, controls.right))

    def follow(self, observation: Observation, scene: Scene) -> Scene:
        surroundings = self._surroundings
        motion = self._odometer.follow(observation, scene, surroundings.around(self._facing_deg))
        scene = self._tracker.follow(replace(scene, motion=motion), observation.tic)
        self.tracked = scene.enemies
        self._lonely_tics = 0 if scene.enemies else self._lonely_tics + 1
        surroundings.follow(scene.walk, motion)
        if motion.stuck_tics and motion.stuck_tics % BUMP_AFTER_TICS == 0:
            surroundings.bumped(self._heading_deg)
        around = surroundings.around(motion.facing_deg)
        known = Recollection(
            around,
            surroundings.novelty(around, motion.facing_deg),
            self._landmarks.follow(scene, motion),
            self._vanished(scene, observation.tic),
            *self._arsenal.follow(scene.status),
            self._lonely_tics,
            surroundings.roamed_units(),
        )
        return replace(scene, known=known)

    def _vanished(self, scene: Scene, tic: int) -> Enemy | None:
        motion, facing = scene.motion, vector(scene.motion.facing_deg)
        if scene.status.frags > self._frags:
            self._frag_tic = tic
        self._frags = scene.status.frags
        if scene.enemies:
            enemy = min(scene.enemies, key=lambda one: abs(one.bearing_deg))
            place = motion.place + vector(enemy.bearing_deg, enemy.range_units) * facing
            self._last_enemy = (
                None if tic - self._frag_tic < FRAG_NEWS_TICS else (enemy, place, tic)
            )
        elif self._last_enemy is not None:
            enemy, place, seen_tic = self._last_enemy
            offset, tics = (place - motion.place) / facing, tic - seen_tic
            if tics <= VANISHED_TICS and abs(offset) > REACHED_UNITS:
                return replace(
                    enemy, bearing_deg=bearing_of(offset), range_units=abs(offset), unseen_tics=tics
                )
            self._last_enemy = None
        return None
