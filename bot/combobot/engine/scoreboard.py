"""The host's account of a match."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from combobot.engine.setup import SLOTS


@dataclass(frozen=True)
class Death:
    """Players are given by their slots."""

    victim: int
    killer: int | None = None  # It is None if the map did it, or if nobody is known to have.
    team_kill: bool = False
    obituary: str = ""
    wording: str = ""  # This is the obituary without the players' names.


@dataclass(frozen=True)
class Score:
    slot: int
    name: str
    frags: int
    present: bool = True
    deaths: int | None = None  # This and the team kills are known at the end.
    team_kills: int | None = None


@dataclass(frozen=True)
class Scoreboard:
    tic: int = 0
    scores: tuple[Score, ...] = ()
    final: bool = False

    def updated(
        self,
        tic: int,
        names: Sequence[str],
        frags: Sequence[int],
        present: Sequence[bool],
        first: int,
        retaken: Collection[int] = (),
    ) -> "Scoreboard":
        """Take in the engine's slots from `first` on. A player who has left keeps their frags."""
        left = {*retaken, *(score.slot for score in self.scores if not score.present)}
        scores = {score.slot: replace(score, present=False) for score in self.scores}
        for index in range(first, len(names)):
            if present[index]:
                # A bot that arrives after a guest has left gets that guest's place in the engine.
                slot = index + SLOTS if index in left else index
                scores[slot] = Score(slot, names[index], frags[index])
        tic = max(tic, self.tic)  # It reads 0 once a map's script has ended the level.
        return Scoreboard(tic, tuple(scores[slot] for slot in sorted(scores)))

    def slot_now(self, index: int) -> int:
        """Return the slot of whoever was last seen at this place in the engine's list."""
        return index + SLOTS if any(one.slot == index + SLOTS for one in self.scores) else index

    def closed(self, deaths: Sequence[Death], parting_frags: Mapping[int, int]) -> "Scoreboard":
        """`parting_frags` outrank ours, since a player can score and leave between two readings."""
        died = Counter(death.victim for death in deaths)
        team_kills = Counter(death.killer for death in deaths if death.team_kill)
        scores = (
            replace(
                score,
                frags=parting_frags.get(score.slot, score.frags),
                deaths=died[score.slot],
                team_kills=team_kills[score.slot],
            )
            for score in self.scores
        )
        return Scoreboard(self.tic, tuple(scores), final=True)
