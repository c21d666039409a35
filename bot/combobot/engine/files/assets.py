"""Where the game's files lie, found without importing vizdoom."""

import os
from importlib.util import find_spec
from pathlib import Path

from combobot.support.errors import BadInput

_SYSTEM_WAD_FOLDERS = ("/usr/share/games/doom", "/usr/local/share/games/doom", "/usr/share/doom")


def _vizdoom_folder() -> Path:
    spec = find_spec("vizdoom")
    if spec is None or spec.origin is None:
        raise BadInput("the vizdoom package is missing: reinstall combobot")
    return Path(spec.origin).parent


def freedoom() -> Path:
    return _vizdoom_folder() / "freedoom2.wad"


def stock_bots() -> Path:
    return _vizdoom_folder() / "bots.cfg"


def scenario(name: str) -> Path:
    """Find a file in vizdoom's folder of scenarios."""
    return _vizdoom_folder() / "scenarios" / name


def default_wad() -> Path:
    return scenario("cig.wad")


def find_wad(name: str) -> Path | None:
    """Look for a WAD by name, in any letter case, where vizdoom and Doom ports keep them."""
    folders = [
        ".",
        os.environ.get("DOOMWADDIR", ""),
        *os.environ.get("DOOMWADPATH", "").split(os.pathsep),
        str(scenario("")),
        *_SYSTEM_WAD_FOLDERS,
    ]
    for folder in filter(None, folders):
        for path in sorted(Path(folder).glob("*.[wW][aA][dD]")):
            if path.name.lower() == name.lower():
                return path.absolute()
    return None
