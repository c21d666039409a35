"""What the watchdog asks of its child, and what it hears back beside `Report`s."""

from dataclasses import dataclass

from combobot.agent.spec import AgentSpec
from combobot.engine.names import Address
from combobot.engine.setup import GameFiles


@dataclass(frozen=True)
class Entry:
    address: Address
    name: str
    files: GameFiles
    player: AgentSpec
    timeout_s: float  # for the host to appear and its lobby to fill
    synchronous: bool = False


@dataclass(frozen=True)
class Connecting:
    provider: str


@dataclass(frozen=True)
class Trouble:
    """Something that the operator should know, and that does not stop play."""

    text: str
