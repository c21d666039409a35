"""The evaluation suites."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from combobot.arena.match.host import bots_of
from combobot.engine.files import assets
from combobot.engine.files.holdout import SHA256, UNKNOWN_MAPS, VALIDATION_MAPS, WIDE_MAPS
from combobot.engine.files.wad import Wad
from combobot.engine.setup import Bot, GameFiles, Rules, Setup
from combobot.support.errors import BadInput
from combobot.support.files import sha256

CUSTOM = "custom"


@dataclass(frozen=True)
class Suite:
    name: str
    wad: str
    maps: tuple[str, ...]
    matches: int  # So many are played by default.
    rules: Rules = field(default_factory=Rules)
    bots: int | tuple[Bot, ...] = 7
    per_minutes: float = 10.0  # The score is the frags in this many minutes.
    source: str = "reinstall vizdoom"  # This tells a user how to get the WAD.

    def with_bots(self, count: int | None, file: Path | None, players: int) -> "Suite":
        """Take the bots that were given. A count alone keeps the suite's skill."""
        usual = self.bots if isinstance(self.bots, int) else len(self.bots)
        chosen = bots_of(count, file, players, self.rules.teams, usual)
        if isinstance(chosen, int) and not isinstance(self.bots, int):
            return replace(self, bots=experts(chosen))
        return replace(self, bots=chosen)


def experts(count: int) -> tuple[Bot, ...]:
    return tuple(Bot(f"Expert{number + 1}", skill=100) for number in range(count))


_CLASSIC = Rules(minutes=4, respawn_delay_s=0, free_look=False, jumping=False)
_DUEL = replace(_CLASSIC, respawn_delay_s=2)
_DEBIAN = "install Debian's freedm"
_COMMUNITY = "it is a community map that you must bring, as used by alex-petrenko/sample-factory"

SUITES = {
    suite.name: suite
    for suite in (
        Suite("validation", "freedm.wad", VALIDATION_MAPS, 8, Rules(5), source=_DEBIAN),
        Suite("wide", "freedoom2.wad", WIDE_MAPS, 5, Rules(5)),
        Suite("unknown", "cig_with_unknown.wad", UNKNOWN_MAPS, 6),
        Suite("rockets", "cig.wad", ("map01",), 4),
        Suite("dwango", "dwango5.wad", ("map01",), 4, _CLASSIC, experts(7), 4, _COMMUNITY),
        Suite("duel", "ssl2.wad", ("map01",), 4, _DUEL, experts(1), 4, _COMMUNITY),
    )
}


@dataclass(frozen=True)
class PreparedSuite:
    """A suite with its files at hand."""

    suite: Suite
    files: GameFiles

    @classmethod
    def prepare(
        cls,
        name: str | None,
        wad: Path | None,
        iwad: Path | None,
        maps: Sequence[str],
        scratch: Path,
        more: Sequence[Path] = (),
    ) -> "PreparedSuite":
        """Without a name, take the user's own files if there are any, or else `validation`."""
        if name is None and (wad is not None or more):
            files = GameFiles.checked(wad, iwad, more)
            names = tuple(map(files.require_map, maps) if maps else files.deathmatch_maps())
            return cls(Suite(CUSTOM, files.wad.name, names, max(4, len(names))), files)
        suite = SUITES.get((name or "validation").lower())
        if (name or "").lower() == "center":
            raise BadInput("the center suite has no deathmatch maps: only `bot eval` plays it")
        if suite is None:
            raise BadInput(f"no suite is called {name!r}: choose {', '.join(SUITES)} or center")
        if maps:
            raise BadInput("a suite has its own maps: --map goes with --wad and no --suite")
        if more:
            raise BadInput("a suite has its own files: --file goes with no --suite")
        found = Wad.open(wad or _find(suite))
        if suite.wad in SHA256 and (digest := sha256(found.path)) != SHA256[suite.wad]:
            raise BadInput(
                f"{found.path} is not the {suite.name} suite's {suite.wad}: "
                f"its SHA-256 is {digest}, not {SHA256[suite.wad]}"
            )
        if suite.wad == "freedm.wad" and not found.has_lump("FREEDM"):  # Its hash varies.
            raise BadInput(f"{found.path} is not the {suite.name} suite's FreeDM")
        for one in suite.maps:
            found.require_map(one)
        return cls(suite, GameFiles.checked(found.without_art(scratch), iwad))

    def setup(self, number: int, seed: int, minutes: float | None) -> Setup:
        """Set up a match. Successive matches take the maps in turn."""
        suite = self.suite
        rules = suite.rules if minutes is None else replace(suite.rules, minutes=minutes)
        map_name = suite.maps[number % len(suite.maps)]
        return Setup(self.files, map_name, rules, suite.bots, match_seed(seed, number))


def match_seed(seed: int, number: int) -> int:
    return zlib.crc32(f"{seed}/{number}".encode()) >> 1


def _find(suite: Suite) -> Path:
    bundled = assets.freedoom() if suite.wad == "freedoom2.wad" else assets.scenario(suite.wad)
    if found := bundled if bundled.exists() else assets.find_wad(suite.wad):
        return found
    raise BadInput(
        f"the {suite.name} suite needs {suite.wad} ({suite.source}): "
        "name it with --wad, or put it in $DOOMWADDIR"
    )
