"""A match seen from above, as one HTML page that plays it back and needs no other file."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass

import numpy as np

from combobot.engine.files.map_lines import VOID, Lines
from combobot.engine.positions import Positions
from combobot.engine.scoreboard import Score, Scoreboard, read_obituary
from combobot.engine.setup import Setup
from combobot.support.errors import BadInput
from combobot.world.observation import TICS_PER_SECOND

MAX_MINUTES = 60  # A full game makes about 5 MB of page in this time.


@dataclass(frozen=True)
class Death:
    """Players are given by their slots. One is None if the obituary does not tell who it was."""

    sample: int
    victim: int | None
    killer: int | None
    name: str  # The engine's obituary is this name followed by `text`.
    text: str


def check_length(minutes: float) -> None:
    if minutes > MAX_MINUTES:
        raise BadInput(f"--overview takes matches of up to {MAX_MINUTES} minutes, not {minutes:g}")


class Overview:
    """Call `add` with each of the host's reports."""

    def __init__(self, setup: Setup) -> None:
        self.scores: tuple[Score, ...] = ()
        self.deaths: list[Death] = []
        self._setup = setup
        self._tics: list[int] = []
        # Each sample gives every present player's x, y, facing and frags.
        self._samples: list[dict[int, tuple[int, ...]]] = []

    def add(self, board: Scoreboard, positions: Positions) -> None:
        self.scores = board.scores
        self._tics.append(board.tic)
        self._samples.append(
            {
                score.slot: (*positions.by_slot[score.slot], score.frags)
                for score in board.scores
                if score.present and score.slot in positions.by_slot
            }
        )
        for line in positions.console:
            if (obituary := read_obituary(line, [one.name for one in board.scores])) is None:
                continue
            first, text = self._slot_of(obituary.name), line.removeprefix(obituary.name)
            if obituary.team_kill:
                victim, killer = None, first
            else:
                victim, killer = first, self._slot_of(self._name_in(text))
            self.deaths.append(Death(len(self._samples) - 1, victim, killer, obituary.name, text))

    def page(self, title: str, names: Mapping[int, str] | None = None) -> str:
        """`names` replaces the engine's names for the players in these slots."""
        import jinja2  # Every host imports this module, and few of them make a page.

        lines = Lines.read(self._setup.files.maps()[self._setup.map], self._setup.map)
        ends = np.hstack((lines.start, lines.end)).round().astype(int)
        solid = (lines.left == VOID) | (lines.right == VOID) | lines.blocking
        match = {
            "ticsPerSecond": TICS_PER_SECOND,
            "walls": ends[solid].tolist(),
            "edges": ends[~solid].tolist(),
            "players": [
                {
                    "slot": score.slot,
                    "name": (names or {}).get(score.slot, score.name),
                    "track": [sample.get(score.slot) for sample in self._samples],
                }
                for score in self.scores
            ],
            "tics": self._tics,
            "deaths": [asdict(death) for death in self.deaths],
        }
        pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
        pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
        return pages.get_template("overview.html").render(title=title, match=match)

    def _slot_of(self, name: str | None) -> int | None:
        slots = [score.slot for score in self.scores if score.name == name]
        return slots[0] if len(slots) == 1 else None

    def _name_in(self, text: str) -> str | None:
        """Find the killer, whose name stands before "'s" or else ends the obituary."""
        for after in ("'s ", r"[.!]?$"):
            names = (score.name for score in self.scores)
            if found := [name for name in names if re.search(f" {re.escape(name)}{after}", text)]:
                return max(found, key=len)
        return None
