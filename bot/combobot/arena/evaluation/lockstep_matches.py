"""Lockstep matches from pixels, of one or several of our players: fast, seeded and repeatable."""

from contextlib import ExitStack
from dataclasses import dataclass

from combobot.agent.spec import AgentSpec
from combobot.arena.jobs.job import STALL_S, JobContext
from combobot.arena.match.results import MatchResult, PlayerResult
from combobot.client.report import Report
from combobot.engine.process.parent import EngineProcess, results_of
from combobot.engine.scoreboard import Score
from combobot.engine.setup import Setup
from combobot.engine.turns import Lobby
from combobot.lockstep.lag import REAL_LAG_TICS


@dataclass(frozen=True)
class Melee:
    """A lockstep match of our players and the setup's built-in bots."""

    setup: Setup
    players: tuple[AgentSpec, ...]
    host: int = 0  # This player hosts. Vary it, in case hosting is an advantage.
    lag_tics: int = REAL_LAG_TICS


def play_in_lockstep(melee: Melee, context: JobContext) -> MatchResult:
    lobby = Lobby.on_free_ports(guests) if (guests := len(melee.players) - 1) else None
    with ExitStack() as stack:
        processes = [
            stack.enter_context(EngineProcess(_play_one, melee, lobby, number))
            for number in range(len(melee.players))
        ]
        reports, bots = zip(*results_of(processes, STALL_S, context.check), strict=True)
    players = [
        PlayerResult(name=one.name, kind="combobot", frags=one.frags, deaths=one.deaths, report=one)
        for one in reports
    ]
    players += [
        PlayerResult(name=bot.name, kind="built-in", frags=bot.frags, deaths=bot.deaths)
        for bot in bots[melee.host]
    ]
    return MatchResult.of(melee.setup, "lockstep", players)


def _play_one(melee: Melee, lobby: Lobby | None, number: int) -> tuple[Report, list[Score]]:
    """The host also gives the built-in bots' scores. Only the child loads the engine's library."""
    from combobot.agent.agent import load_agent
    from combobot.engine.lockstep import lockstep_game, lockstep_guest
    from combobot.lockstep.loop import play_to_the_end

    setup = melee.setup
    agent = load_agent(melee.players[number], (setup.seed or 0) + number)
    rendering, hears = agent.rendering, agent.profile.hears
    if lobby is not None and number != melee.host:
        with lockstep_guest(setup, lobby, f"guest{number}", False, rendering, hears) as game:
            return play_to_the_end(game, agent, melee.lag_tics), []
    with lockstep_game(setup, False, rendering, lobby, hears) as game:
        report = play_to_the_end(game, agent, melee.lag_tics)
        return report, [one for one in game.final_scores().scores if one.slot >= len(melee.players)]
