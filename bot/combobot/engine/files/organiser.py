"""The `_vizdoom.cfg` that a competition's organiser drops into the working directory.

We read what we need of it ourselves. Left to the engine, it would override our settings.
"""

import os
from dataclasses import dataclass
from pathlib import Path

from combobot.engine.files import assets
from combobot.engine.names import Address
from combobot.engine.setup import GameFiles
from combobot.support.errors import BadInput
from combobot.support.files import read_text

FILE = Path("_vizdoom.cfg")
_MODES = {"player": True, "asyncplayer": False}  # is it synchronous?


@dataclass(frozen=True)
class Organiser:
    host: str | None = None
    wad: Path | None = None
    iwad: Path | None = None
    synchronous: bool = False

    @classmethod
    def read(cls, path: Path = FILE) -> "Organiser":
        return cls.parse(read_text(path, "the file"), path) if path.exists() else cls()

    @classmethod
    def parse(cls, text: str, path: Path) -> "Organiser":
        values = _settings(text)
        mode = values.get("mode", "ASYNC_PLAYER")
        synchronous = _MODES.get(mode.lower().replace("_", ""))
        if synchronous is None:
            raise BadInput(f"{path}: mode must be ASYNC_PLAYER or PLAYER, not {mode!r}")
        host = _host(values.get("gameargs", "").split(), path)
        return cls(host, *located_files(text, path), synchronous)

    def files(self, wad: Path | None, iwad: Path | None) -> GameFiles:
        """The user's files, else the organiser's, else the bundled ones."""
        return GameFiles.checked(wad or self.wad, iwad or self.iwad)


def write_here(address: Address, files: GameFiles) -> Path:
    """Write the file that makes a competition entry join this host."""
    links = files.linked_here()  # the engine reads even an absolute path as a relative one
    FILE.write_text(
        f"doom_scenario_path = {links.wad}\n"
        + ("" if files.iwad == assets.freedoom() else f"doom_game_path = {links.iwad}\n")
        + f"mode = ASYNC_PLAYER\nwindow_visible = False\ngame_args += -join {address}\n"
    )
    return FILE.absolute()


def located_files(text: str, path: Path) -> tuple[Path | None, Path | None]:
    """The WAD and the IWAD that any of the engine's configuration files names."""
    values = _settings(text)
    return (
        _located(values.get("doomscenariopath"), path, assets.scenario("")),
        _located(values.get("doomgamepath"), path, assets.freedoom().parent),
    )


def _settings(text: str) -> dict[str, str]:
    values: dict[str, str] = {}
    for line in text.split("\n"):
        key, is_setting, value = line.partition("=")
        if is_setting and not key.lstrip().startswith("#"):
            name = key.rstrip().removesuffix("+").strip().lower().replace("_", "")
            earlier = values.get(name, "") if key.rstrip().endswith("+") else ""
            values[name] = f"{earlier} {_unquoted(value.split(' #')[0].strip())}".strip()
    return values


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] in "'\"" else value


def _host(words: list[str], path: Path) -> str | None:
    def after(option: str) -> str | None:
        lowered = [word.lower() for word in words]
        if option not in lowered:
            return None
        index = lowered.index(option) + 1
        if index == len(words) or words[index][0] in "+-":
            raise BadInput(f"{path}: in game_args, {option} has no value")
        return words[index]

    host, port = after("-join"), after("-port")
    return f"{host}:{port}" if host and port and ":" not in host else host


def _located(value: str | None, path: Path, bundled: Path) -> Path | None:
    """Beside the file, or else among vizdoom's own, as the engine has it."""
    if not value:
        return None
    name = value.replace("\\", "/")
    candidates = (path.parent / name, bundled / name)
    return next((one for one in candidates if os.path.exists(one)), candidates[0])  # noqa: PTH110
