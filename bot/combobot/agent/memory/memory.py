"""The memory as the agent uses it: a frame's scene goes in, and one with all we know comes out."""

from dataclasses import fields, replace
from functools import cache, partial
from itertools import compress
from operator import attrgetter
from typing import Any, TypeVar

import numpy as np

from combobot.agent.memory import life, surroundings
from combobot.agent.memory.percept import Percept
from combobot.agent.memory.pictures import FloorColours, Stillness
from combobot.agent.memory.tracker import TrackerSettings
from combobot.world.controls import Controls, wrap_deg
from combobot.world.detections import DEPTH_PASS_TICS
from combobot.world.geometry import bearing_of, vector
from combobot.world.observation import Observation
from combobot.world.scene import AROUND, AROUND_BEARINGS_DEG, Enemy, Fan, Knowledge, Scene
from combobot.world.weapons import WEAPONS

Part = TypeVar("Part")

VANISHED_TICS = 45
REACHED_UNITS = 60.0
AFTER_FRAG_TICS = 8  # An enemy that vanishes this soon after a frag of ours is taken for dead.
SOON_READY_TICS = 9  # This long before a reload ends, a track has time to settle for the shot.


class Memory:
    """Call `follow` with each scene, and `acted` with the controls that answered it."""

    def __init__(self, settings: TrackerSettings, depth_pass_tics: int = DEPTH_PASS_TICS) -> None:
        self._settings, self._depth_pass_tics = settings, depth_pass_tics
        self.busy = False  # In a tic that has other work, a depth pass may wait for the next.
        self._match, self._floors, self._percept = life.Match(), FloorColours(), Percept()
        self.reset()

    def reset(self) -> None:
        """Forget this life. What we have learnt about the match stays."""
        self._life, self._stillness = life.Life(), Stillness()
        self.tracked: tuple[Enemy, ...] = ()  # These are the enemies of the last scene.
        self._last_enemy: tuple[Enemy, complex, int] | None = None

    @property
    def wants_depth_pass(self) -> bool:
        every_tics = max(self._depth_pass_tics, DEPTH_PASS_TICS + self.busy)
        return life.wants_depth_pass(self._life, every_tics)

    @property
    def reloads(self) -> bool:
        return self._life.known.reload_tics > SOON_READY_TICS

    def acted(self, controls: Controls) -> None:
        life.acted(self._life, self._match, controls)

    def follow(self, observation: Observation, scene: Scene) -> Scene:
        depth_pass, hazards = self.wants_depth_pass, self._match.hazards
        self._perceive(observation, scene, depth_pass)
        life.follow(self._life, self._match, self._settings, self._percept, depth_pass)
        life.report(self._life, self._match)
        if hazards.floor_is_safe or hazards.floor_hurts:
            self._floors.stood_on(observation.frame, hazards.floor_hurts)
        if depth_pass:
            self._depth, self._walk = scene.depth, scene.walk
        return self._described(scene)

    def _perceive(self, observation: Observation, scene: Scene, depth_pass: bool) -> None:
        percept, frame, walk = self._percept, observation.frame, scene.walk
        percept.tic, percept.status = observation.tic, scene.status
        percept.enemies, percept.enemy_count = scene.enemies, len(scene.enemies)
        percept.things, percept.thing_count = scene.things, len(scene.things)
        percept.sound_left, percept.sound_right = observation.sound
        if depth_pass:
            percept.columns_deg = walk.bearings_deg.tolist()
            percept.walk_units = walk.units.tolist()
            percept.column_count, percept.pitch_deg = len(walk.units), scene.pitch_deg
            percept.floor_danger = self._floors.danger(frame)
            middle_deg = (percept.columns_deg[0] + percept.columns_deg[-1]) / 2
            frame_deg = self._life.odometer.facing_deg + middle_deg
            percept.picture_change = self._stillness.change(frame, observation.tic, frame_deg)

    def _described(self, scene: Scene) -> Scene:
        now, known, motion = self._life, self._life.known, _copied(self._life.motion)
        self.tracked = tuple(map(_copied, now.enemies[: now.enemy_count]))
        # The distances are those of the last pass, and we may have turned since.
        turned_deg = wrap_deg(motion.facing_deg - now.pass_facing_deg)
        walk = self._walk.after_turn(turned_deg)
        if now.walls.glass_tics > 0:
            glass = [surroundings.glass_units(now.walls, motion, one) for one in walk.bearings_deg]
            walk = Fan(walk.bearings_deg, np.minimum(walk.units, glass, dtype=np.float32))
        glimpses = [
            _copied(track.enemy)
            for track in now.tracker.tracks[: now.tracker.slots]
            if track.sightings == 1 and not (track.believed or track.enemy.unseen_tics)
            if track.enemy.score >= self._settings.confirm_score
        ]
        around = Fan(AROUND_BEARINGS_DEG, np.fromiter(known.free_units, np.float32, AROUND))
        knowledge = Knowledge(
            around=around,
            novelty=partial(surroundings.novelty, now.walls, motion, around.units),
            pickups=tuple(map(_copied, known.pickups[: known.pickup_count])),
            vanished=self._vanished(),
            weapon=WEAPONS[known.weapon_number],
            arsenal=tuple(compress(WEAPONS, known.held)),
            lonely_tics=known.lonely_tics,
            roamed_units=known.roamed_units,
            hit=known.hit,
            hazards=_copied(known.hazards),
            fight_direction=known.fight_direction,
            reload_tics=known.reload_tics,
            floor_safety=partial(surroundings.floor_safety, now.walls, motion),
            pace=_copied(known.pace),
            missiles=tuple(map(_copied, known.missiles[: known.missile_count])),
        )
        depth = self._depth.after_turn(turned_deg)
        seen = scene.status, self.tracked, scene.things, depth, walk, scene.pitch_deg
        return Scene(*seen, tuple(glimpses), motion, knowledge)

    def _vanished(self) -> Enemy | None:
        motion, tic, frag_tic = self._life.motion, self._life.tic, self._match.pace.frag_tic
        if self.tracked:
            enemy = min(self.tracked, key=lambda one: abs(one.bearing_deg))
            place = motion.place + vector(motion.facing_deg + enemy.bearing_deg, enemy.range_units)
            dead = frag_tic and tic - frag_tic < AFTER_FRAG_TICS
            self._last_enemy = None if dead else (enemy, place, tic)
        elif self._last_enemy is not None:
            enemy, place, seen_tic = self._last_enemy
            offset, tics = (place - motion.place) * vector(-motion.facing_deg), tic - seen_tic
            if tics <= VANISHED_TICS and abs(offset) > REACHED_UNITS:
                return replace(
                    enemy, bearing_deg=bearing_of(offset), range_units=abs(offset), unseen_tics=tics
                )
            self._last_enemy = None
        return None


def _copied(part: Part) -> Part:
    """A scene must not change with the next tic. This is several times quicker than `copy`."""
    kind: Any = type(part)
    copy: Part = kind(*_values(kind)(part))
    return copy


@cache
def _values(kind: Any) -> Any:
    return attrgetter(*(one.name for one in fields(kind)))
