"""What every experiment works with: a folder, a budget, an executor, and saved results."""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from combobot.agent.spec import AgentSpec
from combobot.arena.evaluation.lockstep_matches import Melee, play_melee
from combobot.arena.evaluation.suites import PreparedSuite
from combobot.arena.evaluation.trials import Trial, play_trial
from combobot.arena.jobs.executor import Executor
from combobot.engine.files import assets
from combobot.engine.setup import Setup
from combobot.lockstep.lag import REAL_LAG_TICS
from combobot.support.errors import BadInput
from combobot.support.files import sha256
from combobot_experiments.budget import Budget, Games
from combobot_training.common.journal import Journal

if TYPE_CHECKING:
    from combobot_training.drqn.actor import Environment
    from combobot_training.drqn.settings import LearnerSettings

log = logging.getLogger(__name__)

PER_MINUTES = 10.0
KEPT = ("frags", "hits", "deaths", "tics", "missed_tics")  # These fields of a report are saved.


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
        trials = {
            key: Trial(number, 0, setup, player, REAL_LAG_TICS)
            for number, (key, (setup, player)) in enumerate(seats.items())
        }
        found = self._journal(name, [player for _, player in seats.values()], minutes).results(
            play_trial,
            trials,
            self.executor,
            lambda result: {key: getattr(result.players[0], key) for key in ("frags", "deaths")},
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
        found = self._journal(name, players, games.minutes).results(
            play_melee,
            melees,
            self.executor,
            lambda reports: [{key: getattr(one, key) for key in KEPT} for one in reports],
        )
        scale = PER_MINUTES / games.minutes
        return {
            figure: [[scale * one[figure] for one in game] for game in found.values()]
            for figure in ("frags", "hits")
        }

    def _journal(self, name: str, players: Collection[AgentSpec], minutes: float) -> Journal:
        files = dict.fromkeys(path for player in players for path in player.model_files)
        return Journal(self.out, name, {"minutes": minutes, "models": [*map(sha256, files)]})


def chosen(wanted: Sequence[str], names: Collection[str]) -> list[str]:
    """Return the wanted variants in the experiment's order, or all if none is named."""
    lowered = {name.lower() for name in wanted}
    if unknown := lowered.difference(names):
        raise BadInput(f"no variant is called {min(unknown)!r}: choose {', '.join(names)}")
    return [name for name in names if name in lowered or not lowered]
