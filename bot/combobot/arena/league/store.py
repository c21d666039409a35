"""A league's folder: the terms of its results, late entrants, and each match's files."""

from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import count
from pathlib import Path

from combobot.agent.spec import AgentSpec
from combobot.agent.vision.model_files import models_beside
from combobot.arena.league.file import MAX_ROUNDS, League
from combobot.arena.league.schedule import matches_per_map
from combobot.arena.match.results import MatchResult
from combobot.arena.store import Store, profile_term
from combobot.support.errors import BadInput
from combobot.support.files import make_folder, sha256, write_atomically

# Stored terms have always held these rules. The others are held where they are not the default.
_FIRST_RULES = {"minutes", "respawn_delay_s", "free_look", "jumping", "players"}
_NOT_TERMS = {"join_timeout_s", "bots_file", "map"}
_FIRST_ROUND = "first round of "
_PLAYER, _MODELS = "skill or profile for ", "models for "
_EARLIER_PLAYER = "skill, profile or models for "  # It left out models that were shipped.
MATCH_FILES = "files"  # This folder holds the logs and the overviews.


class LeagueStore(Store):
    def stored_terms(self) -> dict[str, object]:
        """Terms that an earlier release stored come back under today's keys."""
        terms = super().stored_terms()
        for key, value in list(terms.items()):
            if (name := key.removeprefix(_EARLIER_PLAYER)) != key:
                terms[_PLAYER + name] = value[:2] if isinstance(value, list) else value
                if isinstance(value, list) and value[2:]:
                    terms[_MODELS + name] = value[2:]
        return terms


def open_store(folder: Path, league: League) -> AbstractContextManager[Store]:
    make_folder(folder, MATCH_FILES)
    return LeagueStore(folder).opened("league", _terms(league))


def check_store(folder: Path, league: League) -> None:
    """Refuse what `open_store` would, and write nothing."""
    LeagueStore(folder).check_terms("league", _terms(league))


def _terms(league: League) -> dict[str, object]:
    """Commands may be mended, and rounds and late entrants added. Other changes are refused."""
    rules = league.settings.rules
    terms: dict[str, object] = {
        "entrants": league.entrants_in(1),
        **{_FIRST_ROUND + name: number for name, number in league.late_entrants.items()},
        "maps": list(league.maps),
        "seed": league.settings.seed,
        "rules": rules.model_dump(include=_FIRST_RULES)
        | rules.model_dump(exclude=_NOT_TERMS, exclude_defaults=True),
        "wad": sha256(league.files.wad),
        "iwad": sha256(league.files.iwad),
        "files": [sha256(path) for path in league.files.more],
        "bots": [bot.config() for bot in league.extra_bots],
    }
    for name, plays in league.entrants.items():
        described: object = plays if isinstance(plays, int) else "command"
        if isinstance(plays, AgentSpec):
            described = [profile_term(plays), plays.skill]
            terms[f"{_MODELS}{name!r}"] = [sha256(path) for path in plays.model_files]
        terms[f"{_PLAYER}{name!r}"] = described
    return terms


def resumed(league: League, folder: Path) -> League:
    """Return the league as it goes on from the results in this folder."""
    store = LeagueStore(folder)
    if (last := store.last_number(MAX_ROUNDS * len(league.maps) * len(league.entrants))) is None:
        return league
    terms = store.stored_terms()
    return _with_late_entrants(_with_stored_profiles(league, terms), terms, last, folder)


def _with_stored_profiles(league: League, terms: dict[str, object]) -> League:
    """In earlier releases a skill alone meant the champion. Such an entrant stays who it was."""
    entrants = dict(league.entrants)
    for one in league.settings.entrants:
        if one.profile is None and terms.get(f"{_PLAYER}{one.name!r}") == ["champion", one.skill]:
            models = models_beside(league.folder, one.models)
            entrants[one.name] = AgentSpec.checked("champion", models, skill=str(one.skill))
    return replace(league, entrants=entrants)


def _with_late_entrants(
    league: League, terms: dict[str, object], last: int, folder: Path
) -> League:
    """An entrant that the stored results lack plays from the round after match number `last`.

    The draw of the earlier rounds then stays as it was, wherever the file lists the newcomer.
    """
    founders = terms.get("entrants")
    if not isinstance(founders, list) or any(name not in league.entrants for name in founders):
        return league  # `open_store` refuses results of other entrants.
    late = {
        key.removeprefix(_FIRST_ROUND): number
        for key, number in terms.items()
        if key.startswith(_FIRST_ROUND) and isinstance(number, int)
    }
    # Only the number of entrants in each round matters here, and not how they play.
    earlier = replace(league, entrants=dict.fromkeys((*founders, *late), 0), late_entrants=late)
    rounds_begun = matches = 0
    while founders and matches <= last:
        rounds_begun += 1
        matches += len(league.maps) * matches_per_map(earlier, rounds_begun)
    for name, number in late.items():
        if name not in league.entrants and number <= rounds_begun:
            raise BadInput(
                f"{folder} counts on {name!r}: put that entrant back, or choose another --out"
            )
    late = {
        name: late.get(name, rounds_begun + 1) for name in league.entrants if name not in founders
    }
    order = (*founders, *sorted(late, key=lambda name: (late[name], name)))
    return replace(
        league, entrants={name: league.entrants[name] for name in order}, late_entrants=late
    )


def save_match(store: Store, number: int, result: MatchResult, job_folder: Path) -> None:
    """A match that is played again moves its earlier result and files to `replaced/`."""
    files = make_folder(store.folder, MATCH_FILES)
    stem = store.path(number).stem
    if store.has(number):
        names = (f"{stem}-{attempt}" for attempt in count(1))
        name = next(one for one in names if not (store.folder / "replaced" / one).exists())
        kept = make_folder(store.folder, "replaced", name)
        write_atomically(kept / f"{stem}.json", store.path(number).read_bytes())
        for path in list(files.glob(f"{stem}[-.]*")):
            path.replace(kept / path.name)
    for path in job_folder.iterdir():
        write_atomically(files / path.name, path.read_bytes())
    store.save(number, result)
