"""`bot play`."""

import logging
from typing import Annotated

from typer import Option

from combobot.cli import scores
from combobot.engine.names import DEFAULT_NAME
from combobot.support import options
from combobot.support.errors import EngineLost

log = logging.getLogger(__name__)


def play(
    copies: Annotated[int, Option(min=1, help="Of the bot, to fight.", metavar="N")] = 1,
    skill: options.SkillName = options.Skill.MEDIUM,
    bots: Annotated[
        int | None,
        Option(
            min=0, help="Built-in bots beside them. Default: none, or the bots file's.", metavar="N"
        ),
    ] = None,
    name: Annotated[str, Option(help="Yours, on the scoreboard.", metavar="N")] = "you",
    wad: options.WadOption = None,
    more: options.MoreFiles = None,
    iwad: options.IwadFile = None,
    maps: options.MapRotation = None,
    minutes: options.Minutes = 10.0,
    respawn_delay: options.RespawnDelay = 1,
    frag_limit: options.FragLimit = 0,
    bots_file: options.BotsFile = None,
    teams: options.Teams = 0,
    game_args: options.GameArgs = None,
    colour: options.Colour = None,
    profile: options.ProfileName = None,
    models: options.Models = None,
    device: options.DeviceName = options.Device.AUTO,
    as_json: options.Json = False,
) -> None:
    """Fight the bot yourself, in a window."""
    from combobot.agent.spec import AgentSpec
    from combobot.arena.match.entrants import Entrant, Person
    from combobot.arena.match.referee import Match
    from combobot.cli import setups
    from combobot.engine.files.organiser import Organiser
    from combobot.engine.names import checked_name, colour_number
    from combobot.view.display import require_display

    built_in = setups.bots_of(bots if bots_file else bots or 0, bots_file, 1 + copies)
    files = Organiser.read().files(options.last_wad(wad), iwad, more)
    player = AgentSpec.checked(profile, models, device, skill)
    rules = setups.rules_of(minutes, respawn_delay, frag_limit, teams, game_args)
    games = setups.rotation(files, maps, rules, built_in)
    own_colour = None if colour is None else colour_number(colour)
    names = [f"{DEFAULT_NAME}{number + 1 if copies > 1 else ''}" for number in range(copies)]
    person = Entrant(checked_name(name), Person(), colour=own_colour)
    entrants = (person, *(Entrant(one, player) for one in names))
    require_display("`bot play`")
    log.info("move with W, A, S and D, aim and fire with the mouse, open doors with E")
    for setup in games:
        result = scores.referee_and_print(Match(setup, entrants), as_json)
        for lost in result.players:
            if lost.forfeit:
                raise EngineLost(f"{lost.name} forfeits: {lost.forfeit}")
        if result.abandoned:
            break
