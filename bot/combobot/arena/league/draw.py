"""Who meets whom: every entrant plays once a round on each map."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass

from combobot.arena.evaluation.suites import match_seed
from combobot.arena.jobs.job import JobContext
from combobot.arena.league.file import League
from combobot.arena.match.entrants import Entrant
from combobot.arena.match.referee import Match, play_match
from combobot.arena.match.results import MatchResult, PlayerResult
from combobot.engine.setup import Bot, Setup, random_colour


@dataclass(frozen=True)
class Heat:
    number: int
    match: Match
    bot_names: dict[str, str]  # the entrants' names, by those that their bots have in the engine


def heats_per_map(league: League) -> int:
    return math.ceil(len(league.entrants) / league.form.rules.players)


def heat_count(league: League) -> int:
    return league.form.rounds * len(league.maps) * heats_per_map(league)


def draw(league: League) -> Iterator[Heat]:
    """The same for the same file, and more rounds only add heats at the end."""
    groups = heats_per_map(league)
    for number in range(heat_count(league)):
        stage, group = divmod(number, groups)
        rng = random.Random(match_seed(league.form.seed, stage))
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
        map_name, seed = league.maps[stage % len(league.maps)], match_seed(league.form.seed, number)
        setup = Setup(league.files, map_name, league.rules, tuple(bots), seed)
        yield Heat(
            number, Match(setup, tuple(entrants), league.form.rules.join_timeout_s), bot_names
        )


def play_heat(heat: Heat, context: JobContext) -> MatchResult:
    """A job's function."""
    result, absent = play_match(heat.match, context), dict(heat.bot_names)
    for player in result.players:
        if player.kind == "built-in":
            player.name = absent.pop(player.name, player.name)
    for name in absent.values():
        result.players.append(PlayerResult(name=name, kind="built-in", forfeit="found no seat"))
    return result
