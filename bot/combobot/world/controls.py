"""The one small record in which every decision ends."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Controls:
    """One tic of input. The default is safe: it stands still and holds fire."""

    forward: float = 0.0  # from -1 to 1, a share of the running speed
    right: float = 0.0  # likewise; the two are capped separately
    turn_deg: float = 0.0  # positive turns right
    look_deg: float = 0.0  # positive looks up
    attack: bool = False
    use: bool = False
    weapon_slot: int | None = None  # to change to


def wrap_deg(angle_deg: float) -> float:
    """The same direction, in [-180, 180]."""
    return (angle_deg + 180.0) % 360.0 - 180.0
