"""The host's account of a match."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

# Every other console line that starts with a player's name is that player's obituary.
_NOT_DEATHS = ("joined the ", "left the game", "is now known as", "exited the level", "is now on ")
# These obituaries name the killer of a team-mate, and not the victim.
_TEAM_KILLS = ("mows down a teammate", "checks ", "gets a frag for the other", "loses another")


@dataclass(frozen=True)
class Obituary:
    name: str  # It is the victim's, or the killer's in a team kill.
    team_kill: bool


def read_obituary(line: str, names: Iterable[str]) -> Obituary | None:
    name = max((one for one in names if line.startswith(f"{one} ")), key=len, default=None)
    if name is None or (rest := line[len(name) + 1 :]).startswith(_NOT_DEATHS):
        return None
    return Obituary(name, rest.startswith(_TEAM_KILLS))


@dataclass(frozen=True)
class Score:
    slot: int
    name: str
    frags: int
    present: bool = True
    deaths: int | None = None  # It is known at the end, if no other player has the same name.
    team_kills: int | None = None  # The same holds for this.


@dataclass(frozen=True)
class Scoreboard:
    tic: int
    scores: tuple[Score, ...]
    final: bool = False

    def updated(
        self,
        tic: int,
        names: Sequence[str],
        frags: Sequence[int],
        present: Sequence[bool],
        first: int,
    ) -> "Scoreboard":
        """Take in the engine's slots from `first` on. A player who has left keeps their frags."""
        scores = {score.slot: replace(score, present=False) for score in self.scores}
        for slot in range(first, len(names)):
            if present[slot]:
                scores[slot] = Score(slot, names[slot], frags[slot])
        tic = max(tic, self.tic)  # It reads 0 once a map's script has ended the level.
        return Scoreboard(tic, tuple(scores[slot] for slot in sorted(scores)))

    def closed(self, console: Iterable[str]) -> "Scoreboard":
        """Count deaths and team kills from the obituaries, since the engine does not list them."""
        names = Counter(score.name for score in self.scores)
        deaths: Counter[str] = Counter()
        team_kills: Counter[str] = Counter()
        for line in console:
            if (obituary := read_obituary(line, names)) is not None:
                (team_kills if obituary.team_kill else deaths)[obituary.name] += 1
        scores = (
            replace(score, deaths=deaths[score.name], team_kills=team_kills[score.name])
            if names[score.name] == 1
            else score
            for score in self.scores
        )
        return Scoreboard(self.tic, tuple(scores), final=True)
