"""`bot prepare`: from a known map to a model folder. Importing this loads no torch."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option

from combobot.support import options, terminal
from combobot.support.errors import BadInput
from combobot.support.extras import require_extra
from combobot_training.commands.shared import Threads

MOST_MINUTES = 100_000
WORK = "work"


def prepare(
    context: Context,
    wad: Annotated[Path, Option(help="The maps, as a WAD or PK3.", metavar="F")],
    out: Annotated[Path, Option(help="The model folder. Work resumes there.", metavar="DIR")],
    map_names: options.MapRotation = None,
    minutes: Annotated[float, Option(help="How long to train for, in all.", metavar="X")] = 60.0,
    more: options.MoreFiles = None,
    iwad: options.IwadFile = None,
    players: Annotated[
        int, Option(min=1, help="How many will join, this bot included.", metavar="N")
    ] = 1,
    bots: options.Bots = None,
    bots_file: options.BotsFile = None,
    respawn_delay: Annotated[
        int | None, Option(min=0, max=600, help="Seconds spent dead. Default: 10.", metavar="S")
    ] = None,
    frag_limit: options.FragLimit = 0,
    teams: options.Teams = 0,
    game_args: options.GameArgs = None,
    suite: Annotated[
        str | None, Option(help="Take the maps, rules and bots of this suite.", metavar="S")
    ] = None,
    lockstep: Annotated[
        bool, Option("--lockstep", help="Prepare for lockstep games, which have no host.")
    ] = False,
    lag: Annotated[
        int | None, Option(min=1, max=4, help="In tics. Default: a real match's.", metavar="N")
    ] = None,
    pairs: Annotated[
        int | None,
        Option(min=2, max=10**4, help="Of the comparison. Default: by --minutes.", metavar="N"),
    ] = None,
    match_minutes: Annotated[float, Option(help="Of each of its games.", metavar="X")] = 2.0,
    seed: options.Seed = 0,
    device: options.DeviceName = "auto",
    threads: Threads = None,
    as_json: options.Json = False,
) -> None:
    """Specialise the ace for a known map, and compare it with the shipped one in the engine."""
    require_extra("train")
    from combobot.arena.evaluation.suites import PreparedSuite
    from combobot_training.ace.environment.terrains import read_terrains
    from combobot_training.commands.prepare import outcome, plan
    from combobot_training.commands.train.recipe import checked_step, run_in_order
    from combobot_training.common.run import uses_cuda

    if not 0.1 <= minutes <= MOST_MINUTES:
        raise BadInput(f"--minutes must lie between 0.1 and {MOST_MINUTES}, not {minutes:g}")
    with tempfile.TemporaryDirectory() as scratch:
        found = PreparedSuite.prepare(suite, wad, iwad, map_names or (), Path(scratch), more or ())
        maps = found.suite.maps if suite or map_names else (found.files.require_map(None),)
    rules = replace(found.suite.rules, minutes=match_minutes)
    rules = rules.with_flags(respawn_delay, frag_limit, teams, game_args)
    files: dict[str, Any] = {
        "wad": [wad.absolute()],
        "file": [one.absolute() for one in more or ()],
        "iwad": [iwad.absolute()] if iwad else [],
    }
    game = replace(found.suite, rules=rules).with_bots(bots, bots_file, players)
    skills = plan.bot_skills(game.bots)
    if players + len(skills) < 2:
        raise BadInput("there is nobody to play against: raise --players or --bots")
    terms = plan.Terms(files, tuple(dict.fromkeys(maps)), rules, players, skills, lockstep, lag)
    read_terrains(wad, terms.maps, more or ())
    outcome.check_folder(out, out / WORK)
    if on_gpu := uses_cuda(device):
        require_extra("train-cuda")

    bot = context.find_root().command
    cores = [threads] if threads else []
    machine = {"device": device, "threads": cores, "workers": cores}
    stages = plan.stages(terms, minutes, seed, on_gpu)
    run_in_order(bot, [checked_step(bot, *stage, {}, machine) for stage in stages], out / WORK)

    flags = plan.comparison(terms, suite, bots_file, pairs or plan.usual_pairs(minutes), seed)
    result = outcome.compare_and_keep(bot, flags, cores, out / WORK / plan.TRAINED, out)
    if as_json:
        terminal.print_json({"out": str(out), "maps": terms.maps, "minutes": minutes, **result})
    else:
        for line in outcome.describe(result, out):
            terminal.print_text(line)
