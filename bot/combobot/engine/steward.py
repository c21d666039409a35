"""The host's duties in its own engine: letting the bots in, and keeping the score."""

from collections.abc import Sequence
from functools import partial
from itertools import islice

import vizdoom

from combobot.engine import launch
from combobot.engine.arrivals import best_seed, clear_starts, count_clashes, draws
from combobot.engine.process import child
from combobot.engine.scoreboard import Scoreboard
from combobot.engine.setup import Setup
from combobot.engine.witness import Sample, Witness
from combobot.engine.witness_script import PERIOD_VARIABLE
from combobot.world.observation import TICS_PER_SECOND

# A bot appears at most this long after we ask for it.
REAL_LAG_TICS = 6
LOCKSTEP_LAG_TICS = 1
# Someone may stay on a bot's start for ever, so a bot that has waited this long comes anyway.
PATIENCE_TICS = 5 * TICS_PER_SECOND
RESTARTS_TRIED = 20


class Steward:
    """Make one before the engine starts. Call `follow` on every tic while `bots_arriving`."""

    board: Scoreboard
    bots_arriving: bool

    def __init__(
        self,
        game: vizdoom.DoomGame,
        setup: Setup,
        guests: int,
        spectating: bool,
        next_maps: Sequence[str] = (),
        position_tics: int = 0,
    ) -> None:
        """Once the bots are there, positions are taken every `position_tics`, or with 0 never."""
        self._game = game
        self._setup = setup
        self._spectators = int(spectating)
        self._seats = range(1, 1 + guests)
        self._lag_tics = REAL_LAG_TICS if spectating else LOCKSTEP_LAG_TICS
        self._position_tics = position_tics
        self._witness = Witness(launch.CONSOLE_FILE)
        self._wads, maps = setup.files.maps, (setup.map, *next_maps)
        self._starts = {name: self._wads[name].deathmatch_starts(name) for name in set(maps)}
        starts, players = [self._starts[name] for name in maps], 1 + guests - self._spectators
        seed = best_seed(game.get_seed(), starts, self._spectators, players, setup.bot_count)
        self._draws, self._drawn = draws(seed), list[int]()
        game.set_seed(seed)
        game.add_game_args(f"+set {PERIOD_VARIABLE} 1")
        self._begin(setup.map)

    def follow(self) -> Sample:
        read = partial(launch.read_scores, self._game, self.board, self._spectators)
        self.board = read()
        sample = self._witness.read(self.board)
        # A bot can take a leaver's place within one tic, which only its entry there shows.
        if retaken := [slot for slot in self._seats if self._witness.entries_by_slot[slot] > 1]:
            self.board = read(retaken)
        if self.bots_arriving:
            self._admit_bots()
        return sample

    def final_scores(self) -> Scoreboard:
        return self._witness.close(self.board)

    def next_episode(self, map_name: str) -> None:
        self._game.send_game_command(f"set {PERIOD_VARIABLE} 1")
        self._game.set_doom_map(map_name)
        self._witness.start_over(self.board)
        self._game.new_episode()
        # Left to itself, the engine would bring back only some of the bots.
        self._game.send_game_command("removebots")
        self._begin(map_name)

    def restart_alone(self) -> None:
        """Start the map again. That takes new draws, so repeat it until no bot gets our start."""
        self._game.send_game_command("removebots")
        for _ in range(RESTARTS_TRIED):
            self.next_episode(self._map)
            self._witness.read(self.board)
            places = self._foretold(self._witness.entries - 1, 1 + self._waiting)
            if not count_clashes(places, players=1)[1]:
                break

    def _begin(self, map_name: str) -> None:
        self.board = Scoreboard()
        self.bots_arriving = True
        self._map = map_name
        self._waiting = self._setup.bot_count
        self._wave_tic = self._entries_due = 0

    def _admit_bots(self) -> None:
        tic, entries = self.board.tic, self._witness.entries
        tics_left = self._setup.rules.minutes * 60 * TICS_PER_SECOND - tic
        impatient = tic - self._wave_tic > PATIENCE_TICS
        if entries < self._entries_due and not impatient:
            return
        if not self._waiting:
            self.bots_arriving = False
            self._game.send_game_command(f"set {PERIOD_VARIABLE} {self._position_tics}")
            return
        present = {score.slot for score in self.board.scores if score.present}
        bodies = [body for slot, body in self._witness.bodies.items() if slot in present]
        count = clear_starts(self._foretold(entries, self._waiting), bodies, self._lag_tics)
        if tics_left <= 2 * self._lag_tics:  # Every bot is on the final scoreboard.
            count = self._waiting
        if count := max(count, int(impatient)):
            where = f"on {self._map} of {self._wads[self._map].path.name}"
            advice = "some maps run only without them"
            child.report(child.Circumstances(f"{where} after bots were added: {advice}"))
            launch.add_bots(self._game, count)
            self._waiting -= count
            self._wave_tic, self._entries_due = tic, entries + count

    def _foretold(self, first_entry: int, count: int) -> list[complex]:
        """Return the starts of so many entries, which are numbered from the engine's start."""
        self._drawn += islice(self._draws, max(0, first_entry + count - len(self._drawn)))
        starts = self._starts[self._map]
        return [starts[draw % len(starts)] for draw in self._drawn[first_entry:][:count]]
