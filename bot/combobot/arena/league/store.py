"""The terms that a league's stored results were played under."""

from contextlib import AbstractContextManager
from pathlib import Path

from combobot.agent.spec import AgentSpec
from combobot.arena.league.file import League
from combobot.arena.store import Store, open_results
from combobot.support.files import sha256

# Stored terms have always held these rules. The others are held where they are not the default.
_FIRST_RULES = {"minutes", "respawn_delay_s", "free_look", "jumping", "players"}
_NOT_TERMS = {"join_timeout_s", "bots_file", "map"}


def open_store(folder: Path, league: League) -> AbstractContextManager[Store]:
    """A command may be mended and rounds may be added. Any other change is refused."""
    rules = league.settings.rules
    terms: dict[str, object] = {
        "entrants": list(league.entrants),
        "maps": list(league.maps),
        "seed": league.settings.seed,
        "rules": rules.model_dump(include=_FIRST_RULES)
        | rules.model_dump(exclude=_NOT_TERMS, exclude_defaults=True),
        "wad": sha256(league.files.wad),
        "iwad": sha256(league.files.iwad),
        "files": [sha256(path) for path in league.files.more],
        "bots": [bot.config() for bot in league.extra_bots],
    }
    for entrant in league.settings.entrants:
        plays = league.entrants[entrant.name]
        described: object = plays if isinstance(plays, int) else "command"
        if isinstance(plays, AgentSpec):
            source = sha256(plays.source) if isinstance(plays.source, Path) else plays.source
            models = [sha256(path) for path in plays.model_files] if entrant.models else []
            described = [source, plays.skill, *models]
        terms[f"skill, profile or models for {entrant.name!r}"] = described
    return open_results(folder, "league", terms)
