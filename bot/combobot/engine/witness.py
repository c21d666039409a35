"""Who died and where everyone is, read from what `witness_script` makes the engine print."""

import re
from collections import Counter, deque
from dataclasses import dataclass
from pathlib import Path

from combobot.engine import witness_script as script
from combobot.engine.scoreboard import Death, Scoreboard
from combobot.engine.setup import SLOTS

_FIXED_POINT = 65536
_FAREWELL = r" left the game with (-?\d+) frags$"


@dataclass(frozen=True)
class Body:
    place: complex  # It is in map units, and the velocity is in map units a tic.
    velocity: complex
    facing_deg: float
    alive: bool


@dataclass(frozen=True)
class Sample:
    """The host reports this after each scoreboard, if the match has an overview."""

    bodies: dict[int, Body]  # They are keyed as the scoreboard's slots are.
    deaths: list[Death]  # These are new since the last sample.


class Witness:
    """Call `read` with the latest scoreboard. `deaths` and `bodies` then hold all that is known."""

    def __init__(self, console_file: Path) -> None:
        self.entries = 0  # So often has a player entered a level, in all episodes.
        self.entries_by_slot: Counter[int] = Counter()  # These are of this episode.
        self.deaths: list[Death] = []
        self.bodies: dict[int, Body] = {}
        self._parting_frags: dict[int, int] = {}  # Each leaver's slot has its last frags.
        self._console_file = console_file
        self._read_bytes = 0
        # A tic's obituaries are all printed before the lines of its deaths.
        self._messages: deque[str] = deque(maxlen=SLOTS)
        self._messages_are_spent = False

    def read(self, board: Scoreboard) -> Sample:
        with self._console_file.open("rb") as console:
            console.seek(self._read_bytes)
            *lines, unfinished = console.read().decode("latin-1").split("\n")
            self._read_bytes = console.tell() - len(unfinished)
        known = len(self.deaths)
        for line in lines:
            self._take_in(line.rstrip("\r"), board)
        return Sample(self.bodies.copy(), self.deaths[known:])

    def start_over(self, board: Scoreboard) -> None:
        """Forget the episode that ends with this scoreboard."""
        self.read(board)
        self.deaths, self.bodies, self.entries_by_slot, self._parting_frags = [], {}, Counter(), {}

    def close(self, board: Scoreboard) -> Scoreboard:
        """Complete an episode's last scoreboard."""
        self.read(board)
        return board.closed(self.deaths, self._parting_frags)

    def _take_in(self, line: str, board: Scoreboard) -> None:
        numbers = [ord(character) - script.ZERO_CHARACTER for character in line[1:4]]
        if re.fullmatch(f"{script.ENTRY_MARK}.", line):
            self.entries += 1
            self.entries_by_slot[numbers[0]] += 1
        elif re.fullmatch(f"{script.DEPARTURE_MARK}.", line):
            # The engine has just printed the leaver's frags, and then forgets them.
            if self._messages and (told := re.search(_FAREWELL, self._messages.pop())):
                self._parting_frags[numbers[0]] = int(told[1])
        elif re.fullmatch(rf"{script.POSITION_MARK}(-?\d+ ){{7}}", line):
            slot, health, *fixed = map(int, line[1:].split())
            x, y, speed_x, speed_y, turns = (number / _FIXED_POINT for number in fixed)
            body = Body(complex(x, y), complex(speed_x, speed_y), 360 * turns, health > 0)
            self.bodies[board.slot_now(slot)] = body
        elif re.fullmatch(f"{script.DEATH_MARK}...", line):
            victim, attacker, mates = numbers
            slots = board.slot_now(victim), board.slot_now(attacker)
            self.deaths.append(self._death(*slots, bool(mates), board))
            self._messages_are_spent = True
        else:
            if self._messages_are_spent:
                self._messages.clear()
                self._messages_are_spent = False
            self._messages.append(line)

    def _death(self, victim: int, attacker: int, mates: bool, board: Scoreboard) -> Death:
        """The last attacker may only have wounded the victim, so the obituary must name them."""
        names = {score.slot: score.name for score in board.scores}
        team_kill = mates and attacker != victim
        readings = [({victim, attacker}, attacker), ({victim}, None)]
        if team_kill:  # Its obituary names only the killer.
            readings.append(({attacker}, attacker))
        best, fewest_other_names = Death(victim), len(names)
        for line in reversed(self._messages):
            named, wording = _without_names(line, set(names.values()))
            for slots, killer in readings:
                wanted = {names.get(slot) for slot in slots}
                if wanted <= named and len(named - wanted) < fewest_other_names:
                    best = Death(victim, killer, team_kill and killer is not None, line, wording)
                    fewest_other_names = len(named - wanted)
        return best


def _without_names(line: str, names: set[str]) -> tuple[set[str], str]:
    """Return the names that a line holds, and the rest of it."""
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    name = re.compile(rf"(?<!\S)({choices})(?='s\b|[.,!]?(?:\s|$))")
    return set(name.findall(line)), name.sub("", line)
