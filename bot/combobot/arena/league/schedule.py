"""Who meets whom: every entrant plays once a round on each map."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass

from combobot.arena.evaluation.suites import match_seed
from combobot.arena.jobs.job import JobContext
from combobot.arena.league.file import League
from combobot.arena.match.entrants import Entrant
from combobot.arena.match.host import MAX_PLAYERS
from combobot.arena.match.overview import Overview
from combobot.arena.match.referee import Match, Referee
from combobot.arena.match.results import MatchResult, PlayerResult
from combobot.engine.setup import Bot, Setup, random_colour
from combobot.support.files import write_atomically


@dataclass(frozen=True)
class ScheduledMatch:
    number: int
    match: Match
    bot_names: dict[str, str]  # It maps a built-in bot's name in the engine to its entrant's.


def log_name(match_number: int, player_index: int) -> str:
    return f"{match_number + 1:06}-{player_index + 1}.txt"


def overview_name(match_number: int) -> str:
    return f"{match_number + 1:06}.html"


def matches_per_map(league: League, round_number: int) -> int:
    return math.ceil(len(league.entrants_in(round_number)) / league.settings.rules.players)


def match_count(league: League) -> int:
    rounds = range(1, league.settings.rounds + 1)
    return len(league.maps) * sum(matches_per_map(league, number) for number in rounds)


def _groups(league: League) -> Iterator[tuple[str, list[str], random.Random]]:
    """Yield each match's map and entrants, with the generator that drew them."""
    for stage in range(league.settings.rounds * len(league.maps)):
        earlier_rounds, map_index = divmod(stage, len(league.maps))
        field = league.entrants_in(earlier_rounds + 1)
        groups = matches_per_map(league, earlier_rounds + 1)
        for group in range(groups):
            rng = random.Random(match_seed(league.settings.seed, stage))
            yield league.maps[map_index], rng.sample(field, len(field))[group::groups], rng


def schedule(league: League) -> Iterator[ScheduledMatch]:
    """The same file gives the same schedule, and more rounds only add matches at its end."""
    for number, (map_name, names, rng) in enumerate(_groups(league)):
        bots: list[Bot] = []
        entrants, bot_names = [], {}
        for name in names:
            plays = league.entrants[name]
            if isinstance(plays, int):
                bots.append(Bot(f"BuiltIn{len(bots) + 1}", plays, random_colour(rng)))
                bot_names[bots[-1].name] = name
            else:
                entrants.append(Entrant(name, plays))
        bots += league.extra_bots[: MAX_PLAYERS - len(names)]
        seed = match_seed(league.settings.seed, number)
        setup = Setup(league.files, map_name, league.rules, tuple(bots), seed)
        yield ScheduledMatch(
            number, Match(setup, tuple(entrants), league.settings.rules.join_timeout_s), bot_names
        )


def play_scheduled(
    scheduled: ScheduledMatch, context: JobContext, with_overview: bool = False
) -> MatchResult:
    """Play a match as an executor's job. Its logs and its overview go into the job's folder."""
    number, setup = scheduled.number, scheduled.match.setup
    overview = Overview(setup) if with_overview else None
    referee = Referee(scheduled.match, lambda _: context.check(), overview)
    referee.play()
    result, absent = referee.result(), dict(scheduled.bot_names)
    for index, output in referee.outputs.items():
        if forfeit := result.players[index].forfeit:
            output += f"\n[combobot] This entrant forfeits: {forfeit}\n".encode()
        write_atomically(context.folder / log_name(number, index), output)
    if overview is not None and overview.scores:
        names = {one.slot: scheduled.bot_names.get(one.name, one.name) for one in overview.scores}
        page = overview.page(f"Match {number + 1}: {setup.map}", names | referee.names_by_slot())
        write_atomically(context.folder / overview_name(number), page.encode())
    for player in result.players:
        if player.kind == "built-in":
            player.name = absent.pop(player.name, player.name)
    for name in absent.values():
        result.players.append(PlayerResult(name=name, kind="built-in", forfeit="found no seat"))
    return result
