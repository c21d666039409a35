"""The ways in which we can hurt ourselves: our own rockets, floors, and exits."""

from combobot.world.geometry import vector
from combobot.world.observation import Status
from combobot.world.records import Record, compilable
from combobot.world.scene import SUICIDE_CAUSES, USUAL_DEAD_TICS, HazardState, Motion
from combobot.world.weapons import ROCKET_LAUNCHER, WEAPON_SLOTS

BURN_EVERY_TICS = 32  # Floors hurt at this period, by the level's clock.
BURN_PHASE_TICS = 1
BURNS = (5, 10, 20)  # A floor does one of these amounts of damage, before armour takes its share.
ROCKET_TICS = 14  # After this long, our rocket is too far away to hurt us.
USE_TICS = 6

_OTHER, _ROCKET, _FLOOR, _EXIT = range(len(SUICIDE_CAUSES))
_ROCKETS = WEAPON_SLOTS[ROCKET_LAUNCHER] - 1


class Hazards(Record):
    """It outlasts a life. Each of its three dangers lasts for so many more frames."""

    rocket_frames: int
    burn_frames: int
    exit_frames: int
    burns: int
    safe_place: complex
    # This tic has shown that the floor under us is safe, or that it hurts.
    floor_is_safe: bool
    floor_hurts: bool
    exit_kills: bool
    dead_tics: int


@compilable
def follow(
    hazards: Hazards, before: Status, now: Status, tic: int, tics: int, motion: Motion,
    out: HazardState,
) -> None:  # fmt: skip
    """`before` is the status of the last frame in which we were alive, this many tics ago."""
    hazards.rocket_frames -= 1
    hazards.burn_frames -= 1
    hazards.exit_frames -= 1
    hazards.floor_is_safe = hazards.floor_hurts = False
    if now.deaths != before.deaths:
        hazards.exit_kills |= now.frags < before.frags and _cause(hazards) == _EXIT
        hazards.rocket_frames = hazards.burn_frames = hazards.exit_frames = hazards.burns = 0
        hazards.dead_tics, hazards.safe_place = tics, 0j
    else:
        if now.stocks[_ROCKETS] < before.stocks[_ROCKETS]:
            hazards.rocket_frames = ROCKET_TICS + 1
        if (tic - BURN_PHASE_TICS) % BURN_EVERY_TICS < tics:
            if before.health + before.armor - now.health - now.armor in BURNS:
                # A jump can miss one burn.
                hazards.burns, hazards.burn_frames = hazards.burns + 1, 2 * BURN_EVERY_TICS + 1
            else:
                hazards.burns, hazards.safe_place = 0, motion.place
            # A single burn may have been a bullet.
            hazards.floor_is_safe, hazards.floor_hurts = hazards.burns == 0, hazards.burns > 1
    out.cause, out.burns, out.exit_kills = _cause(hazards), hazards.burns, hazards.exit_kills
    out.safe_floor = (hazards.safe_place - motion.place) * vector(-motion.facing_deg)
    out.dead_tics = hazards.dead_tics if hazards.dead_tics else USUAL_DEAD_TICS


@compilable
def _cause(hazards: Hazards) -> int:
    if hazards.rocket_frames > 0:
        return _ROCKET
    if hazards.burn_frames > 0:
        return _FLOOR
    return _EXIT if hazards.exit_frames > 0 else _OTHER
