"""The settings of a person's window. This loads no engine."""

import re
from dataclasses import dataclass

from combobot.support.errors import BadInput

# The engine has a fixed list of resolutions. These are the ones that are large enough to play in.
SIZES = (
    *("640x360", "800x450", "1024x576", "1280x720", "1600x900", "1920x1080"),
    *("640x400", "800x500", "1024x640", "1280x800", "1600x1000"),
    *("640x480", "800x600", "1024x768", "1280x960", "1400x1050", "1600x1200"),
)
DEFAULT_SIZE = "1280x720"
MOUSE_SPEEDS = 0.05, 20.0


@dataclass(frozen=True)
class Window:
    size: str = DEFAULT_SIZE
    mouse_speed: float = 1.0
    sound: bool = True

    @classmethod
    def checked(cls, size: str, mouse_speed: float, sound: bool) -> "Window":
        plain = re.sub(r"\s*[x\N{MULTIPLICATION SIGN}]\s*", "x", size.strip().lower())
        if plain not in SIZES:
            raise BadInput(f"the window cannot be {size[:40]!r}: choose {', '.join(SIZES)}")
        slowest, fastest = MOUSE_SPEEDS
        if not slowest <= mouse_speed <= fastest:
            raise BadInput(f"--mouse-speed is {slowest:g} to {fastest:g}, not {mouse_speed:g}")
        return cls(plain, mouse_speed, sound)
