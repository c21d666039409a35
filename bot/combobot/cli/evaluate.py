"""`bot eval`."""

import os
import shutil
import tempfile
import time
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from combobot.arena.jobs.executor import open_executor
from combobot.cli import center
from combobot.support import options, terminal
from combobot.support.errors import BadInput, EngineLost, OutOfSync

if TYPE_CHECKING:
    from combobot.agent.spec import AgentSpec
    from combobot.arena.match.command import Command

MOST_LAG_TICS = 35
MOST_PAIRS = 60


def evaluate(
    suite: Annotated[
        str | None,
        Option(
            help="validation (the default), wide, unknown, rockets, dwango, duel or center.",
            metavar="S",
        ),
    ] = None,
    wads: options.SuiteWad = None,
    more: options.MoreFiles = None,
    iwad: options.IwadFile = None,
    map_names: Annotated[
        list[str] | None, Option("--map", help="Of your own WAD; repeatable.", metavar="M")
    ] = None,
    profile: options.ProfileName = None,
    skill: options.SkillName = "full",
    models: options.Models = None,
    against_profile: Annotated[
        str | None, Option(help="Compare with this profile.", metavar="P")
    ] = None,
    against_skill: Annotated[
        options.Skill | None, Option(case_sensitive=False, help="Compare with this skill.")
    ] = None,
    against_models: Annotated[
        Path | None, Option(help="Compare with these models.", metavar="DIR")
    ] = None,
    rival: Annotated[
        str | None,
        Option(
            help="Play face to face with a profile, or a command with {host} and {wad} filled in.",
            metavar="PROFILE_OR_COMMAND",
        ),
    ] = None,
    rival_models: Annotated[
        Path | None, Option(help="The rival's models. Default: the shipped ones.", metavar="DIR")
    ] = None,
    matches: Annotated[
        int | None,
        Option(
            min=1,
            max=10**5,
            help="Default: the suite's. Comparing: the most pairs, 60.",
            metavar="N",
        ),
    ] = None,
    all_pairs: Annotated[
        bool, Option("--all-pairs", help="Never stop a comparison early, for a narrower interval.")
    ] = False,
    minutes: Annotated[float | None, Option(help="Default: the suite's.", metavar="X")] = None,
    bots: Annotated[
        int | None, Option(min=0, help="Built-in bots. Default: the suite's.", metavar="N")
    ] = None,
    bots_file: options.BotsFile = None,
    respawn_delay: Annotated[
        int | None,
        Option(min=0, max=600, help="Seconds spent dead. Default: the suite's.", metavar="S"),
    ] = None,
    frag_limit: options.FragLimit = 0,
    teams: options.Teams = 0,
    game_args: options.GameArgs = None,
    lockstep: Annotated[
        bool, Option("--lockstep", help="Fast, repeatable games for tuning; not real matches.")
    ] = False,
    lag: Annotated[
        int | None,
        Option(min=1, max=MOST_LAG_TICS, help="In lockstep: 1 is none. Default: 2.", metavar="N"),
    ] = None,
    seed: options.Seed = 0,
    device: options.DeviceName = "auto",
    workers: Annotated[
        int | None,
        Option(min=1, max=1024, help="Matches at once. Default: a player a core.", metavar="N"),
    ] = None,
    cluster: options.Cluster = None,
    out: Annotated[
        Path | None, Option(help="Save each match here as it ends, and resume.", metavar="DIR")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Measure strength against bots or a rival, or compare two profiles, skills or models."""
    from combobot.agent.spec import AgentSpec
    from combobot.arena.evaluation.suites import PreparedSuite
    from combobot.arena.evaluation.trials import Evaluation, play_alike
    from combobot.arena.store import Store
    from combobot.cli.evaluation_tables import print_results
    from combobot.lockstep.lag import REAL_LAG_TICS

    wad = options.last_wad(wads)
    compares = any((against_profile, against_skill, against_models))
    faces = rival is not None or rival_models is not None
    if all_pairs and not compares:
        raise BadInput("--all-pairs goes with one of the --against options")
    if (suite or "").lower() == center.NAME:
        others = (wad, more, iwad, map_names, profile, minutes, lag, out, bots, bots_file)
        given = any(value is not None for value in (*others, game_args, respawn_delay))
        if given or frag_limit or teams or compares or faces or skill != "full":
            raise BadInput(
                "the center suite takes no maps, profile, skill, comparison, rival, rules, "
                "minutes, lag or --out"
            )
        with open_executor(workers, cluster) as executor:
            center.evaluate(models, device, matches or center.GAMES, seed, executor, as_json)
        return
    if lag is not None and not lockstep:
        raise BadInput("--lag goes with --lockstep: a real match has its own")
    if teams and lockstep:
        raise BadInput("--teams needs real matches: leave out --lockstep")
    if faces and compares:
        raise BadInput("--rival plays in the same matches and --against in others: choose one")
    players = [AgentSpec.checked(profile, models, device, skill)]
    if compares:
        second = against_profile or profile, against_models or models
        players.append(AgentSpec.checked(*second, device, against_skill or skill))
        if play_alike(*players):
            raise BadInput(
                "both sides are the same player, since the second has the first's --profile, "
                "--skill and --models unless an --against option differs. For the shipped "
                "networks, pass --against-models default"
            )
    opponent = _rival(rival, profile, rival_models, device, lockstep) if faces else None
    if lockstep and lag is None:  # A run that is resumed keeps its lag.
        stored = Store(out).stored_terms().get("mode or lag") if out else None
        lag = stored if isinstance(stored, int) and 1 <= stored <= MOST_LAG_TICS else REAL_LAG_TICS
    with tempfile.TemporaryDirectory(prefix="combobot-") as scratch:
        prepared = PreparedSuite.prepare(
            suite, wad, iwad, map_names or (), Path(scratch), more or ()
        )
        rules = prepared.suite.rules.with_flags(respawn_delay, frag_limit, teams, game_args)
        plan = replace(prepared.suite, rules=rules).with_bots(bots, bots_file, 1 + faces)
        # With a rival, each map is played from both seats.
        usual = MOST_PAIRS if compares else max(plan.matches, 2 * len(plan.maps) * faces)
        count = matches or usual
        evaluation = Evaluation(replace(prepared, suite=plan), players, lag, all_pairs, opponent)
        # In real time, each player needs a core to itself if it is to miss no tics.
        per_core, started = 1 / 2 if faces and not lockstep else 1, time.monotonic()
        try:
            with (
                Store(out).opened("eval", evaluation.terms(seed, minutes))
                if out
                else nullcontext() as store,
                open_executor(workers, cluster, per_core) as executor,
                terminal.progress_bar(plan.name, count * len(players)) as advance,
            ):
                evaluation.run(count, seed, minutes, executor, advance, store)
        finally:
            if all(evaluation.rows):
                print_results(evaluation, seed, (time.monotonic() - started) / 60, as_json)
    if evaluation.void:
        raise EngineLost(f"{len(evaluation.void)} of the matches are void: see the warnings above")
    if apart := sum(row.out_of_sync for rows in evaluation.rows for row in rows.values()):
        raise OutOfSync(f"{apart} of the matches were played out of sync")


def _rival(
    text: str | None, profile: str | None, models: Path | None, device: str, lockstep: bool
) -> "AgentSpec | Command":
    """Take the text for a profile if it names one. Without it, the rival has our own profile."""
    from combobot.agent.spec import AgentSpec, names_a_file
    from combobot.arena.match.command import Command

    if text is None or (names_a_file(text) and os.path.isfile(text)):  # noqa: PTH113 (never raises)
        return AgentSpec.checked(text or profile, models, device)
    if len(words := Command.split(text)) == 1:
        try:
            return AgentSpec.checked(text, models, device)
        except BadInput:
            if not shutil.which(words[0]):
                raise
    command = Command.checked(words, Path.cwd())
    if models or lockstep:
        flag = "--lockstep" if lockstep else "--rival-models"
        raise BadInput(f"{flag} needs a profile as the rival, and {text!r} is a command")
    return command
