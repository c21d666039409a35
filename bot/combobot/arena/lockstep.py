"""One lockstep match from pixels, in an `EngineProcess`'s child: fast, seeded and repeatable."""

import time
from pathlib import Path

from combobot.arena.evaluation import Trial
from combobot.arena.lag import Lag
from combobot.arena.results import MatchResult, PlayerResult
from combobot.client.report import Report, Tally
from combobot.engine import child
from combobot.engine.lockstep import LockstepGame, lockstep_game
from combobot.engine.names import DEFAULT_NAME
from combobot.policy.assembly import Assembly, assemble
from combobot.world.observation import TICS_PER_SECOND


def play(trial: Trial, folder: Path) -> MatchResult:
    setup = trial.setup
    assembly = assemble(trial.player, setup.seed)
    assert trial.lag_tics is not None
    with lockstep_game(setup, with_truth=False, hears=assembly.scheduler.profile.hears) as game:
        report = play_out(game, assembly, trial.lag_tics)
        ours, *bots = game.final_scores().scores
    players = [
        PlayerResult(
            name=ours.name, kind="combobot", frags=ours.frags, deaths=report.deaths, report=report
        ),
        *(PlayerResult(name=b.name, kind="built-in", frags=b.frags, deaths=b.deaths) for b in bots),
    ]
    return MatchResult(
        map=setup.map,
        minutes=setup.rules.minutes,
        seed=setup.seed,
        mode="lockstep",
        players=players,
    )


def play_out(game: LockstepGame, assembly: Assembly, lag_tics: int) -> Report:
    scheduler, tally = assembly.scheduler, Tally(DEFAULT_NAME, assembly.provider)
    scheduler.sight = lag = Lag(scheduler.sight, lag_tics, game.velocity)
    for observation in game:
        started = time.perf_counter()
        controls = scheduler.act(observation)
        tally.count_time(1000 * (time.perf_counter() - started))
        tally.count_tic(observation.tic)
        tally.count_status(observation.status)
        tally.bookkeeper.count(observation.status, scheduler.scene)
        game.act(lag.delayed(controls))
        if observation.tic % TICS_PER_SECOND == 0:
            child.report(observation.tic)
    tally.count_status(game.status())
    return tally.report("finished")
