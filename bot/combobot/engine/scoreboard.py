"""The host's account of a match."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

# Every other console line that starts with a player's name is that player's obituary.
_NOT_DEATHS = ("joined the game", "left the game", "is now known as", "exited the level")


@dataclass(frozen=True)
class Score:
    slot: int
    name: str
    frags: int
    present: bool = True
    deaths: int | None = None  # known at the end, if no other player has the same name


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
        """With the engine's slots from `first` on. Who has left keeps the frags they had."""
        scores = {score.slot: replace(score, present=False) for score in self.scores}
        for slot in range(first, len(names)):
            if present[slot]:
                scores[slot] = Score(slot, names[slot], frags[slot])
        tic = max(tic, self.tic)  # it reads 0 once a map's script has ended the level
        return Scoreboard(tic, tuple(scores[slot] for slot in sorted(scores)))

    def closed(self, console: Iterable[str]) -> "Scoreboard":
        """With deaths counted from the obituaries: the engine counts only a player's own."""
        names = Counter(score.name for score in self.scores)
        deaths: Counter[str] = Counter()
        for line in console:
            victim = max((n for n in names if line.startswith(f"{n} ")), key=len, default=None)
            if victim is not None and not line[len(victim) + 1 :].startswith(_NOT_DEATHS):
                deaths[victim] += 1
        scores = (
            replace(s, deaths=deaths[s.name]) if names[s.name] == 1 else s for s in self.scores
        )
        return Scoreboard(self.tic, tuple(scores), final=True)
