"""Which maps to train on, and the games to play on them."""

import hashlib
import logging
import random
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from combobot.engine.files import assets
from combobot.engine.files.game_files import is_patch
from combobot.engine.files.holdout import held_out_maps
from combobot.engine.files.wad import Wad
from combobot.engine.setup import Bot, GameFiles, Rules, Setup, random_colour
from combobot.support.errors import BadInput
from combobot.support.files import sha256
from combobot_training.common.resuming import MAP_CONTENTS

log = logging.getLogger(__name__)

CHECK_EVERY = 8  # One map in this many is kept to check the networks on.


@dataclass(frozen=True)
class TrainingMap:
    source: str  # This is the WAD's name.
    files: GameFiles
    name: str

    @property
    def key(self) -> str:
        return f"{self.source}-{self.name}"

    @property
    def foreign_textures(self) -> bool:
        """The first Doom's maps, such as e1m1, use textures that the second lacks."""
        return bool(re.fullmatch(r"e\dm\d", self.name))

    def game(self, rules: Rules, bots: int, seed: int) -> Setup:
        """Set up a game against bots of random skills and colours."""
        rng = random.Random(seed)
        roster = tuple(
            Bot(f"Bot{number}", rng.randrange(20, 90), random_colour(rng)) for number in range(bots)
        )
        return Setup(self.files, self.name, rules, roster, seed)


def describe_maps(maps: Sequence[TrainingMap]) -> dict[str, object]:
    """Return what a recipe records about its maps, so that a run notices when one was edited."""
    digest = hashlib.sha256()
    for one in maps:
        wad = one.files.maps[one.name]
        for lump in wad.map_lumps(one.name):
            digest.update(wad.read(lump))
    for path in dict.fromkeys(path for one in maps for path in one.files.more):
        digest.update(sha256(path).encode())
    return {"maps": [one.key for one in maps], MAP_CONTENTS: digest.hexdigest()}


def default_wads(deathmatch_only: bool) -> list[Path]:
    wads = [assets.scenario("cig.wad"), assets.scenario("multi_deathmatch.wad")]
    if freedm := assets.find_wad("freedm.wad"):
        wads.append(freedm)
    else:
        log.warning("freedm.wad was not found: install Debian's freedm for 24 more training maps")
    campaigns = [assets.freedoom(), assets.freedoom().with_stem("freedoom1")]
    return wads if deathmatch_only else wads + campaigns


def training_maps(
    wads: Sequence[Path],
    only: Sequence[str],
    iwad: Path | None,
    scratch: Path,
    more: Sequence[Path] = (),
    holding_out: bool = True,
) -> list[TrainingMap]:
    """List the WADs' maps, by default without those for evaluation. An IWAD gives only maps."""
    wanted = {name.lower() for name in only}
    found: list[TrainingMap] = []
    # Each WAD is played by itself, with all of `more` after it. Maps in those replace the WAD's.
    further = [Wad.open(path) for path in more if not is_patch(path)]
    first = [Wad.open(path) for path in wads]
    sources = [*first, *(wad for wad in further if wad.maps)]
    for number, wad in enumerate(sources):
        if not any(one.maps for one in further):
            wad.require_map(None)
        source = wad.path.stem.lower()
        if any(other.source == source for other in found):
            raise BadInput(f"two WADs are called {source}: rename {wad.path}")
        base = wad if number < len(first) else first[0]
        files = GameFiles.checked(base.without_art(scratch), iwad, more)
        replaced = {name for later in sources[max(number + 1, len(first)) :] for name in later.maps}
        names = [n for n in wad.maps if n not in replaced and (not wanted or n in wanted)]
        kept = held_out_maps(wad).intersection(names if holding_out else ())
        if kept:
            log.info("%s: keeping %s for evaluation", wad.path.name, ", ".join(sorted(kept)))
        found += [TrainingMap(source, files, name) for name in names if name not in kept]
    if missing := wanted - {one.name for one in found}:
        raise BadInput(f"{', '.join(sorted(missing))}: not in the WADs, or kept for evaluation")
    if not found:
        raise BadInput("no map is left to train on: all are kept for evaluation")
    return found


def checking_maps(keys: Sequence[str]) -> set[str]:
    """Pick the maps on which a network is checked instead of trained. A lone map is trained on."""
    ordered = sorted(set(keys), key=lambda key: zlib.crc32(key.encode()))
    # The choice goes by name alone where it can, so that collections can share a folder.
    chosen = {key for key in ordered if zlib.crc32(key.encode()) % CHECK_EVERY == 0}
    return chosen if 0 < len(chosen) < len(ordered) else set(ordered[1:2])
