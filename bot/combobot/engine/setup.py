"""What a game is made of: its files, its rules and its built-in bots. No engine is needed here."""

import random
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from combobot.engine.files import assets
from combobot.engine.files.wad import Wad
from combobot.support.errors import BadInput

SLOTS = 16
MAX_MINUTES = 24 * 60
DEFAULT_MAP = "map02"  # of the default WAD, whose first map has only rockets


@dataclass(frozen=True)
class GameFiles:
    wad: Path
    iwad: Path

    @classmethod
    def checked(cls, wad: Path | None = None, iwad: Path | None = None) -> "GameFiles":
        game = Wad.open(iwad or assets.freedoom())
        if not game.has_lump("PLAYPAL"):
            raise BadInput(f"{game.path} cannot be the IWAD: it holds no game's art")
        return cls(Wad.open(wad or assets.default_wad()).path, game.path)

    def linked_here(self) -> "GameFiles":
        """Under fixed names in the working directory, so that no user's path reaches an engine."""
        links = GameFiles(Path("maps.wad"), Path("game.wad"))
        for link, target in ((links.wad, self.wad), (links.iwad, self.iwad)):
            try:
                link.symlink_to(target)
            except OSError:  # Windows reserves links for administrators
                shutil.copyfile(target, link)
        return links

    def require_map(self, name: str | None) -> str:
        if name is None and self.wad == assets.default_wad():
            return DEFAULT_MAP
        return Wad.open(self.wad).require_map(name)


@dataclass(frozen=True)
class Rules:
    """The Visual Doom AI Competition's settings, and an exit that kills instead of ending."""

    minutes: float = 10.0
    respawn_delay_s: int = 10
    free_look: bool = True
    jumping: bool = True

    def __post_init__(self) -> None:
        if not 0.01 <= self.minutes <= MAX_MINUTES:
            raise BadInput(f"a match lasts 0.01 to {MAX_MINUTES} minutes, not {self.minutes:g}")

    def engine_args(self) -> str:
        return (
            f"-deathmatch -nomonsters +timelimit {self.minutes:f} +sv_forcerespawn 1 "
            "+sv_noautoaim 1 +sv_respawnprotect 1 +sv_spawnfarthest 1 +sv_nocrouch 1 +sv_noexit 1 "
            f"+viz_respawn_delay {self.respawn_delay_s}"
            + ("" if self.free_look else " +sv_nofreelook 1")
            + ("" if self.jumping else " +sv_nojump 1")
        )


@dataclass(frozen=True)
class Bot:
    """A built-in bot of our own making, as opposed to one of the engine's stock."""

    name: str
    skill: int  # 0 to 100, for aiming, perfection, reaction and isp alike
    colour: tuple[int, int, int] = (0x40, 0xCF, 0x00)

    def config(self) -> str:
        skills = "".join(
            f"  {key} {self.skill}\n" for key in ("aiming", "perfection", "reaction", "isp")
        )
        colour = " ".join(f"{channel:02x}" for channel in self.colour)
        return f'{{\n  name "{self.name}"\n{skills}  color "{colour}"\n}}\n'


def random_colour(rng: random.Random) -> tuple[int, int, int]:
    return rng.randrange(256), rng.randrange(256), rng.randrange(256)


@dataclass(frozen=True)
class Setup:
    """One deathmatch, as its host sees it."""

    files: GameFiles
    map: str
    rules: Rules = field(default_factory=Rules)
    bots: int | tuple[Bot, ...] = 7  # a number of stock bots, or our own
    seed: int | None = None

    @property
    def bot_count(self) -> int:
        return self.bots if isinstance(self.bots, int) else len(self.bots)
