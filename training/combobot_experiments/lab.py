"""What every experiment works with: a folder, a budget, an executor, and saved results."""

import logging
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from combobot.agent.spec import AgentSpec
from combobot.arena.evaluation.lockstep_matches import Melee, play_in_lockstep
from combobot.arena.evaluation.suites import PreparedSuite
from combobot.arena.jobs.executor import Executor
from combobot.engine.files import assets
from combobot.engine.setup import Setup
from combobot.support.errors import BadInput
from combobot.support.files import sha256
from combobot_training.common.journal import Journal

if TYPE_CHECKING:
    from combobot_training.drqn.actor import Environment
    from combobot_training.drqn.settings import LearnerSettings

log = logging.getLogger(__name__)

PER_MINUTES = 10.0
KEPT = ("frags", "hits", "deaths", "tics", "missed_tics")  # These fields of a report are saved.

LEAST, MOST = 0.001, 1000.0
SHORTEST_MINUTES = 0.03


@dataclass(frozen=True)
class Games:
    count: int
    minutes: float

    def __str__(self) -> str:
        return f"{self.count} game{'s' * (self.count != 1)} of {self.minutes:g} min"


@dataclass(frozen=True)
class Budget:
    """One factor that scales all of an experiment's games."""

    factor: float

    def __post_init__(self) -> None:
        if not LEAST <= self.factor <= MOST:
            raise BadInput(f"--budget lies between {LEAST:g} and {MOST:g}, not {self.factor:g}")

    def count(self, usual: int, least: int = 1) -> int:
        return max(least, round(usual * self.factor))

    def games(self, usual: Games, least: int = 1) -> Games:
        """Scale the number of games. Once that is down to `least`, shorten the games instead."""
        count = self.count(usual.count, least)
        if count > least:
            return Games(count, usual.minutes)
        minutes = usual.minutes * min(1.0, usual.count * self.factor / count)
        return Games(count, max(SHORTEST_MINUTES, math.floor(100 * minutes) / 100))


@dataclass(frozen=True)
class Lab:
    out: Path
    budget: Budget
    executor: Executor
    scratch: Path
    changes: Sequence[str] = ()  # These are the user's changes to the learner's settings.
    device: str = "cpu"
    threads: int | None = None

    def inside(self, name: str) -> "Lab":
        """Give a run its own folder, so that more variants and seeds can be added later."""
        return replace(self, out=self.out / name)

    def validation(self) -> PreparedSuite:
        if (wad := assets.find_wad("freedm.wad")) is None:
            raise BadInput("this needs freedm.wad: install Debian's freedm, or set DOOMWADDIR")
        return PreparedSuite.prepare("validation", wad, None, (), self.scratch)

    def learn(
        self,
        environment: "Environment",
        planned: "LearnerSettings",
        fixed: Collection[str] = (),
        init: Path | None = None,
    ) -> "LearnerSettings":
        """Train, and return the settings used. The user may not change those that are `fixed`."""
        # Experiments that train nothing do without torch.
        from combobot_training.common.overrides import overridden
        from combobot_training.common.run import Run
        from combobot_training.drqn.train import train

        settings = overridden(planned, self.changes)
        for name in ("seed", "games", "minutes", "milestones", *fixed):
            if getattr(settings, name) != getattr(planned, name):
                raise BadInput(f"--set: the experiment and its options decide {name}")
        log.info("training in %s", self.out)
        run = Run.prepare(self.out, self.device, self.threads, init)
        train(environment, settings, run, self.executor)
        return settings

    def against_bots(
        self, name: str, players: Mapping[str, AgentSpec], course: PreparedSuite, games: Games
    ) -> dict[str, list[float]]:
        """Return each player's frags per 10 minutes, in the same lockstep games."""
        seats = {
            f"{key}/{n}": (course.setup(n, 0, games.minutes), player)
            for n in range(games.count)
            for key, player in players.items()
        }
        found = self.alone(name, seats, games.minutes)
        return {key: [found[f"{key}/{n}"]["frags"] for n in range(games.count)] for key in players}

    def alone(
        self, name: str, seats: Mapping[str, tuple[Setup, AgentSpec]], minutes: float
    ) -> dict[str, dict[str, float]]:
        """Return `frags` and `deaths` per 10 minutes, for each game against built-in bots."""
        melees = {key: Melee(setup, (player,)) for key, (setup, player) in seats.items()}
        found = self._play(
            name, melees, minutes, lambda r: _fields(r.players[0], ("frags", "deaths"))
        )
        scale = PER_MINUTES / minutes
        return {
            key: {figure: scale * count for figure, count in game.items()}
            for key, game in found.items()
        }

    def together(
        self, name: str, players: Sequence[AgentSpec], course: PreparedSuite, games: Games
    ) -> dict[str, list[list[float]]]:
        """Play all the players against each other, with no built-in bots.

        Returns `frags` and `hits` per 10 minutes, by game and then by player.
        """
        melees = {
            str(n): Melee(
                replace(course.setup(n, 0, games.minutes), bots=0),
                tuple(players),
                host=(n + n // len(course.suite.maps)) % len(players),
            )
            for n in range(games.count)
        }
        found = self._play(
            name, melees, games.minutes, lambda r: [_fields(one.report, KEPT) for one in r.players]
        )
        scale = PER_MINUTES / games.minutes
        return {
            figure: [[scale * one[figure] for one in game] for game in found.values()]
            for figure in ("frags", "hits")
        }

    def _play(
        self, name: str, melees: Mapping[str, Melee], minutes: float, kept: Callable[[Any], object]
    ) -> dict[str, Any]:
        players = (player for melee in melees.values() for player in melee.players)
        files = dict.fromkeys(path for player in players for path in player.model_files)
        journal = Journal(self.out, name, {"minutes": minutes, "models": [*map(sha256, files)]})
        return journal.results(play_in_lockstep, melees, self.executor, kept)


def _fields(record: object, names: Sequence[str]) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names}


def chosen(wanted: Sequence[str], names: Collection[str]) -> list[str]:
    """Return the wanted variants in the experiment's order, or all if none is named."""
    lowered = {name.lower() for name in wanted}
    if unknown := lowered.difference(names):
        raise BadInput(f"no variant is called {min(unknown)!r}: choose {', '.join(names)}")
    return [name for name in names if name in lowered or not lowered]
