"""A match seen from above, as one HTML page that plays it back and needs no other file."""

import re
from collections.abc import Mapping

import numpy as np

from combobot.engine.files.map_lines import VOID, Lines
from combobot.engine.scoreboard import Death, Score, Scoreboard
from combobot.engine.setup import Setup
from combobot.engine.witness import Sample
from combobot.support.errors import BadInput
from combobot.world.observation import TICS_PER_SECOND

MAX_MINUTES = 60  # A full game makes about 5 MB of page in this time.

# Each cause, with the words by which the obituaries of Freedoom, FreeDM and Doom give it away.
_CAUSES = {
    "fist": "beaten up|punched  to death|fist",
    "chainsaw": "ripsaw|grinder|chainsaw",
    "pistol": "handgun|pea shooter",
    "super shotgun": "double-barreled|two barrels|super shotgun",
    "shotgun": "pump-action|boomstick",
    "chaingun": "'s (minigun|chaingun)",
    "rocket": "'s (missile|rocket)",
    "plasma rifle": "polaric|plasma gun",
    "BFG": "SKAG|BFG",
    "telefrag": "teleporting|telefragged",
}


def cause_of(death: Death) -> str:
    """Name the weapon. Any other cause is told in the obituary's own words."""
    if death.team_kill:
        return "team kill"
    weapons = (cause for cause, words in _CAUSES.items() if re.search(words, death.wording))
    return next(weapons, death.obituary)


def check_length(minutes: float) -> None:
    if minutes > MAX_MINUTES:
        raise BadInput(f"--overview takes matches of up to {MAX_MINUTES} minutes, not {minutes:g}")


class Overview:
    """Call `add` with each of the host's reports."""

    def __init__(self, setup: Setup) -> None:
        self.scores: tuple[Score, ...] = ()
        self.deaths: list[dict[str, object]] = []
        self._setup = setup
        self._tics: list[int] = []
        # Each sample gives every present player's x, y, facing and frags, and 1 if it is alive.
        self._samples: list[dict[int, tuple[int, ...]]] = []

    def add(self, board: Scoreboard, sample: Sample) -> None:
        self.scores = board.scores
        self.deaths += (
            {
                "sample": len(self._samples),
                "victim": death.victim,
                "killer": death.killer,
                "cause": cause_of(death),
            }
            for death in sample.deaths
        )
        self._tics.append(board.tic)
        self._samples.append(
            {
                score.slot: (
                    *map(round, (body.place.real, body.place.imag, body.facing_deg)),
                    *(score.frags, int(body.alive)),
                )
                for score in board.scores
                if score.present and (body := sample.bodies.get(score.slot))
            }
        )

    def page(self, title: str, names: Mapping[int, str] | None = None) -> str:
        """`names` replaces the engine's names for the players in these slots."""
        import jinja2  # Every host imports this module, and few of them make a page.

        lines = Lines.read(self._setup.files.maps[self._setup.map], self._setup.map)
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
            "deaths": self.deaths,
        }
        pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
        pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
        return pages.get_template("overview.html").render(title=title, match=match)
