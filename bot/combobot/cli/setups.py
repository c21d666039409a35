"""The flags that `host`, `match` and `play` share, and the games that are made of them."""

from dataclasses import dataclass

from combobot.arena.match.host import bots_of
from combobot.engine.files.organiser import Organiser
from combobot.engine.setup import GameFiles, Rules, Setup
from combobot.support import options


@dataclass(frozen=True)
class GameFlags:
    wad: options.WadOption = None
    more: options.MoreFiles = None
    iwad: options.IwadFile = None
    maps: options.MapRotation = None
    minutes: options.Minutes = 10.0
    respawn_delay: options.RespawnDelay = 10
    frag_limit: options.FragLimit = 0
    bots_file: options.BotsFile = None
    teams: options.Teams = 0
    game_args: options.GameArgs = None

    def files(self) -> GameFiles:
        return Organiser.read().files(options.last_wad(self.wad), self.iwad, self.more)

    def rotation(self, bot_count: int | None, players: int) -> list[Setup]:
        """Make a setup for each map. All of them are checked before the first is played."""
        files, rules = self.files(), Rules(self.minutes)
        rules = rules.with_flags(self.respawn_delay, self.frag_limit, self.teams, self.game_args)
        bots = bots_of(bot_count, self.bots_file, players, self.teams)
        names = [files.require_map(name) for name in self.maps or ()] or [files.require_map(None)]
        return [Setup(files, name, rules, bots) for name in names]
