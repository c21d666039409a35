"""Whether a window can be opened. This loads no graphics library."""

import os
import sys

from combobot.support.errors import BadInput


def require_display(wanted_by: str) -> None:
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY"))):
        raise BadInput(f"{wanted_by} needs a display, and DISPLAY is not set")
