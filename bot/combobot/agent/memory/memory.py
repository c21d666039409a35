"""All that we know beyond the present frame."""

from dataclasses import replace
from functools import partial

from combobot.agent.memory.arsenal import Arsenal
from combobot.agent.memory.fight_direction import FightDirection
from combobot.agent.memory.hazards import Hazards
from combobot.agent.memory.mirrors import Mirrors
from combobot.agent.memory.odometer import Odometer
from combobot.agent.memory.pace import follow_pace
from combobot.agent.memory.pickups import PickupMemory
from combobot.agent.memory.surroundings import Surroundings
from combobot.agent.memory.tracker import Tracker, TrackerSettings
from combobot.world.controls import Controls, wrap_deg
from combobot.world.detections import DEPTH_PASS_TICS
from combobot.world.geometry import bearing_of, vector
from combobot.world.observation import Observation
from combobot.world.scene import Enemy, Knowledge, Scene

DEPTH_PASS_TURN_DEG = 25.0  # After such a turn, a depth pass comes early.
BUMP_AFTER_TICS = 3
VANISHED_TICS = 45
REACHED_UNITS = 60.0
AFTER_FRAG_TICS = 8  # An enemy that vanishes this soon after a frag of ours is taken for dead.


class Memory:
    """Call `follow` with each scene, and `acted` with the controls that answered it."""

    def __init__(self, settings: TrackerSettings, depth_pass_tics: int = DEPTH_PASS_TICS) -> None:
        self._depth_pass_tics = depth_pass_tics
        self._tracker = Tracker(settings)
        self._odometer = Odometer()
        self._hazards = Hazards()
        self._arsenal = Arsenal()
        self._pace, self._watched_tics = (0.0, 0.0), 0
        self.reset()

    def reset(self) -> None:
        """Forget this life. What we have learnt about the match stays."""
        self._tracker.reset()
        self._odometer.reset()
        self._arsenal.reset()
        self._surroundings, self._pickups = Surroundings(), PickupMemory()
        self._mirrors, self._fight_direction = Mirrors(), FightDirection()
        # These include the enemies that Shoot has given up on.
        self.tracked: tuple[Enemy, ...] = ()
        self._facing_deg = self._heading_deg = 0.0
        self._last_enemy: tuple[Enemy, complex, int] | None = None
        self._lonely_tics = self._health = 0
        self._tics_since_pass, self._pass_facing_deg = self._depth_pass_tics, 0.0
        self._frags, self._frag_tic = 0, -AFTER_FRAG_TICS

    @property
    def wants_depth_pass(self) -> bool:
        turned = abs(wrap_deg(self._facing_deg - self._pass_facing_deg)) > DEPTH_PASS_TURN_DEG
        return turned or self._tics_since_pass >= self._depth_pass_tics

    def acted(self, controls: Controls) -> None:
        self._tracker.turned(controls)
        self._odometer.acted(controls)
        self._arsenal.acted(controls)
        self._hazards.acted(controls)
        self._facing_deg += controls.turn_deg
        self._heading_deg = self._facing_deg + bearing_of(complex(controls.forward, controls.right))

    def follow(self, observation: Observation, scene: Scene) -> Scene:
        surroundings, depth_pass = self._surroundings, self.wants_depth_pass
        if depth_pass:
            self._tics_since_pass, self._pass_facing_deg = 0, self._facing_deg
            self._odometer.check(observation, scene)
            depth, walk = self._depth, self._walk = scene.depth, scene.walk
        else:  # The distances are those of the last pass, and we may have turned since.
            turned_deg = wrap_deg(self._facing_deg - self._pass_facing_deg)
            depth, walk = self._depth.after_turn(turned_deg), self._walk.after_turn(turned_deg)
        self._tics_since_pass += 1
        motion = self._odometer.follow(observation, surroundings.free_units)
        sightings = scene.enemies
        scene = replace(scene, depth=depth, walk=walk, motion=motion)
        scene = self._tracker.follow(scene, observation.tic)
        self.tracked = self._mirrors.real(scene)
        if self.tracked != scene.enemies:  # Our reflection must not count as a fight to go to.
            sightings = self.tracked
        walk = self._mirrors.walled(scene.walk, motion)
        if walk is not scene.walk or self.tracked != scene.enemies:
            scene = replace(scene, enemies=self.tracked, walk=walk)
        self._lonely_tics = 0 if scene.enemies else self._lonely_tics + 1
        self._watched_tics += 1
        self._pace = follow_pace(*self._pace, self._watched_tics, len(scene.enemies))
        surroundings.follow(motion)
        if depth_pass:
            danger = self._hazards.floors.danger(observation.frame)
            surroundings.add_view(scene.walk, motion.facing_deg, danger)
        if motion.stuck_tics and motion.stuck_tics % BUMP_AFTER_TICS == 0:
            surroundings.bumped(self._heading_deg)
        around = surroundings.around(motion.facing_deg)
        pickups = self._pickups.follow(scene, motion)
        weapon, arsenal = self._arsenal.follow(scene.status, pickups)
        known = Knowledge(
            around=around,
            novelty=partial(surroundings.novelty, around, motion.facing_deg),
            pickups=pickups,
            vanished=self._vanished(scene, observation.tic),
            weapon=weapon,
            arsenal=arsenal,
            lonely_tics=self._lonely_tics,
            roamed_units=surroundings.roamed_units(),
            hit=scene.status.health < self._health,
            peril=self._hazards.follow(observation, motion),
            lure=self._fight_direction.follow(observation, sightings, motion.facing_deg),
            reload_tics=self._arsenal.reload_tics,
            floor_safety=partial(surroundings.floor_safety, motion.facing_deg),
            enemy_share=self._pace[0],
            crowd_share=self._pace[1],
        )
        self._health = scene.status.health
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
                None if tic - self._frag_tic < AFTER_FRAG_TICS else (enemy, place, tic)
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
