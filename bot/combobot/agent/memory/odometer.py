"""How we move, worked out from our own commands and the picture."""

from collections import deque
from collections.abc import Callable

from combobot.agent.memory.stillness import STILL_CHANGE, Stillness
from combobot.world.controls import Controls, wrap_deg
from combobot.world.geometry import LOOK_DOWN_LIMIT_DEG, LOOK_UP_LIMIT_DEG, bearing_of, vector
from combobot.world.observation import OWN_STEP_LAG_TICS, Observation
from combobot.world.scene import Motion, Scene

# The engine's physics, for each tic.
THRUST_UNITS = 1.5625
FRICTION = 0.90625

TOUCHING_UNITS = 24.0  # A wall starts to slow us at this free distance.
WALL_DRAG = 0.3
PUSHING_TICS = 10  # A run needs this long to show in the picture.
NEW_WAY_DEG = 50.0  # A way this far from all that were blocked gets a fresh try.
MAX_LAG_TICS = 12
CLEAR_PITCH_DEG = 8.0  # The depth network can often tell this pitch from a level view.
STEEP_PITCH_DEG = 25.0  # It can nearly always tell this one.
LOOK_EVIDENCE = 8


class Odometer:
    """Call `follow` with each scene, and `acted` with the controls that answered it."""

    def __init__(self) -> None:
        # These two outlast a life.
        self._lag_tics = Motion().lag_tics
        self._look_evidence = 0
        self.reset()

    def reset(self) -> None:
        self._look_evidence = max(self._look_evidence, 0)  # A wrong verdict costs one life at most.
        self._stillness = Stillness()
        self._thrusts = deque([0j] * OWN_STEP_LAG_TICS, OWN_STEP_LAG_TICS)
        self._velocity = self._place = 0j
        self._facing_deg = self._pitch_deg = 0.0
        self._pushing_tics = self._stuck_tics = self._idle_tics = 0
        self._tried_deg: list[float] = []  # The ways that we have run since the picture stopped.
        self._tic: int | None = None
        self._pulled_tic: int | None = None
        self._ready = self._still = False

    def acted(self, controls: Controls) -> None:
        self._facing_deg = wrap_deg(self._facing_deg + controls.turn_deg)
        pitch_deg = self._pitch_deg + controls.look_deg
        self._pitch_deg = min(max(pitch_deg, -LOOK_DOWN_LIMIT_DEG), LOOK_UP_LIMIT_DEG)
        legs = complex(controls.forward, controls.right)
        self._thrusts.append(legs * vector(self._facing_deg, THRUST_UNITS))
        self._pushing_tics = self._pushing_tics + 1 if legs else 0
        self._note_way(self._facing_deg + bearing_of(legs) if legs else None)
        if controls.attack and self._ready and self._idle_tics > MAX_LAG_TICS:
            self._pulled_tic = self._tic
        self._idle_tics = 0 if controls.attack or controls.weapon_slot else self._idle_tics + 1

    def check(self, observation: Observation, scene: Scene) -> None:
        """Compare our estimates with a frame that has just had a depth pass."""
        self._check_pitch(scene.pitch_deg)
        self._check_progress(observation, scene)

    def follow(self, observation: Observation, free_units: Callable[[complex], float]) -> Motion:
        """`free_units` tells how far we could walk along a velocity, before this step."""
        tics = 1 if self._tic is None else min(max(observation.tic - self._tic, 1), MAX_LAG_TICS)
        self._tic = observation.tic
        self._time_the_trigger(observation)
        stuck = self._still and self._pushing_tics >= PUSHING_TICS
        if stuck:
            self._stuck_tics += tics
        elif not self._still:  # During a fresh try the count is kept, in case that fails too.
            self._stuck_tics = 0
        facing, before = vector(self._facing_deg), self._place
        for _ in range(tics):
            self._velocity += self._thrusts[-min(self._lag_tics, OWN_STEP_LAG_TICS)]
            room = min(1.0, free_units(self._velocity) / TOUCHING_UNITS)
            self._velocity *= 0.0 if stuck else 1 - WALL_DRAG * (1 - room)
            self._place += self._velocity
            self._velocity *= FRICTION
        return Motion(
            velocity=(self._place - before) / tics / facing,
            place=self._place,
            facing_deg=self._facing_deg,
            stuck_tics=self._stuck_tics if stuck else 0,
            lag_tics=self._lag_tics,
            pitch_deg=self._pitch_deg,
            free_look=self._look_evidence > -LOOK_EVIDENCE,
        )

    def _note_way(self, way_deg: float | None) -> None:
        """Being stuck holds for the ways that we have tried, and says nothing about a new one."""
        if way_deg is None:
            self._tried_deg, self._stuck_tics = [], 0
        elif not self._still:
            self._tried_deg = [way_deg]
        elif all(abs(wrap_deg(way_deg - tried)) > NEW_WAY_DEG for tried in self._tried_deg):
            self._tried_deg.append(way_deg)
            self._pushing_tics = 1

    def _time_the_trigger(self, observation: Observation) -> None:
        """Measure the lag: the weapon stops being ready when the world applies our pull."""
        self._ready = observation.status.attack_ready
        if self._pulled_tic is not None and not self._ready:
            if (lag_tics := observation.tic - self._pulled_tic) <= MAX_LAG_TICS:
                self._lag_tics += (lag_tics > self._lag_tics) - (lag_tics < self._lag_tics)
            self._pulled_tic = None

    def _check_pitch(self, seen_deg: float) -> None:
        """Find out whether the host forbids looking up and down, which it does not announce."""
        if abs(self._pitch_deg) < CLEAR_PITCH_DEG or self._look_evidence <= -LOOK_EVIDENCE:
            return
        if (followed := seen_deg / self._pitch_deg) > 0.35:
            self._look_evidence += 1
        elif followed < 0.2 and abs(self._pitch_deg) >= STEEP_PITCH_DEG:
            self._look_evidence -= 1

    def _check_progress(self, observation: Observation, scene: Scene) -> None:
        frame_deg = self._facing_deg + float(scene.walk.bearings_deg.mean())
        change = self._stillness.change(observation.frame, observation.tic, frame_deg)
        if change is not None:
            self._still = change < STILL_CHANGE
