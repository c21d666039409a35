"""What the watchdog asks of its child, and what it hears back besides `Report`s."""

from dataclasses import dataclass

from combobot.agent.spec import AgentSpec
from combobot.client.report import Report
from combobot.engine.names import Address, Identity
from combobot.engine.setup import GameFiles
from combobot.world.observation import TICS_PER_SECOND


@dataclass(frozen=True)
class JoinRequest:
    address: Address
    identity: Identity
    files: GameFiles
    player: AgentSpec
    timeout_s: float  # The host must appear, and its lobby fill, within this time.
    synchronous: bool = False
    ticrate: int = TICS_PER_SECOND
    episodes: int = 1
    low_lag: bool = True  # Our engine's clock is kept just ahead of the host's.


@dataclass(frozen=True)
class Connecting:
    provider: str


@dataclass(frozen=True)
class EpisodeOver:
    """An episode has ended, and another is to follow."""

    report: Report


@dataclass(frozen=True)
class Notice:
    """Something that the operator should know, and that does not stop play."""

    text: str
