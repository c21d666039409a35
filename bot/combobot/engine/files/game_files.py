"""The files that every player of a game must load, in the same order."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from combobot.engine.files import assets
from combobot.engine.files.wad import Wad
from combobot.support.errors import BadInput
from combobot.support.files import check_file

DEFAULT_MAP = "map02"  # The default WAD's first map has only rockets, so its second is played.
MAX_FILES = 64
PATCH_LIMIT_MB = 16
_PATCH_SUFFIXES = (".deh", ".bex")


def is_patch(path: Path) -> bool:
    """Whether this is a DeHackEd patch, which the engine takes through an option of its own."""
    return path.suffix.lower() in _PATCH_SUFFIXES


@dataclass(frozen=True)
class GameFiles:
    wad: Path
    iwad: Path
    more: tuple[Path, ...] = ()  # These WADs, PK3s and patches are loaded after `wad`.

    @classmethod
    def checked(
        cls, wad: Path | None = None, iwad: Path | None = None, more: Sequence[Path] = ()
    ) -> "GameFiles":
        """Without `wad`, vizdoom's cig.wad is loaded first, unless one of `more` has maps."""
        game = Wad.open(iwad or assets.freedoom())
        if not game.has_lump("PLAYPAL"):
            raise BadInput(f"{game.path} cannot be the IWAD: it holds no game's art")
        if len(more) > MAX_FILES:
            raise BadInput(f"a game loads at most {MAX_FILES} further files, not {len(more)}")
        if wad is not None and is_patch(wad):
            raise BadInput(f"{wad} is a DeHackEd patch, not a WAD: load it with --file")
        for patch in filter(is_patch, more):
            check_file(patch, "patch", PATCH_LIMIT_MB)
        wads = [Wad.open(path) for path in more if not is_patch(path)]
        rest = [path.absolute() for path in more]
        if wad is None and any(one.maps for one in wads):
            rest.remove(wad := wads[0].path)
        return cls(Wad.open(wad or assets.default_wad()).path, game.path, tuple(rest))

    def __reduce__(self) -> tuple[object, ...]:
        """Only the paths travel to another process, and not what was read from them."""
        return GameFiles, (self.wad, self.iwad, self.more)

    def linked_here(self) -> "GameFiles":
        """Link the files under fixed names, so that no user's path reaches an engine."""
        more = tuple(
            Path(f"file{number}{'.deh' if is_patch(path) else '.wad'}")
            for number, path in enumerate(self.more, start=1)
        )
        links = GameFiles(Path("maps.wad"), Path("game.wad"), more)
        for link, target in zip(links.paths, self.paths, strict=True):
            link.unlink(missing_ok=True)  # A copy must never go through an earlier game's link.
            try:
                link.symlink_to(target)
            except OSError:  # Windows reserves links for administrators.
                shutil.copyfile(target, link)
        return links

    @property
    def paths(self) -> tuple[Path, ...]:
        return self.wad, *self.more, self.iwad

    def engine_args(self) -> str:
        """The arguments that load `more`. Call it on the result of `linked_here`."""
        return " ".join(f"{'-deh' if is_patch(path) else '-file'} {path}" for path in self.more)

    @cached_property
    def maps(self) -> dict[str, Wad]:
        """Each map's name, with the file that it is played from: the last that has it."""
        wads = (Wad.open(path) for path in (self.wad, *self.more) if not is_patch(path))
        return dict(sorted({name: wad for wad in wads for name in wad.maps}.items()))

    def deathmatch_maps(self) -> list[str]:
        """The maps on which a deathmatch can be played. There must be one."""
        maps = self.maps
        if not maps:
            raise BadInput(f"{self._names()} holds no map")
        playable = [name for name, wad in maps.items() if wad.deathmatch_starts(name)]
        if not playable:
            raise BadInput(f"no map of {self._names()} has deathmatch starts")
        return playable

    def require_map(self, name: str | None) -> str:
        """Return the name of a map that a deathmatch can be played on, by default the first."""
        if name is None:
            is_default = self.wad == assets.default_wad()
            if is_default and self.maps[DEFAULT_MAP].path == self.wad:
                return DEFAULT_MAP
            return self.deathmatch_maps()[0]
        maps = self.maps
        if (wad := maps.get(name.lower())) is None:
            others = ", ".join(maps) or "none"
            raise BadInput(f"{self._names()} has no map {name!r}: it has {others}")
        if not wad.deathmatch_starts(name):
            raise BadInput(f"{name.lower()} of {wad.path} has no deathmatch starts")
        return name.lower()

    def _names(self) -> str:
        return " + ".join(str(path) for path in (self.wad, *self.more) if not is_patch(path))
