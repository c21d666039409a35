"""The engine arguments that a user may add: the game's variables, and known switches.

The engine runs any other `+word` as a console command, and some of those write files.
"""

import re

from combobot.support.errors import BadInput

MAX_LENGTH = 1000

# No console command has one of these names.
_VARIABLE = re.compile(
    r"\+((sv|compat|bot|cl|var)_\w+|net_(ticbalance|extratic)|(dm|compat)flags2?|(frag|time)limit|teamdamage|deathmatch"
    r"|skill|infighting|splashfactor|forcewater|alwaysapplydmflags|wi_autoadvance|team|colorset"
    r"|name|viz_(respawn_delay|nocheat|spectator|loop_map|(afk|sync|connect)_timeout))"
)
# Each switch, with the most values that it takes.
_SWITCHES = {
    **dict.fromkeys(("-netmode", "-dup", "-skill", "-timer", "-turbo", "-ticrate", "-rngseed"), 1),
    **dict.fromkeys(("-deathmatch", "-altdeath", "-avg", "-nomonsters", "-fast", "-respawn"), 0),
    **dict.fromkeys(("-extratic", "-nosound", "-nosfx", "-nomusic", "-noidle", "-nojoy"), 0),
}
# A value holds no path, and none of the engine's signs for a command, a file or a variable.
_VALUE = re.compile(r"[A-Za-z0-9_.][A-Za-z0-9_.-]*")
# These would set the host apart from its guests, so here is what to use in their place.
_RESERVED = {
    **dict.fromkeys(("-file", "-deh", "-bex"), "use --file, or a league's `file`"),
    **dict.fromkeys(("+map", "-warp"), "use --map, or a league's `maps`"),
    "-iwad": "use --iwad, or a league's `iwad`",
    "+teamplay": "use --teams, or a league's `rules.teams`",
    "+viz_bots_path": "use --bots-file, or a league's `rules.bots_file`",
    **dict.fromkeys(
        ("-host", "-join", "-port", "+logfile", "+viz_instance_id"), "combobot sets that itself"
    ),
}


def check_game_args(text: str) -> str:
    words = text.split()
    if len(text) > MAX_LENGTH:
        raise BadInput(f"engine arguments are limited to {MAX_LENGTH} characters")
    if not all(word.isascii() and word.isprintable() for word in words):
        raise BadInput("engine arguments must be printable ASCII")
    if words and words[0][0] not in "+-":
        raise BadInput(f"engine arguments start with + or -, not with {words[0]!r}")
    for argument in re.split(r" (?=[+-])", " ".join(words)) if words else ():
        _check_argument(*argument.split())
    return text


def _check_argument(option: str, *values: str) -> None:
    name = option.lower()
    sets_by_name = name == "+set" and bool(values)
    advice = _RESERVED.get(f"+{values[0].lower()}" if sets_by_name else name)
    if advice is None and not (sets_by_name or name in _SWITCHES or _VARIABLE.fullmatch(name)):
        advice = "it is no known switch or game variable. Set any other with +set NAME VALUE"
    if advice is not None:
        raise BadInput(f"{option} cannot be among the engine arguments: {advice}")
    most = 2 if sets_by_name else _SWITCHES.get(name, 1)
    if len(values) > most or not all(map(_VALUE.fullmatch, values)):
        wanted = ("no value", "one plain word or number", "a name and a plain word or number")[most]
        raise BadInput(f"the engine argument {option} takes {wanted}, not {' '.join(values)!r}")
