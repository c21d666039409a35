"""The one small record in which every decision ends."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Controls:
    """One tic of input. The default is safe: it stands still and holds fire."""

    run: bool = False
    turn_deg: float = 0.0  # positive turns right
    look_deg: float = 0.0  # positive looks up
    attack: bool = False
    use: bool = False


def wrap_deg(angle_deg: float) -> float:
    """The same direction, in [-180, 180]."""
    return (angle_deg + 180.0) % 360.0 - 180.0
