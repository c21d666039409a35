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
from combobot.arena.match.referee import Match, play_match
from combobot.arena.match.results import MatchResult, PlayerResult
from combobot.engine.setup import Bot, Setup, random_colour


@dataclass(frozen=True)
class ScheduledMatch:
    number: int
    match: Match
    bot_names: dict[str, str]  # It maps a built-in bot's name in the engine to its entrant's.


def matches_per_map(league: League) -> int:
    return math.ceil(len(league.entrants) / league.settings.rules.players)


def match_count(league: League) -> int:
    return league.settings.rounds * len(league.maps) * matches_per_map(league)


def schedule(league: League) -> Iterator[ScheduledMatch]:
    """The same file gives the same schedule, and more rounds only add matches at its end."""
    groups = matches_per_map(league)
    for number in range(match_count(league)):
        stage, group = divmod(number, groups)
        rng = random.Random(match_seed(league.settings.seed, stage))
        names = rng.sample(list(league.entrants), len(league.entrants))[group::groups]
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
        map_name, seed = (
            league.maps[stage % len(league.maps)],
            match_seed(league.settings.seed, number),
        )
        setup = Setup(league.files, map_name, league.rules, tuple(bots), seed)
        yield ScheduledMatch(
            number, Match(setup, tuple(entrants), league.settings.rules.join_timeout_s), bot_names
        )


def play_scheduled(scheduled: ScheduledMatch, context: JobContext) -> MatchResult:
    """Play a match as an executor's job, and give the built-in bots their entrants' names."""
    result, absent = play_match(scheduled.match, context), dict(scheduled.bot_names)
    for player in result.players:
        if player.kind == "built-in":
            player.name = absent.pop(player.name, player.name)
    for name in absent.values():
        result.players.append(PlayerResult(name=name, kind="built-in", forfeit="found no seat"))
    return result
