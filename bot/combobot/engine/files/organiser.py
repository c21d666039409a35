"""The `_vizdoom.cfg` that a competition's organiser drops into the working directory.

We read what we need of it ourselves, because the engine would let it override our settings.
"""

import logging
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from combobot.engine.files import assets
from combobot.engine.files.game_files import GameFiles
from combobot.engine.names import Address, Identity, colour_number, team_number
from combobot.support.errors import BadInput, naming
from combobot.support.files import read_text

log = logging.getLogger(__name__)

FILE = Path("_vizdoom.cfg")
MAX_TICRATE = 1000
_IS_SYNCHRONOUS = {"player": True, "asyncplayer": False}
_KEYS = ("doomscenariopath", "doomgamepath", "mode", "ticrate", "gameargs")
_FILE_SUFFIXES = {"-file": ".wad", "-deh": ".deh", "-bex": ".bex"}
_OPTIONS = ("-join", "-port", "-iwad", "+colorset", "+team", *_FILE_SUFFIXES)


@dataclass(frozen=True)
class Organiser:
    host: str | None = None
    wad: Path | None = None
    iwad: Path | None = None
    synchronous: bool = False
    more: tuple[Path, ...] = ()
    ticrate: int | None = None
    colour: int | None = None
    team: int | None = None
    ignored: tuple[str, ...] = ()  # These keys and engine arguments are not obeyed.

    @classmethod
    def read(cls, path: Path = FILE) -> "Organiser":
        found = cls.parse(read_text(path, "the file"), path) if path.exists() else cls()
        if found.ignored:
            log.warning("%s: ignoring %s", path, ", ".join(found.ignored)[:400])
        return found

    @classmethod
    def parse(cls, text: str, path: Path) -> "Organiser":
        with naming(path):
            return cls._parse(text, path)

    @classmethod
    def _parse(cls, text: str, path: Path) -> "Organiser":
        values, spellings = _settings(text)
        mode = values.get("mode", "ASYNC_PLAYER")
        synchronous = _IS_SYNCHRONOUS.get(_plain(mode))
        if synchronous is None:
            raise BadInput(f"mode must be ASYNC_PLAYER or PLAYER, not {mode!r}")
        options = _options(values.get("gameargs", ""))
        first = {option: words[0] for option, words in reversed(options) if words}
        last = {option: words[0] for option, words in options if words}
        host, port = first.get("-join"), first.get("-port")
        wad, iwad = located_files(text, path)
        more = (
            _located(name, path, assets.scenario(""), _FILE_SUFFIXES[option])
            for option, names in options
            if option in _FILE_SUFFIXES
            for name in names
        )
        if _plain(values.get("windowvisible", "")) in ("false", "0"):
            del values["windowvisible"]  # We never open a window, so this is obeyed.
        ignored = [spellings[key] for key in values if key not in _KEYS]
        ignored += [option for option, _ in options if option not in _OPTIONS]
        return cls(
            host=f"{host}:{port}" if host and port and ":" not in host else host,
            wad=wad,
            iwad=iwad or _located(first.get("-iwad"), path, assets.freedoom().parent),
            synchronous=synchronous,
            more=tuple(filter(None, more)),
            ticrate=_ticrate(values["ticrate"]) if "ticrate" in values else None,
            colour=colour_number(last["+colorset"]) if "+colorset" in last else None,
            team=team_number(last["+team"]) if "+team" in last else None,
            ignored=tuple(dict.fromkeys(ignored)),
        )

    def files(
        self, wad: Path | None, iwad: Path | None, more: Sequence[Path] | None = None
    ) -> GameFiles:
        """Take the user's files, or else the organiser's, or else the bundled ones."""
        return GameFiles.checked(wad or self.wad, iwad or self.iwad, more or self.more)


def write_here(address: Address, files: GameFiles, identity: Identity) -> Path:
    """Write the file that makes a competition entry join this host."""
    links = files.linked_here()  # The engine reads even an absolute path as a relative one.
    arguments = (f"-join {address}", links.engine_args(), identity.appearance_args())
    FILE.write_text(
        f"doom_scenario_path = {links.wad}\n"
        + ("" if files.iwad == assets.freedoom() else f"doom_game_path = {links.iwad}\n")
        + "mode = ASYNC_PLAYER\nwindow_visible = False\n"
        + "".join(f"game_args += {line}\n" for line in arguments if line)
    )
    return FILE.absolute()


def located_files(text: str, path: Path) -> tuple[Path | None, Path | None]:
    """Find the WAD and the IWAD that one of the engine's configuration files names."""
    values, _ = _settings(text)
    return (
        _located(values.get("doomscenariopath"), path, assets.scenario("")),
        _located(values.get("doomgamepath"), path, assets.freedoom().parent),
    )


def _plain(text: str) -> str:
    return text.lower().replace("_", "")


def _settings(text: str) -> tuple[dict[str, str], dict[str, str]]:
    """Return each key's value, and how the file spells each key."""
    values: dict[str, str] = {}
    spellings = {}
    for line in text.split("\n"):
        key, is_setting, value = line.partition("=")
        if is_setting and not key.lstrip().startswith("#"):
            spelling = key.rstrip().removesuffix("+").strip()
            spellings[name := _plain(spelling)] = spelling
            earlier = values.get(name, "") if key.rstrip().endswith("+") else ""
            value = _unquoted(re.split(r"\s#", value)[0].strip())
            if value or name == "gameargs":  # The engine skips any other key without a value.
                values[name] = f"{earlier} {value}".strip()
    return values, spellings


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] in "'\"" else value


def _options(game_args: str) -> list[tuple[str, list[str]]]:
    """Split engine arguments into options in lower case, each with the words that follow it."""
    options: list[tuple[str, list[str]]] = []
    for word in game_args.split():
        if word[0] in "+-" or not options:
            options.append((word.lower(), []))
        else:
            options[-1][1].append(_unquoted(word))
    for option, words in options:
        if option in _OPTIONS and not words:
            raise BadInput(f"in game_args, {option} has no value")
    return options


def _ticrate(text: str) -> int:
    if not (re.fullmatch("[0-9]{1,9}", text) and 1 <= int(text) <= MAX_TICRATE):
        raise BadInput(f"ticrate must be a whole number from 1 to {MAX_TICRATE}, not {text[:40]!r}")
    return int(text)


def _located(value: str | None, path: Path, bundled: Path, suffix: str = ".wad") -> Path | None:
    """Look beside the configuration file, then among vizdoom's own files, as the engine does.

    The suffix may be left out. The letter case may differ, as it can on Windows, and so may the
    kind of space, as it can in a name pasted from a web page.
    """
    if not value:
        return None
    name = value.replace("\\", "/")
    candidates = [
        folder / one for folder in (path.parent, bundled) for one in (name, name + suffix)
    ]
    for candidate in candidates:
        if os.path.isfile(candidate):  # noqa: PTH113 (Path's own raises on a very long name)
            return candidate
        with suppress(OSError, ValueError):
            for other in sorted(candidate.parent.iterdir()):
                if other.name.lower().split() == candidate.name.lower().split() and other.is_file():
                    return other
    return candidates[0 if Path(name).suffix else 1]
