"""A league's results: one file a match, so that a kill loses nothing and nothing counts twice."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from combobot.arena.league.file import League
from combobot.arena.match.results import MatchResult
from combobot.support import formats
from combobot.support.errors import BadInput
from combobot.support.files import make_folder, read_text, sha256, write_atomically


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def has(self, number: int) -> bool:
        return self._path(number).exists()

    def save(self, number: int, result: MatchResult) -> None:
        _write(self._path(number), result.model_dump(mode="json"))

    def results(self, count: int) -> Iterator[tuple[int, MatchResult]]:
        """One at a time in the order of the draw, whichever finished first."""
        for number in filter(self.has, range(count)):
            try:
                yield number, MatchResult.model_validate(_read(self._path(number)))
            except ValidationError:
                raise BadInput(f"{self._path(number)} is damaged: remove it to replay it") from None

    def _path(self, number: int) -> Path:
        return self.folder / "matches" / f"{number + 1:06}.json"


@contextmanager
def open_store(folder: Path, league: League) -> Iterator[Store]:
    """The folder is ours alone, and holds no results of a different league."""
    make_folder(folder / "matches")
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise BadInput(f"another `bot league` is writing to {folder}") from None
    with lock:
        # A command may be mended and rounds added. Anything else would change the draw or the game.
        terms = {
            "entrants": list(league.entrants),
            "maps": list(league.maps),
            "seed": league.form.seed,
            "rules": league.form.rules.model_dump(exclude={"join_timeout_s"}),
            "wad": sha256(league.files.wad),
        }
        path = folder / "terms.json"
        if path.exists() and any((folder / "matches").glob("*.json")):
            stored = _read(path)
            if changed := [key for key in terms if stored.get(key) != terms[key]]:
                raise BadInput(
                    f"{folder} holds results with other {' and '.join(changed)}: "
                    "undo that change, or choose another --out"
                )
        _write(path, terms)
        yield Store(folder)


def _write(path: Path, content: dict[str, object]) -> None:
    write_atomically(
        path, json.dumps({"format": formats.LEAGUE_RESULTS.version, **content}).encode()
    )


def _read(path: Path) -> dict[str, object]:
    text = read_text(path, "the result")
    try:
        content: dict[str, object] = json.loads(text)
        version = content["format"]
    except (ValueError, KeyError, TypeError):
        raise BadInput(f"{path} is damaged: remove it, and it will be made again") from None
    formats.LEAGUE_RESULTS.check(version, path)
    return content
