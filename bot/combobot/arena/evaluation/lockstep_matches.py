"""Lockstep matches from pixels, of one or several of our players: fast, seeded and repeatable."""

from contextlib import ExitStack
from dataclasses import dataclass

from combobot.agent.agent import load_agent
from combobot.agent.spec import AgentSpec
from combobot.arena.jobs.job import STALL_S, JobContext
from combobot.arena.match.results import MatchResult, PlayerResult
from combobot.client.report import Report
from combobot.engine.lockstep import lockstep_game, lockstep_guest
from combobot.engine.process.parent import EngineProcess
from combobot.engine.setup import Setup
from combobot.engine.turns import Lobby
from combobot.lockstep.lag import REAL_LAG_TICS
from combobot.lockstep.loop import play_to_the_end
from combobot.support.errors import EngineLost


def play_against_bots(setup: Setup, spec: AgentSpec, lag_tics: int) -> MatchResult:
    """This runs in an `EngineProcess`'s child."""
    agent = load_agent(spec, setup.seed)
    with lockstep_game(
        setup, with_truth=False, rendering=agent.rendering, hears=agent.profile.hears
    ) as game:
        report = play_to_the_end(game, agent, lag_tics)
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


@dataclass(frozen=True)
class Melee:
    """A lockstep match among several of our players."""

    setup: Setup
    players: tuple[AgentSpec, ...]
    host: int = 0  # This player hosts. Vary it, in case hosting is an advantage.


def play_melee(melee: Melee, context: JobContext) -> list[Report]:
    """Return each player's own report, in the players' order."""
    lobby = Lobby.on_free_ports(len(melee.players) - 1)
    with ExitStack() as stack:
        processes = [
            stack.enter_context(EngineProcess(_play_one, melee, lobby, number))
            for number in range(len(melee.players))
        ]
        while waiting := [process for process in processes if not process.finished]:
            context.check()
            for process in waiting:
                process.wait(0.1 / len(waiting))
            if min(process.silent_s for process in waiting) > STALL_S:
                raise EngineLost(f"the engines froze for {STALL_S:.0f} s")
        return [process.result for process in processes]


def _play_one(melee: Melee, lobby: Lobby, number: int) -> Report:
    setup = melee.setup
    agent = load_agent(melee.players[number], (setup.seed or 0) + number)
    rendering, hears = agent.rendering, agent.profile.hears
    with (
        lockstep_game(setup, with_truth=False, rendering=rendering, lobby=lobby, hears=hears)
        if number == melee.host
        else lockstep_guest(
            setup, lobby, f"guest{number}", with_truth=False, rendering=rendering, hears=hears
        )
    ) as game:
        return play_to_the_end(game, agent, REAL_LAG_TICS)
