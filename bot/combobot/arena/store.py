"""Results on disk, one file a match, so that a kill loses nothing and nothing counts twice."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from combobot.arena.match.results import MatchResult
from combobot.support import formats
from combobot.support.errors import BadInput
from combobot.support.files import make_folder, read_text, write_atomically


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def has(self, number: int) -> bool:
        return self.path(number).exists()

    def save(self, number: int, result: MatchResult) -> None:
        _write(self.path(number), result.model_dump(mode="json"))

    def stored_terms(self) -> dict[str, object]:
        path = self.folder / "terms.json"
        return _read(path) if path.exists() else {}

    def last_number(self) -> int | None:
        names = (path.stem for path in (self.folder / "matches").glob("*.json"))
        return max((int(name) - 1 for name in names if name.isdecimal()), default=None)

    def results(self, count: int) -> Iterator[tuple[int, MatchResult]]:
        """Yield the results one at a time in their planned order, whichever finished first."""
        for number in filter(self.has, range(count)):
            try:
                yield number, MatchResult.model_validate(_read(self.path(number)))
            except ValidationError:
                raise BadInput(f"{self.path(number)} is damaged: remove it to replay it") from None

    def path(self, number: int) -> Path:
        return self.folder / "matches" / f"{number + 1:06}.json"


@contextmanager
def open_results(folder: Path, command: str, terms: Mapping[str, object]) -> Iterator[Store]:
    """Lock the folder, and make sure that the results in it were played under these terms.

    A term that the release which wrote the folder did not record is taken to be unchanged.
    """
    make_folder(folder / "matches")
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise BadInput(f"another `bot {command}` is writing to {folder}") from None
    with lock:
        path, terms = folder / "terms.json", json.loads(json.dumps(terms))
        if path.exists() and any((folder / "matches").glob("*.json")):
            stored = _read(path)
            if (other := stored.get("command", "league")) != command:
                raise BadInput(f"{folder} holds results of `bot {other}`: choose another --out")
            if changed := [key for key, value in terms.items() if stored.get(key, value) != value]:
                raise BadInput(
                    f"{folder} holds results with other {' and '.join(changed)}: "
                    "undo that change, or choose another --out"
                )
        _write(path, {"command": command, **terms})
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
