"""A ViZDoom scenario's .cfg file, with its WADs checked. No engine is needed here."""

import re
from dataclasses import dataclass
from pathlib import Path

from combobot.engine.files import assets
from combobot.engine.files.game_files import GameFiles
from combobot.engine.files.organiser import located_files
from combobot.support.errors import BadInput
from combobot.support.files import read_text

CENTER = "defend_the_center"
_PATH_LINE = re.compile(r"(?im)^[ \t]*doom_?(scenario|game)_?path\b.*$")


@dataclass(frozen=True)
class Scenario:
    name: str
    files: GameFiles
    settings: str  # This is the file without the lines that name WADs.

    @classmethod
    def find(cls, name: str) -> "Scenario":
        """Take a file's path, or the name of a scenario that comes with vizdoom."""
        path = Path(name)
        if path.suffix.lower() != ".cfg":
            bundled = {one.stem: one for one in assets.scenario("").glob("*.cfg")}
            if name.lower() not in bundled:
                raise BadInput(f"vizdoom has no scenario {name!r}: name one, or a .cfg file")
            path = bundled[name.lower()]
        text = read_text(path, "scenario")
        wad, iwad = located_files(text, path)
        if wad is None:
            raise BadInput(f"scenario {path} has no doom_scenario_path")
        return cls(path.stem, GameFiles.checked(wad, iwad), _PATH_LINE.sub("", text))
