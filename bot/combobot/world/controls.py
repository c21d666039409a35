"""The one small record in which every decision ends."""

import math
from dataclasses import dataclass, replace


@dataclass(frozen=True, slots=True)
class Controls:
    """One tic of input. The default is safe: it stands still and holds fire.

    The engine turns first, so `forward` and `right` are meant for the view after the turn.
    """

    forward: float = 0.0  # from -1 to 1, a share of the running speed
    right: float = 0.0  # likewise; the two are capped separately
    turn_deg: float = 0.0  # positive turns right
    look_deg: float = 0.0  # positive looks up
    attack: bool = False
    use: bool = False
    weapon_slot: int | None = None  # to change to
    jump: bool = False  # it reaches a ledge of 60 units, where the host allows it

    @classmethod
    def running(cls, heading_deg: float, turn_deg: float = 0.0) -> "Controls":
        """At full speed, which is highest on a diagonal. Both angles are from the present view."""
        angle = math.radians(heading_deg - turn_deg)
        forward, right = math.cos(angle), math.sin(angle)
        most = max(abs(forward), abs(right))
        return cls(forward / most, right / most, turn_deg)

    def turning(self, turn_deg: float) -> "Controls":
        """With another turn, and the legs going where they went."""
        effort = max(abs(self.forward), abs(self.right))
        heading_deg = self.turn_deg + math.degrees(math.atan2(self.right, self.forward))
        legs = self.running(heading_deg, turn_deg)
        return replace(
            self, forward=effort * legs.forward, right=effort * legs.right, turn_deg=turn_deg
        )


def wrap_deg(angle_deg: float) -> float:
    """The same direction, in [-180, 180]."""
    return (angle_deg + 180.0) % 360.0 - 180.0
