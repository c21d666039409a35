"""What a game is made of: its files, its rules and its built-in bots. No engine is needed here."""

import random
from dataclasses import dataclass, field, replace

from combobot.engine.arguments import check_game_args
from combobot.engine.files import assets
from combobot.engine.files.bots_file import Bot as Bot
from combobot.engine.files.bots_file import read_bots
from combobot.engine.files.game_files import GameFiles as GameFiles
from combobot.engine.names import TEAMS
from combobot.support.errors import BadInput

SLOTS = 16
MAX_MINUTES = 24 * 60
MAX_RESPAWN_DELAY_S = 600
MAX_FRAG_LIMIT = 10_000


@dataclass(frozen=True)
class Rules:
    """By default, the Visual Doom AI Competition's settings and an exit that kills its user."""

    minutes: float = 10.0
    respawn_delay_s: int = 10
    free_look: bool = True
    jumping: bool = True
    frag_limit: int = 0  # 0 is no limit.
    teams: int = 0  # With 0, everyone plays for themselves.
    game_args: str = ""  # They come last, so they outrank the rest.

    def __post_init__(self) -> None:
        if not 0.01 <= self.minutes <= MAX_MINUTES:
            raise BadInput(f"a match lasts 0.01 to {MAX_MINUTES} minutes, not {self.minutes:g}")
        if self.teams and not 2 <= self.teams <= len(TEAMS):
            raise BadInput(f"a match has 2 to {len(TEAMS)} teams, not {self.teams}")
        check_game_args(self.game_args)

    def with_flags(
        self, delay_s: int | None, frag_limit: int, teams: int, game_args: list[str] | None
    ) -> "Rules":
        """Apply a command's flags. Without a respawn delay, ours stays."""
        text = " ".join(game_args or ())
        rules = replace(self, frag_limit=frag_limit, teams=teams, game_args=text)
        return rules if delay_s is None else replace(rules, respawn_delay_s=delay_s)

    def engine_args(self) -> str:
        return (
            f"-deathmatch -nomonsters +timelimit {self.minutes:f} +sv_forcerespawn 1 "
            "+sv_noautoaim 1 +sv_respawnprotect 1 +sv_spawnfarthest 1 +sv_nocrouch 1 +sv_noexit 1 "
            f"+viz_respawn_delay {self.respawn_delay_s}"
            + ("" if self.free_look else " +sv_nofreelook 1")
            + ("" if self.jumping else " +sv_nojump 1")
            + (f" +fraglimit {self.frag_limit}" if self.frag_limit else "")
            + (" +teamplay 1 +teamdamage 1" if self.teams else "")
            + "".join(f" {word}" for word in self.game_args.split())
        )

    def team_of(self, number: int) -> int | None:
        """Players are dealt to the teams in turn."""
        return number % self.teams if self.teams else None


def random_colour(rng: random.Random) -> tuple[int, int, int]:
    return rng.randrange(256), rng.randrange(256), rng.randrange(256)


@dataclass(frozen=True)
class Setup:
    """One deathmatch, as its host sees it."""

    files: GameFiles
    map: str
    rules: Rules = field(default_factory=Rules)
    bots: int | tuple[Bot, ...] = 7  # This is a number of stock bots, or bots that we describe.
    seed: int | None = None

    @property
    def bot_count(self) -> int:
        return self.bots if isinstance(self.bots, int) else len(self.bots)

    def with_bots_in_teams(self, players: int) -> "Setup":
        """Deal the bots that have no team to the teams, after this many other players."""
        if not self.rules.teams:
            return self
        bots = self.bots
        if isinstance(bots, int):
            bots = read_bots(assets.stock_bots())[:bots]
        dealt = (
            bot if bot.team is not None else replace(bot, team=self.rules.team_of(number))
            for number, bot in enumerate(bots, start=players)
        )
        return replace(self, bots=tuple(dealt))
