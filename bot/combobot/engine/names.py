"""Players' names and hosts' addresses, such that neither can become another engine argument.

The engine splits its arguments on white space, runs what follows a `;`, reads a leading `-`, `+`,
`@` or `$` as an option, command, file or variable, and drops whatever is not ASCII.
"""

import re
import socket
import unicodedata
from dataclasses import dataclass

from combobot.support.errors import BadInput, CouldNotConnect

DEFAULT_NAME = "combobot"
DEFAULT_PORT = 5029
MAX_NAME_LENGTH = 64

_UNSAFE = re.compile(r"[^A-Za-z0-9_.,:!?#&*=~^|'<>()\[\]+@-]+|\A[+@-]+")
_ADDRESS = re.compile(r"(?P<host>[A-Za-z0-9_][A-Za-z0-9_.-]{0,252})(:(?P<port>[0-9]{1,5}))?")


def adapted_name(text: str) -> str:
    """The nearest name that the engine carries unchanged."""
    letters = unicodedata.normalize("NFKD", text.strip())
    plain = "".join(char for char in letters if not unicodedata.combining(char))
    return _UNSAFE.sub("_", plain)[:MAX_NAME_LENGTH] or DEFAULT_NAME


def checked_name(text: str) -> str:
    if len(text) > MAX_NAME_LENGTH:
        raise BadInput(f"a name has at most {MAX_NAME_LENGTH} characters, not {len(text)}")
    if adapted_name(text) != text:
        raise BadInput(f"the engine cannot carry the name {text!r}: try {adapted_name(text)!r}")
    return text


@dataclass(frozen=True)
class Address:
    host: str
    port: int = DEFAULT_PORT

    @classmethod
    def parse(cls, text: str) -> "Address":
        found = _ADDRESS.fullmatch(text.strip())
        if found is None or not all(0 < len(p) < 64 for p in found["host"].rstrip(".").split(".")):
            raise BadInput(f"the address {text[:80]!r} is not HOST or HOST:PORT (IPv4 or a name)")
        host, port = found["host"], int(found["port"] or DEFAULT_PORT)
        if re.fullmatch(r"[0-9.]+", host) and not _is_ipv4(host):
            raise BadInput(f"the address {text!r} is not a valid IPv4 address")
        if not 0 < port < 65536:
            raise BadInput(f"the port in the address {text!r} is not between 1 and 65535")
        return cls(host, port)

    def resolved(self) -> "Address":
        """By number. The engine would crash on a name that it cannot look up."""
        try:
            return Address(socket.gethostbyname(self.host), self.port)
        except OSError as error:
            raise CouldNotConnect(f"cannot find the host {self.host}: {error.strerror}") from None

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


def _is_ipv4(text: str) -> bool:
    parts = text.split(".")
    return len(parts) == 4 and all(part and int(part) < 256 for part in parts)
