"""The record of a learner's own process: the runtime's records, and what its sensors keep."""

from itertools import accumulate
from typing import Annotated, Any

import numpy as np

from combobot.agent.ace import features_6
from combobot.agent.ace.choices import DIRECTIONS
from combobot.agent.ace.pilot import Pilot
from combobot.agent.memory.life import Known, Life, Match
from combobot.agent.memory.percept import THINGS, Percept
from combobot.agent.memory.tracker import TrackerSettings
from combobot.agent.shooting.shoot import Gunnery
from combobot.world.records import layout
from combobot.world.scene import AROUND, Thing
from combobot_training.ace.sandbox.state import (
    COMMAND,
    EVENTS,
    ITEMS,
    MAX_LAG_TICS,
    PLAYERS,
    record,
)

EARLIER_FRAMES = 14
CRITIC_INPUTS = 32

# After a step, each learner has one row of numbers, whose parts start at these places.
(
    INPUTS_START, CRITIC_START, PROGRESS_START, EVENTS_START,
    NEW_LIFE,  # This is its first decision of a life.
    WAITING,  # It is dead, or cannot move yet, so its choice will be ignored.
    MATCH_OVER,  # Another match follows.
    ROW_SIZE,
) = accumulate((0, features_6.SIZE, CRITIC_INPUTS, DIRECTIONS, len(EVENTS), 1, 1, 1))  # fmt: skip
PART_STARTS = INPUTS_START, CRITIC_START, PROGRESS_START, EVENTS_START, NEW_LIFE, ROW_SIZE

_NUMBERS = {bool: "?", int: "i4", float: "f8", complex: "c16"}


def dtype_of(kind: type) -> Any:
    """Lay out a record or a dataclass of the runtime's. A name becomes a number."""
    if kind in _NUMBERS:
        return _NUMBERS[kind]
    fields: dict[str, Any] = {}
    for name, (part, length) in layout(kind).items():
        if part is str:
            fields[f"{name}_number"] = "i4"
        elif length:  # numba has no nested array of booleans.
            fields[name] = "u1" if part is bool else dtype_of(part), length
        else:
            fields[name] = dtype_of(part)
    return record(**fields)


class _Knowledge(Known):
    novelties: Annotated[list[float], AROUND]
    floor_safeties: Annotated[list[float], AROUND]


class _Scene(Life):
    """This adds the few things that the ace reads of a `Scene`, and that the memory lacks."""

    known: _Knowledge
    things: Annotated[list[Thing], THINGS]
    thing_count: int


# The sight's errors about one enemy last for some frames.
ERRORS = record(reach_units="f8", range="f8", across="f8", sparks="f8", seen_tic="i8")

LIFE = record(
    scene=dtype_of(_Scene),
    pilot=dtype_of(Pilot),
    percept=dtype_of(Percept),
    spawn_tic="i8",
    deciding="?",
    facing="c16",  # This is the view on the map. The world learns of it after the lag.
    pitch_deg="f8",
    commands=(COMMAND, MAX_LAG_TICS),
    escape_tics="i8",
    alert="?",  # A threat was in the last frame that it looked at.
    errors=(ERRORS, PLAYERS),  # Those of its own seat are about its reflection.
    false_alarm_place="c16",
    false_alarm_score="f8",
    false_alarm_tic="i8",
    item_seen_tics=("i4", ITEMS),
    passes="i8",
    earlier_tics=("i8", EARLIER_FRAMES),
    earlier_places=("c16", EARLIER_FRAMES),
    earlier_facings=("c16", EARLIER_FRAMES),
    new_ground_tics=("i4", 1024),  # Each square counts as new ground again from this tic on.
)

# Zeros start a life or a match, so the parts lie in the order in which they are forgotten.
CLIENT = record(
    life=LIFE,
    match=dtype_of(Match),
    knows_burns="?",  # It has learnt the colour of the floors that hurt.
    game="i8",
    seat="i8",
    tracker=dtype_of(TrackerSettings),
    gunnery=dtype_of(Gunnery),
)
WORD = np.dtype(np.int64)
LIFE_WORDS, MATCH_WORDS, CLIENT_WORDS = (
    size // WORD.itemsize
    for size in (LIFE.itemsize, CLIENT.fields["game"][1], CLIENT.itemsize)  # type: ignore[index]
)
