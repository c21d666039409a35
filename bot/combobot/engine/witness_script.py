"""A script that makes an engine print every entry, death and departure, and on request positions.

The engine tells its Python only the frags. Obituaries cannot be counted, because a mod may word
them in any way, and that of a team kill names no victim. So the host loads this ACS library. It
changes nothing in the game, and so the host stays in sync with guests who do not have it.
"""

import struct
from pathlib import Path

from combobot.engine.files.wad import wad_bytes

# Positions are printed once in this many tics. With 0 they end, until the next map starts.
PERIOD_VARIABLE = "combobot_position_tics"
# A line starts with one of these characters, which no player's name can hold. All but positions
# are told in characters that the font lacks, so that a person who plays does not see them.
DEPARTURE_MARK, ENTRY_MARK, DEATH_MARK, POSITION_MARK = "\x9c", "\x9d", "\x9e", "\x9f"
ZERO_CHARACTER = 0x81

# These are the engine's numbers for its instructions (p_acs.h) and functions (p_acs.cpp).
_TERMINATE, _PUSH, _ADD, _MULTIPLY, _EQUAL, _IF_GOTO, _DROP, _DELAY = 1, 3, 14, 16, 19, 53, 54, 55
_RESTART, _BEGIN_PRINT, _PRINT_NUMBER, _PRINT_CHARACTER, _END_LOG = 69, 85, 88, 89, 270
_HEALTH, _X, _Y, _ANGLE, _SLOT, _PLAYER_INFO = 120, 196, 197, 260, 247, 326
_TAG_STRING, _GET_VARIABLE, _CALL = 225, 255, 351
_VELOCITY_X, _VELOCITY_Y, _SET_ACTIVATOR = 9, 10, 12
_SELF, _TARGET, _TEAM = 0, 2, 0
_ON_DEATH, _ON_ENTER, _ON_DISCONNECT = 3, 4, 14
_FIRST_SCRIPT_NUMBER = 31_000
_HEADER_BYTES = 8
_VARIABLES = (PERIOD_VARIABLE, "teamplay")
_AS_CHARACTER = (_PUSH, ZERO_CHARACTER, _ADD, _PRINT_CHARACTER)

Code = list[int]


def write_here() -> str:
    """Write the library into the current folder, and return the arguments that load it."""
    library = [("A_START", b""), ("WITNESS", _library()), ("A_END", b""), ("LOADACS", b"WITNESS")]
    Path("witness.wad").write_bytes(wad_bytes(library))
    return "-file witness.wad"


def _slot_script(mark: str) -> Code:
    return [_BEGIN_PRINT, *_text(mark), _SLOT, *_AS_CHARACTER, _END_LOG, _TERMINATE]


def _death_script() -> Code:
    """Print the slots of the victim and its last attacker, and whether they are team-mates."""
    team = [_SLOT, _PUSH, _TEAM, _PLAYER_INFO]
    return [
        *(_BEGIN_PRINT, *_text(DEATH_MARK), _SLOT, *_AS_CHARACTER, *team),
        *(_PUSH, _SELF, _PUSH, _TARGET, _CALL, 2, _SET_ACTIVATOR, _DROP),
        *(_SLOT, *_AS_CHARACTER, *team, _EQUAL, *_variable("teamplay"), _MULTIPLY, *_AS_CHARACTER),
        *(_END_LOG, _TERMINATE),
    ]


def _position_script() -> Code:
    """Print a player's slot, health, place, velocity and facing. It must come first in the file."""
    period = _variable(PERIOD_VARIABLE)
    code = [*period, _IF_GOTO, _HEADER_BYTES + 4 * (len(period) + 3), _TERMINATE]
    code += [_BEGIN_PRINT, *_text(POSITION_MARK)]
    readings = ([_X], [_Y], [_CALL, 1, _VELOCITY_X], [_CALL, 1, _VELOCITY_Y], [_ANGLE])
    for value in ([_SLOT], [_HEALTH], *([_PUSH, _SELF, *reading] for reading in readings)):
        code += [*value, _PRINT_NUMBER, *_text(" ")]
    return [*code, _END_LOG, *period, _DELAY, _RESTART]


def _text(character: str) -> Code:
    return [_PUSH, ord(character), _PRINT_CHARACTER]


def _variable(name: str) -> Code:
    return [_PUSH, _VARIABLES.index(name), _TAG_STRING, _GET_VARIABLE]


def _library() -> bytes:
    """The format is a header, the code, a chunk that lists the scripts, and a chunk of strings."""
    code = scripts = b""
    all_scripts = (
        (_ON_ENTER, _position_script()),
        (_ON_ENTER, _slot_script(ENTRY_MARK)),
        (_ON_DISCONNECT, _slot_script(DEPARTURE_MARK)),
        (_ON_DEATH, _death_script()),
    )
    for number, (kind, script) in enumerate(all_scripts, start=_FIRST_SCRIPT_NUMBER):
        address = _HEADER_BYTES + len(code)
        scripts += struct.pack("<HHii", number, kind, address, 0)
        code += _words(*script)
    table, text = _words(0, len(_VARIABLES), 0), b""
    first_string = len(table) + 4 * len(_VARIABLES)
    for name in _VARIABLES:
        table += _words(first_string + len(text))
        text += name.encode() + b"\0"
    chunks = b"SPTR" + _words(len(scripts)) + scripts
    chunks += b"STRL" + _words(len(table + text)) + table + text
    return b"ACSE" + _words(_HEADER_BYTES + len(code)) + code + chunks


def _words(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}i", *numbers)
