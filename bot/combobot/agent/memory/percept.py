"""What the memory is given in one tic."""

from collections.abc import Sequence
from typing import Annotated

from combobot.world.geometry import WALK_COLUMNS
from combobot.world.observation import Status
from combobot.world.records import Record
from combobot.world.scene import Enemy, Thing

UNKNOWN = -1.0
ENEMIES, THINGS = 10, 24  # The sandbox has room for this many.


class Percept(Record):
    """In play it comes from the networks and the picture. The sandbox makes it up."""

    tic: int
    status: Status
    enemies: Annotated[Sequence[Enemy], ENEMIES]
    enemy_count: int
    things: Annotated[Sequence[Thing], THINGS]
    thing_count: int
    sound_left: float
    sound_right: float
    # The rest counts only in a depth pass. The columns go from left to right.
    column_count: int
    columns_deg: Annotated[Sequence[float], WALK_COLUMNS]
    walk_units: Annotated[Sequence[float], WALK_COLUMNS]
    floor_danger: Annotated[Sequence[float], WALK_COLUMNS]  # It is 1 for a floor that hurts.
    pitch_deg: float
    picture_change: float  # It is 0 for a picture that stands still, and may be `UNKNOWN`.
