"""The stages of `bot prepare` and their settings, from a host's rules and the minutes given."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from combobot.agent.vision.model_files import starting_checkpoint
from combobot.engine.files import assets
from combobot.engine.files.bots_file import SKILLS, Bot
from combobot.engine.files.holdout import held_out_maps
from combobot.engine.files.wad import Wad
from combobot.engine.setup import Rules
from combobot.lockstep.lag import REAL_LAG_TICS
from combobot_training.ace.ppo.settings import ace_settings
from combobot_training.ace.sandbox.state import MAX_RESPAWN_DELAY_S, PLAYERS
from combobot_training.commands.train.stages import assignments

TRAINED = "trained"  # The stages end with a model folder of this name.
STOCK_SKILL = 0.6
ACE_SHARE = 0.72  # Of the minutes.
SPACE_SHARE = 0.2  # At most. The rest of the minutes is for collecting frames and for exporting.
MOST_SPACE_MINUTES = 16
FRAMES_PER_MINUTE = 600  # Of the known maps, for each minute of training the free space.
OTHER_MAP_FRAMES = 200
GENERATED_MAPS, KNOWN_WEIGHT = 16, 64  # So a fifth of the ace's matches is on other maps.

Flags = dict[str, Any]


@dataclass(frozen=True)
class Terms:
    """The match to prepare for."""

    files: Flags
    maps: tuple[str, ...]
    rules: Rules
    players: int
    bot_skills: tuple[float, ...]  # Each built-in bot has one, from 0 to 1.
    lockstep: bool
    lag_tics: int | None


def bot_skills(bots: int | tuple[Bot, ...]) -> tuple[float, ...]:
    return (STOCK_SKILL,) * bots if isinstance(bots, int) else tuple(map(_skill, bots))


def _skill(bot: Bot) -> float:
    return fmean(int(dict(bot.settings).get(key, bot.skill)) for key in SKILLS) / 100


def stages(terms: Terms, minutes: float, seed: int, on_gpu: bool) -> list[tuple[str, Flags]]:
    """The ace comes first, since its checkpoint refuses other maps or rules at once."""
    # The free space cannot train on with more frames. So it starts anew when its share doubles.
    space_minutes = min(2.0 ** math.floor(math.log2(SPACE_SHARE * minutes)), MOST_SPACE_MINUTES)
    space = f"space-{space_minutes:g}"
    known = {"evaluation_maps": True, "seed": seed, **terms.files}
    frames = math.ceil(FRAMES_PER_MINUTE * space_minutes / len(terms.maps))
    collecting = {"out": f"{space}/frames", "seed": seed}
    ace = {"init": "default", "out": "ace", "minutes": round(ACE_SHARE * minutes, 4)}
    ace |= {**known, "map": list(terms.maps), "set": [*assignments(_ace_changes(terms, on_gpu))]}
    del ace["iwad"]  # The sandbox draws nothing.
    space_changes = {"minutes": space_minutes, "muon_rate": 0.003, "learning_rate": 0.0015}
    training = {"init": "default", "data": collecting["out"], "out": space, "seed": seed}
    return [
        ("train ace", ace),
        # Of several maps that are collected together, one would be kept for checking.
        *(
            ("collect", collecting | known | {"map": name, "plain": True, "frames": frames})
            for name in terms.maps
        ),
        ("collect", collecting | _other_maps(terms, space_minutes)),
        ("train space", training | {"steps": 10**6, "set": [*assignments(space_changes)]}),
        ("export", {"checkpoints": space, "out": TRAINED}),
        ("export", {"checkpoints": "ace", "out": TRAINED}),
    ]


def _other_maps(terms: Terms, space_minutes: float) -> Flags:
    """Frames of Freedoom's levels keep the free space from forgetting other maps."""
    wad = Wad.open(assets.freedoom())
    names = [name for name in wad.maps if name not in {*held_out_maps(wad), *terms.maps}]
    count, frames = math.ceil(2 * space_minutes), OTHER_MAP_FRAMES * min(2 * space_minutes, 1)
    return {"wad": wad.path, "map": names[:count], "frames": math.ceil(frames)}


