"""`bot host`."""

import logging
from typing import Annotated

from typer import Option

from combobot.cli import scores
from combobot.engine.names import DEFAULT_PORT
from combobot.support import options, terminal

log = logging.getLogger(__name__)


def host(
    players: Annotated[int, Option(min=0, help="How many will join.", metavar="N")] = 1,
    bots: options.Bots = None,
    wad: options.WadFile = None,
    iwad: options.IwadFile = None,
    map_name: options.MapName = None,
    minutes: options.Minutes = 10.0,
    port: Annotated[
        int, Option(min=1, max=65535, help="UDP, on every interface.", metavar="P")
    ] = DEFAULT_PORT,
    timeout: Annotated[
        int, Option(min=1, max=10**6, help="Seconds to wait for the players.", metavar="S")
    ] = 300,
    as_json: options.Json = False,
) -> None:
    """Host a deathmatch, as a spectator."""
    from combobot.arena.match.host import Host, default_bots
    from combobot.engine.files.organiser import Organiser
    from combobot.engine.setup import Rules, Setup

    files = Organiser.read().files(wad, iwad)
    bot_count = default_bots(players) if bots is None else bots
    setup = Setup(files, files.require_map(map_name), Rules(minutes), bot_count)
    with Host(setup, players, port, timeout) as game:
        log.info("hosting %s of %s on port %d", setup.map, files.wad.name, port)
        try:
            with terminal.status_line() as show:
                while not game.board.final:
                    game.poll(0.2)
                    show(scores.live_text(game.board))
        finally:
            board = game.board
            listed = [{"name": s.name, "frags": s.frags, "deaths": s.deaths} for s in board.scores]
            result = {"map": setup.map, "minutes": minutes, "finished": board.final}
            scores.print_scoreboard({**result, "players": listed}, as_json)
        game.see_guests_off()
