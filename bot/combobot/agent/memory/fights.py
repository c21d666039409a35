"""Which way the fights are, and how they have gone.

The match's pace tells a duel from a crowd, a small map from a large one, and rivals who aim from
those who do not.
"""

from combobot.agent.memory.percept import Percept
from combobot.world.geometry import vector
from combobot.world.observation import Status
from combobot.world.records import Record, compilable
from combobot.world.scene import Pace

FADING = 0.015  # This share of the evidence for a direction is lost in each tic.
SURE_SIGHTINGS = 1.5  # Sightings whose scores add up to this make us sure.
SURE_PANS = 6.0
SILENCE = 0.001  # A sound this quiet counts as silence.

FIRST_TICS = 350  # A match starts as if nothing had happened for this long.
MEMORY_TICS = 4000


class FightDirection(Record):
    """It points to where we last glimpsed enemies and, if we hear, to where the noise is."""

    seen: complex
    heard: complex
    facing: complex


@compilable
def follow_direction(
    fights: FightDirection, percept: Percept, facing_deg: float, fragged: bool, sees_ourselves: bool
) -> complex:
    """Return the direction relative to the view. Doubtful sightings count too."""
    facing, left, right = vector(facing_deg), percept.sound_left, percept.sound_right
    fights.seen *= 0.0 if fragged else 1 - FADING
    for index in range(0 if sees_ourselves else percept.enemy_count):
        seen = percept.enemies[index]
        fights.seen += facing * vector(seen.bearing_deg, seen.score)
    # Two ears tell only left from right. Our glances round add up to a direction.
    # The sound follows a turn about half a tic late.
    ears, fights.facing = 0.5 * (facing + fights.facing), facing
    fights.heard *= 1 - FADING
    fights.heard += ears * 1j * ((right - left) / (right + left + SILENCE))
    way = _sureness(fights.seen, SURE_SIGHTINGS) + _sureness(fights.heard, SURE_PANS)
    return _sureness(way, 1.0) * facing.conjugate()


@compilable
def _sureness(evidence: complex, enough: float) -> complex:
    return evidence * (1 / max(abs(evidence), enough))


@compilable
def follow_pace(pace: Pace, before: Status, now: Status, tic: int, enemies: int) -> None:
    pace.tics += 1
    gain = 1 / min(FIRST_TICS + pace.tics, MEMORY_TICS)
    frags, deaths = max(now.frags - before.frags, 0), now.deaths - before.deaths
    rival_frags = max(now.rival_frags - before.rival_frags - deaths, 0)
    pace.enemy_share += gain * (min(enemies, 1) - pace.enemy_share)
    pace.crowd_share += gain * ((1 if enemies > 1 else 0) - pace.crowd_share)
    pace.damage_rate += gain * (now.damage_taken - before.damage_taken - pace.damage_rate)
    pace.frag_rate += gain * (frags - pace.frag_rate)
    pace.death_rate += gain * (deaths - pace.death_rate)
    pace.rival_frag_rate += gain * (rival_frags - pace.rival_frag_rate)
    if frags:
        pace.frag_tic = tic
    if rival_frags:
        pace.rival_frag_tic = tic
