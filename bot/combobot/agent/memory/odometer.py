"""How we move, worked out from our own commands and the picture."""

from typing import Annotated, Any

from combobot.agent.memory.percept import UNKNOWN, Percept
from combobot.agent.memory.surroundings import Surroundings, free_units
from combobot.world.controls import held_legs, wrap_deg
from combobot.world.geometry import (
    LOOK_DOWN_LIMIT_DEG,
    LOOK_UP_LIMIT_DEG,
    bearing_of,
    clamped,
    vector,
)
from combobot.world.observation import OWN_STEP_LAG_TICS
from combobot.world.records import Record, compilable
from combobot.world.scene import USUAL_LAG_TICS, Motion

# The engine's physics, for each tic.
THRUST_UNITS = 1.5625
FRICTION = 0.90625

TOUCHING_UNITS = 24.0  # A wall starts to slow us at this free distance.
WALL_DRAG = 0.3
STILL_CHANGE = 0.22  # A picture that changes less stands still.
PUSHING_TICS = 10  # A run needs this long to show in the picture.
NEW_WAY_DEG = 50.0  # A way this far from all that were blocked gets a fresh try.
MAX_LAG_TICS = 12
CLEAR_PITCH_DEG = 8.0  # The depth network can often tell this pitch from a level view.
STEEP_PITCH_DEG = 25.0  # It can nearly always tell this one.
LOOK_EVIDENCE = 8
_THRUSTS = 16
_TRIES = 8


class Host(Record):
    """What we have found out about a host, which announces neither."""

    extra_lag_tics: int  # The lag is this much over the usual one.
    look_evidence: int  # It is negative if the host seems to forbid looking up and down.


class Odometer(Record):
    velocity: complex
    facing_deg: float
    pitch_deg: float
    heading_deg: float  # We last ran this way.
    legs: complex
    # The last tics' thrusts lie in a ring. Those that are `pending` have not been followed yet.
    thrusts: Annotated[list[complex], _THRUSTS]
    thrust_count: int
    pending: int
    still: bool
    pushing_tics: int
    stuck_tics: int
    tried_deg: Annotated[list[float], _TRIES]  # We have run these ways since the picture stopped.
    tried_count: int
    # These time the trigger.
    ready: bool
    idle_tics: int
    pulled: bool
    pulled_tics: int


@compilable
def acted(odometer: Odometer, controls: Any) -> None:
    odometer.facing_deg = wrap_deg(odometer.facing_deg + controls.turn_deg)
    pitch_deg = odometer.pitch_deg + controls.look_deg
    odometer.pitch_deg = clamped(pitch_deg, -LOOK_DOWN_LIMIT_DEG, LOOK_UP_LIMIT_DEG)
    odometer.legs = complex(controls.forward, controls.right)
    _push(odometer, odometer.legs)
    if odometer.legs == 0:
        odometer.pushing_tics = odometer.tried_count = odometer.stuck_tics = 0
    else:
        odometer.heading_deg = odometer.facing_deg + bearing_of(odometer.legs)
        odometer.pushing_tics += 1
        _note_way(odometer)
    if controls.attack and odometer.ready and odometer.idle_tics > MAX_LAG_TICS:
        odometer.pulled, odometer.pulled_tics = True, 0
    odometer.idle_tics = 0 if controls.attack or controls.weapon_slot else odometer.idle_tics + 1


@compilable
def _push(odometer: Odometer, legs: complex) -> None:
    thrust = legs * vector(odometer.facing_deg, THRUST_UNITS)
    odometer.thrusts[odometer.thrust_count % _THRUSTS] = thrust
    odometer.thrust_count += 1
    odometer.pending += 1


@compilable
def _note_way(odometer: Odometer) -> None:
    """Being stuck holds for the ways that we have tried, and says nothing about a new one."""
    if not odometer.still:
        odometer.tried_count = 0
    for number in range(odometer.tried_count):
        if abs(wrap_deg(odometer.heading_deg - odometer.tried_deg[number])) <= NEW_WAY_DEG:
            return
    odometer.tried_deg[odometer.tried_count] = odometer.heading_deg
    odometer.tried_count += 1
    if odometer.still:
        odometer.pushing_tics = 1


@compilable
def check(odometer: Odometer, host: Host, percept: Percept) -> None:
    """Compare our estimates with a frame that has just had a depth pass."""
    if percept.picture_change != UNKNOWN:
        odometer.still = percept.picture_change < STILL_CHANGE
    if abs(odometer.pitch_deg) >= CLEAR_PITCH_DEG and host.look_evidence > -LOOK_EVIDENCE:
        followed = percept.pitch_deg / odometer.pitch_deg
        if followed > 0.35:
            host.look_evidence += 1
        elif followed < 0.2 and abs(odometer.pitch_deg) >= STEEP_PITCH_DEG:
            host.look_evidence -= 1


@compilable
def follow(
    odometer: Odometer, host: Host, percept: Percept, tics: int, walls: Surroundings, motion: Motion
) -> None:
    """Bring `motion` up to date after this many tics."""
    _time_the_trigger(odometer, host, percept.status.attack_ready, tics)
    tics, lag_tics = min(tics, MAX_LAG_TICS), USUAL_LAG_TICS + host.extra_lag_tics
    for _ in range(tics - odometer.pending):  # In a tic that we missed, the held keys moved us.
        _push(odometer, held_legs(odometer.legs))
    odometer.pending = 0
    stuck = odometer.still and odometer.pushing_tics >= PUSHING_TICS
    if stuck:
        odometer.stuck_tics += tics
    elif not odometer.still:  # During a fresh try the count is kept, in case that fails too.
        odometer.stuck_tics = 0
    place, velocity = motion.place, odometer.velocity
    first = odometer.thrust_count - tics + 1 - min(lag_tics, OWN_STEP_LAG_TICS)
    grounded = not percept.status.airborne  # In the air there is neither thrust nor friction.
    for number in range(first, first + tics):
        if grounded:
            velocity += odometer.thrusts[number % _THRUSTS]
        room = min(1.0, free_units(walls, place, velocity) / TOUCHING_UNITS)
        velocity *= 0.0 if stuck else 1 - WALL_DRAG * (1 - room)
        place += velocity
        if grounded:
            velocity *= FRICTION
    odometer.velocity = velocity
    motion.velocity = (place - motion.place) * vector(-odometer.facing_deg, 1 / tics)
    motion.place, motion.facing_deg = place, odometer.facing_deg
    motion.stuck_tics, motion.lag_tics = odometer.stuck_tics if stuck else 0, lag_tics
    motion.pitch_deg, motion.free_look = odometer.pitch_deg, host.look_evidence > -LOOK_EVIDENCE


@compilable
def _time_the_trigger(odometer: Odometer, host: Host, ready: bool, tics: int) -> None:
    """Measure the lag: the weapon stops being ready when the world applies our pull."""
    odometer.ready = ready
    odometer.pulled_tics += tics
    if odometer.pulled and not ready:
        odometer.pulled = False
        error_tics = odometer.pulled_tics - USUAL_LAG_TICS - host.extra_lag_tics
        # An answer after a missed tic may have come sooner. Single steps follow the median.
        if odometer.pulled_tics <= MAX_LAG_TICS and (tics == 1 or odometer.pending == tics):
            host.extra_lag_tics += min(max(error_tics, -1), 1)
