"""Players' names and colours, and hosts' addresses. None can become another engine argument.

The engine splits its arguments on white space, runs what follows a `;`, reads a leading `-`, `+`,
`@` or `$` as an option, command, file or variable, and drops whatever is not ASCII.
"""

import ipaddress
import re
import socket
import unicodedata
from dataclasses import dataclass, replace

from combobot.engine.network import Network
from combobot.support.errors import BadInput, CouldNotConnect, EngineLost

DEFAULT_NAME = "combobot"
DEFAULT_PORT = 5029
LOOPBACK = "127.0.0.1"
MAX_NAME_LENGTH = 64
# Both are in the order of the engine's numbers for them.
COLOURS = ("green", "gray", "brown", "red", "light-gray", "light-brown", "light-red", "light-blue")
TEAMS = ("blue", "red", "green", "gold")

_UNSAFE = re.compile(r"[^A-Za-z0-9_.,:!?#&*=~^|'<>()\[\]+@-]+|\A[+@-]+")
_ADDRESS = re.compile(r"(?P<host>[A-Za-z0-9_][A-Za-z0-9_.-]{0,252})(:(?P<port>[0-9]{1,5}))?")


def adapted_name(text: str) -> str:
    """Return the nearest name that the engine carries unchanged."""
    letters = unicodedata.normalize("NFKD", text.strip())
    plain = "".join(char for char in letters if not unicodedata.combining(char))
    return _UNSAFE.sub("_", plain)[:MAX_NAME_LENGTH] or DEFAULT_NAME


def checked_name(text: str) -> str:
    if len(text) > MAX_NAME_LENGTH:
        raise BadInput(f"a name has at most {MAX_NAME_LENGTH} characters, not {len(text)}")
    if adapted_name(text) != text:
        raise BadInput(f"the engine cannot carry the name {text!r}: try {adapted_name(text)!r}")
    return text


def stranger_error(name: str) -> EngineLost:
    return EngineLost(f"the match is void: a stranger named {name!r} took an entrant's seat")


def colour_number(text: str | int) -> int:
    return _number_in(COLOURS, text, "colour")


def team_number(text: str | int) -> int:
    return _number_in(TEAMS, text, "team")


def _number_in(names: tuple[str, ...], text: str | int, what: str) -> int:
    wanted = re.sub("[ _]", "-", str(text).strip().lower()).replace("grey", "gray")
    for number, name in enumerate(names):
        if wanted in (name, str(number)):
            return number
    raise BadInput(
        f"a {what} is 0 to {len(names) - 1} or one of {', '.join(names)}, not {str(text)[:80]!r}"
    )


@dataclass(frozen=True)
class Identity:
    """How a player appears to the others. In team play, the team's colour replaces its own."""

    name: str
    colour: int | None = None
    team: int | None = None

    def engine_args(self) -> str:
        return f"+name {self.name} {self.appearance_args()}".rstrip()

    def console_commands(self) -> str:
        values = {"name": self.name, "colorset": self.colour, "team": self.team}
        return "; ".join(f"{key} {value}" for key, value in values.items() if value is not None)

    def appearance_args(self) -> str:
        values = {"+colorset": self.colour, "+team": self.team}
        return " ".join(f"{key} {value}" for key, value in values.items() if value is not None)


@dataclass(frozen=True)
class Address:
    host: str
    port: int = DEFAULT_PORT
    network: Network | None = None  # An engine must start in this one to reach the address.

    @classmethod
    def parse(cls, text: str) -> "Address":
        found = _ADDRESS.fullmatch(text.strip())
        if found is None or not all(0 < len(p) < 64 for p in found["host"].rstrip(".").split(".")):
            raise BadInput(f"the address {text[:80]!r} is not HOST or HOST:PORT (IPv4 or a name)")
        host, port = found["host"], int(found["port"] or DEFAULT_PORT)
        if re.fullmatch(r"[0-9.]+", host):
            try:
                ipaddress.IPv4Address(host)
            except ValueError as error:
                raise BadInput(f"the address {text!r} is not valid IPv4: {error}") from None
        if not 0 < port < 65536:
            raise BadInput(f"the port in the address {text!r} is not between 1 and 65535")
        return cls(host, port)

    def resolved(self) -> "Address":
        """Look the host up, because the engine crashes on a name that it cannot find."""
        try:
            return replace(self, host=socket.gethostbyname(self.host))
        except OSError as error:
            raise CouldNotConnect(f"cannot find the host {self.host}: {error.strerror}") from None

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"
