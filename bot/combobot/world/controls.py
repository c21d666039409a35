"""The one small record in which every decision ends."""

from dataclasses import dataclass, replace

from combobot.world.geometry import bearing_of, vector
from combobot.world.records import compilable

HELD_FORWARD, HELD_RIGHT = 1.0, 0.8  # A held movement key gives this share of the running speed.
USE_UNITS = 48.0  # A door or a switch is within reach at this free distance.


@dataclass(frozen=True, slots=True)
class Controls:
    """One tic of input. The default is safe: it stands still and holds fire.

    The engine turns first, so `forward` and `right` are meant for the view after the turn.
    """

    forward: float = 0.0  # This is a share of the running speed, from -1 to 1.
    right: float = 0.0  # It has the same range, and the engine caps the two separately.
    turn_deg: float = 0.0  # Positive turns right.
    look_deg: float = 0.0  # Positive looks up.
    attack: bool = False
    use: bool = False
    weapon_slot: int | None = None  # We change to the weapon in this slot.
    jump: bool = False  # A jump reaches a ledge of 60 units, where the host allows it.

    @classmethod
    def running(cls, heading_deg: float, turn_deg: float = 0.0) -> "Controls":
        """Run at full speed, which is highest on a diagonal. Angles are from the present view."""
        legs = running_legs(heading_deg - turn_deg)
        return cls(legs.real, legs.imag, turn_deg)

    def turning(self, turn_deg: float) -> "Controls":
        """Return these controls with another turn, but the same movement over the ground."""
        effort = max(abs(self.forward), abs(self.right))
        heading_deg = self.turn_deg + bearing_of(complex(self.forward, self.right))
        legs = self.running(heading_deg, turn_deg)
        return replace(
            self, forward=effort * legs.forward, right=effort * legs.right, turn_deg=turn_deg
        )


@compilable
def wrap_deg(angle_deg: float) -> float:
    """Return the same direction as an angle in [-180, 180]."""
    return (angle_deg + 180.0) % 360.0 - 180.0


@compilable
def running_legs(heading_deg: float) -> complex:
    """Return `forward + right * 1j` for a run at full speed."""
    way = vector(heading_deg)
    return way * (1 / max(abs(way.real), abs(way.imag)))


@compilable
def held_legs(legs: complex) -> complex:
    """Return the part of `forward + right * 1j` that held keys give, which a missed tic keeps."""
    forward = HELD_FORWARD * round(legs.real / HELD_FORWARD)
    return complex(forward, HELD_RIGHT * round(legs.imag / HELD_RIGHT))
