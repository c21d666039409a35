"""`bot play`."""

import logging
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from combobot.cli import scores
from combobot.engine.names import DEFAULT_NAME, Address, Identity, team_number
from combobot.engine.window import DEFAULT_SIZE, Window
from combobot.support import options, terminal
from combobot.support.errors import BadInput, EngineLost

if TYPE_CHECKING:
    from combobot.engine.setup import GameFiles

log = logging.getLogger(__name__)

_KEYS = "move with W, A, S and D, fire with the mouse, jump with Space, open with E, score on Tab"
# These set up a match of our own, so they do not go with --host.
_HOSTING = {
    *("copies", "skill", "bots", "maps", "minutes", "respawn_delay", "frag_limit", "bots_file"),
    *("teams", "game_args", "profile", "models", "device"),
}
_JOINING = {"team", "timeout"}


def play(
    context: Context,
    host: Annotated[
        str | None, Option(help="Join this game, in place of starting one.", metavar="H[:PORT]")
    ] = None,
    team: Annotated[str | None, Option(help="Yours, with --host: 0 to 3.", metavar="N")] = None,
    timeout: Annotated[
        int, Option(min=1, max=10**6, help="Seconds to wait for that game.", metavar="S")
    ] = 300,
    size: Annotated[str, Option(help="The window's.", metavar="WxH")] = DEFAULT_SIZE,
    mouse_speed: Annotated[float, Option(help="2 turns twice as fast.", metavar="X")] = 1.0,
    sound: Annotated[bool, Option(help="Play sound, where there is a device for it.")] = True,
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
    """Fight the bot yourself in a window, or join someone's game."""
    from combobot.agent.spec import AgentSpec
    from combobot.arena.match.entrants import Entrant
    from combobot.arena.match.person import Person
    from combobot.arena.match.referee import Match
    from combobot.cli import setups
    from combobot.engine.files.organiser import Organiser
    from combobot.engine.names import checked_name, colour_number
    from combobot.view.display import require_display

    _check_flags(context, joining=host is not None)
    window = Window.checked(size, mouse_speed, sound)
    own_colour = None if colour is None else colour_number(colour)
    files = Organiser.read().files(options.last_wad(wad), iwad, more)
    if host is not None:
        own_team = None if team is None else team_number(team)
        address, identity = Address.parse(host), Identity(checked_name(name), own_colour, own_team)
        require_display("`bot play`")
        _visit(window, files, address, identity, timeout, as_json)
        return

    built_in = setups.bots_of(bots if bots_file else bots or 0, bots_file, 1 + copies, teams)
    player = AgentSpec.checked(profile, models, device, skill)
    rules = setups.rules_of(minutes, respawn_delay, frag_limit, teams, game_args)
    games = setups.rotation(files, maps, rules, built_in)
    names = [f"{DEFAULT_NAME}{number + 1 if copies > 1 else ''}" for number in range(copies)]
    person = Entrant(checked_name(name), Person(window), colour=own_colour)
    entrants = (person, *(Entrant(one, player) for one in names))
    require_display("`bot play`")
    log.info(_KEYS)
    for setup in games:
        result = scores.referee_and_print(Match(setup, entrants), as_json)
        for lost in result.players:
            if lost.forfeit:
                raise EngineLost(f"{lost.name} forfeits: {lost.forfeit}")
        if result.abandoned:
            break


def _check_flags(context: Context, joining: bool) -> None:
    for option in context.command.params:
        source = context.get_parameter_source(option.name or "")
        if source is None or source.name != "COMMANDLINE":
            continue
        if joining and option.name in _HOSTING:
            raise BadInput(f"{option.opts[0]} does not go with --host: the host sets up the game")
        if not joining and option.name in _JOINING:
            raise BadInput(f"{option.opts[0]} goes with --host")


def _visit(
    window: Window,
    files: "GameFiles",
    address: Address,
    identity: Identity,
    timeout_s: int,
    as_json: bool,
) -> None:
    from combobot.arena.match.person import Visit

    with Visit(window, files, address, identity, timeout_s) as visit:
        log.info("waiting up to %d s for a match at %s", timeout_s, address)
        log.info(_KEYS)
        try:
            with terminal.status_line() as show:
                while not visit.ended:
                    visit.poll(0.2)
                    show(scores.live_text(visit.board))
        finally:
            board = visit.board
            players = [
                {"name": one.name, "frags": one.frags, "deaths": one.deaths} for one in board.scores
            ]
            scores.print_scoreboard({"finished": board.final, "players": players}, as_json)
