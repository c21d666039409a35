"""Count the deaths in the first second of hosted matches, environment resets and lockstep games.

Spawn protection lasts 3 s, so up to then only a telefrag can kill. So by default the count
runs for 2.9 s, which covers the bots that come late too.
"""

import argparse
import json
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

from combobot.agent.spec import AgentSpec
from combobot.api.environment import DeathmatchEnv
from combobot.arena.match.entrants import Entrant
from combobot.arena.match.referee import Match, Referee
from combobot.engine.lockstep import lockstep_game
from combobot.engine.process.parent import call_in_child
from combobot.engine.setup import GameFiles, Rules, Setup
from combobot.world.controls import Controls

BOTS = 7


def hosted(setups, player, tics):
    """A match lasts no longer than is measured, so bots that are left over are forced in."""

    def play(setup):
        referee = Referee(Match(setup, (Entrant("ours", player),)), lambda _: None)
        referee.play()
        players = referee.result().players
        return players[0].deaths, sum(one.deaths for one in players), len(players) - 1

    with ThreadPoolExecutor(2) as pool:
        yield from pool.map(play, setups)


def resets(setups, player, tics):
    """The environment shows only its own player's deaths."""
    with DeathmatchEnv(wad=setups[0].files.wad, map=setups[0].map, bots=BOTS) as env:
        env.action_space.seed(0)
        for number in range(len(setups)):
            env.reset(seed=None if number else setups[0].seed)
            for _ in range(tics):
                info = env.step(env.action_space.sample())[-1]
            yield info["deaths"], None, None


def lockstep(setups, player, tics):
    import first_second  # A child cannot find a function of `__main__`.

    for setup in setups:
        yield call_in_child(first_second.play_in_lockstep, setup, tics)


def play_in_lockstep(setup, tics):
    """The player idles in every other game, and runs ahead in the rest."""
    with lockstep_game(setup, with_truth=False) as game:
        for _ in islice(game, tics):
            game.act(Controls(forward=setup.seed % 2))
        scores = game.final_scores().scores
    return scores[0].deaths, sum(one.deaths for one in scores), len(scores) - 1


def main():
    kinds = {one.__name__: one for one in (hosted, resets, lockstep)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=list(kinds), help=", ".join(kinds))
    parser.add_argument("--games", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0, help="the first game's")
    parser.add_argument("--seconds", type=float, default=2.9)
    parser.add_argument("--wad", type=Path)
    parser.add_argument("--map")
    flags = parser.parse_args()
    files, player = GameFiles.checked(flags.wad), AgentSpec.checked(None, None, "cpu", "full")
    for kind in flags.kinds:
        rules = Rules(flags.seconds / 60 if kind == "hosted" else 10)
        map_name = files.require_map(flags.map)
        setups = [Setup(files, map_name, rules, BOTS, flags.seed + n) for n in range(flags.games)]
        ours, everyone, bots = zip(
            *kinds[kind](setups, player, int(35 * flags.seconds)), strict=True
        )
        counts = {"our deaths": sum(ours)}
        if None not in everyone:
            counts |= {"all deaths": sum(everyone), "fewest bots": min(bots)}
        print(json.dumps({"kind": kind, "games": len(ours), **counts}), flush=True)


if __name__ == "__main__":
    main()