def _ace_changes(terms: Terms, on_gpu: bool) -> Flags:
    rules, players = terms.rules, min(terms.players + len(terms.bot_skills), PLAYERS)
    learners = min(terms.players, PLAYERS)
    usual = ace_settings((), starting_checkpoint(Path("default"), "ace"), True, on_gpu)
    sources = [path.stem.lower() for path in (*terms.files["wad"], *terms.files["file"])]
    auto_aim = _is_set(rules, "sv_nofreelook") or not _is_set(rules, "sv_noautoaim")
    variety: Flags = {
        "learners": [learners],
        "players": [players],
        "botless_share": 0,
        "bot_skills": list(terms.bot_skills or [STOCK_SKILL]),
        "respawn_delays_s": [min(rules.respawn_delay_s, MAX_RESPAWN_DELAY_S)],
        "lags_tics": [terms.lag_tics or REAL_LAG_TICS],
        "hosted_share": int(not terms.lockstep),
        "auto_aim_share": int(auto_aim),
        "jumping_share": int(not _is_set(rules, "sv_nojump")),
        "protected_share": int(_is_set(rules, "sv_respawnprotect")),
        "sight_ranges": [2.0, 2.3, 2.3],
        "protection_visibility": [0.9, 1.15],
        # A specialist would learn the exact paths of the sandbox's bots, which the engine's leave.
        "reordered_share": 0.5,
    }
    if terms.lockstep:
        variety["missed_shares"] = [0]
    elif terms.lag_tics is None:
        variety["lags_tics"] = [REAL_LAG_TICS] * 3 + [REAL_LAG_TICS + 1]
    return {
        "variety": variety,
        "games": usual.games // learners,
        # Built-in bots are too far behind for their frags to matter.
        "rewards": {"lost_lead": usual.rewards.lost_lead if learners > 1 else 0},
        "generated_maps": GENERATED_MAPS,
        "favoured_maps": [f"{source}-{name}" for source in sources for name in terms.maps],
        "favoured_copies": math.ceil(KNOWN_WEIGHT / len(terms.maps)) - 1,
        "discount": 0.996,
        # A processor's batches are smaller, and so noisier.
        "muon_rate": 0.003 if on_gpu else 0.002,
        "adam_rate": 0.0005 if on_gpu else 0.00035,
    }


def _is_set(rules: Rules, variable: str) -> bool:
    """As in the engine, the last value counts."""
    values = re.findall(rf"\+(?:set )?{variable} (\S+)", rules.engine_args().lower())
    return bool(values) and values[-1] not in ("0", "false")


def usual_pairs(minutes: float) -> int:
    return min(max(round(0.4 * minutes), 2), 60)


def comparison(
    terms: Terms, suite: str | None, bots_file: Path | None, pairs: int, seed: int
) -> Flags:
    """Return the flags of `bot eval`. Where other players join, the start plays as one of them."""
    rules, bots = terms.rules, len(terms.bot_skills)
    flags = terms.files | ({"suite": suite} if suite else {"map": list(terms.maps)})
    if terms.players == 1:
        flags |= {"against_models": "default", "all_pairs": True, "bots": bots}
    else:  # Stock bots take the places of further players.
        flags |= {"rival_models": "default", "bots": bots + (0 if bots_file else terms.players - 2)}
    return flags | {
        "bots_file": bots_file or [],
        "lockstep": True,
        "lag": terms.lag_tics or REAL_LAG_TICS,
        "respawn_delay": rules.respawn_delay_s,
        "frag_limit": rules.frag_limit,
        "game_args": rules.game_args or [],
        "minutes": rules.minutes,
        "matches": pairs,
        "seed": seed,
    }
