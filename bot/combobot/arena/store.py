"""Results on disk, one file a match, so that a kill loses nothing and nothing counts twice."""

import json
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Self

from combobot.agent.spec import AgentSpec
from combobot.arena.match.results import MatchResult
from combobot.support import formats
from combobot.support.errors import BadInput
from combobot.support.files import make_folder, read_text, sha256
from combobot.support.locks import lock


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def has(self, number: int) -> bool:
        return self.path(number).exists()

    def save(self, number: int, result: MatchResult) -> None:
        formats.LEAGUE_RESULTS.write(self.path(number), result.model_dump(mode="json"))

    def stored_terms(self) -> dict[str, object]:
        path = self.folder / "terms.json"
        if not path.exists():
            return {}
        with _reading(path) as terms:
            return terms

    def last_number(self, limit: int) -> int | None:
        """A file whose name no match below `limit` could have is someone else's."""
        paths = (self.folder / "matches").glob("*.json")
        numbers = (int(path.stem) - 1 for path in paths if path.stem.isdecimal())
        return max((one for one in numbers if 0 <= one < limit and self.has(one)), default=None)

    def check_terms(self, command: str, terms: Mapping[str, object]) -> None:
        """Make sure that the stored results were played under these terms.

        A term that the release which wrote the folder did not record is taken to be unchanged.
        """
        if not any((self.folder / "matches").glob("*.json")) or not (stored := self.stored_terms()):
            return
        if (other := stored.get("command", "league")) != command:
            raise BadInput(f"{self.folder} holds results of `bot {other}`: choose another --out")
        wanted = json.loads(json.dumps(terms))
        if changed := [key for key, value in wanted.items() if stored.get(key, value) != value]:
            raise BadInput(
                f"{self.folder} holds results with other {' and '.join(changed)}: "
                "undo that change, or choose another --out"
            )

    @contextmanager
    def opened(self, command: str, terms: Mapping[str, object]) -> Iterator[Self]:
        """Lock the folder, check its terms and record these."""
        make_folder(self.folder, "matches")
        with lock(self.folder / ".lock", f"`bot {command}`"):
            self.check_terms(command, terms)
            formats.LEAGUE_RESULTS.write(self.folder / "terms.json", {"command": command, **terms})
            yield self

    def results(self, count: int) -> Iterator[tuple[int, MatchResult]]:
        """Yield the results one at a time in their planned order, whichever finished first."""
        for number in filter(self.has, range(count)):
            with _reading(self.path(number)) as content:
                result = MatchResult.model_validate(content)
            yield number, result

    def path(self, number: int) -> Path:
        return self.folder / "matches" / f"{number + 1:06}.json"


def profile_term(player: AgentSpec) -> str:
    """A profile is known by its name, or by the content of its file."""
    return sha256(player.source) if isinstance(player.source, Path) else player.source


def _reading(path: Path) -> AbstractContextManager[dict[str, object]]:
    complaint = "is damaged: remove it, and it will be made again"
    return formats.LEAGUE_RESULTS.reading(read_text(path, "the result"), path, complaint)
