"""Running a player over a recording, with no engine."""

import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace

from combobot.agent.agent import load_agent
from combobot.agent.restraint import RestrainedAgent
from combobot.agent.spec import AgentSpec
from combobot.view.causes import Causes
from combobot.view.recording import RecordedTic, Recording
from combobot.view.snapshot import Snapshot
from combobot.world.controls import wrap_deg
from combobot.world.observation import TICS_PER_SECOND

# Processors round differently, so controls that are closer than this count as the same.
SAME_DEG = 0.5
SAME_SHARE = 0.05


@dataclass
class Stretch:
    """Successive tics that differ, in which each player kept doing the same thing."""

    first_tic: int
    last_tic: int
    recorded: str
    replayed: str
    controls: list[str]  # These are the names of the controls that differ.


@dataclass(frozen=True)
class Event:
    """A frag or a death, with the player's state just before it."""

    tic: int
    seconds: float  # This is the time on the match's clock.
    kind: str  # It is "frag", "death" or "suicide".
    cause: str  # It is our weapon, or what hit us, or "unknown".
    health: int
    weapon: str | None  # A player who is dead by the time its rocket hits has none.
    enemy_ranges_units: list[int]  # These are the enemies in view, the nearest first.
    doing: str  # This is what the recorded player did.
    killer: str | None  # This is the name of whoever scored in the tic of our death.


def replay(recording: Recording, player: AgentSpec) -> Iterator[tuple[RecordedTic, Snapshot]]:
    """The frames followed from the recorded controls, so the player is told that it gave those."""
    header, tic = recording.header, 0
    if "cuda" not in (player.device, header.arithmetic):
        player = replace(player, device=header.arithmetic)
    agent = load_agent(player, header.seed)
    restrained = RestrainedAgent(agent, header.team, header.may_look)
    for observation, entry in recording:
        if observation.tic < tic:  # The host has begun its next episode.
            agent.start_over()
        tic, started = observation.tic, time.perf_counter()
        controls = restrained.act(observation, given=entry.controls)
        tick_ms = 1000 * (time.perf_counter() - started)
        yield entry, Snapshot.of(agent, observation, controls, tick_ms)


class Review:
    """Gathers a replay's frags and deaths, and its differences from the recording."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.tics = self.differing_tics = 0
        self.stretches: list[Stretch] = []
        self._open: Stretch | None = None
        self._causes = Causes()
        self._before: tuple[RecordedTic, Snapshot] | None = None

    @property
    def summary(self) -> str:
        return f"{self.differing_tics} of {self.tics} tics differ"

    def add(self, entry: RecordedTic, snapshot: Snapshot, counts: bool = True) -> None:
        """A tic that does not count only serves as the one before the next."""
        happened = self._causes.follow(entry.status, snapshot.scene)
        if counts:
            self._compare(entry, snapshot)
            if self._before is not None:
                self.events += (_event_after(*self._before, entry, *one) for one in happened)
        self._before = entry, snapshot

    def _compare(self, entry: RecordedTic, snapshot: Snapshot) -> None:
        self.tics += 1
        ours = asdict(snapshot.controls)
        names = [key for key, old in asdict(entry.controls).items() if _differ(key, old, ours[key])]
        if not names and entry.doing == snapshot.doing:
            self._open = None
            return
        self.differing_tics += 1
        stretch = self._open
        if stretch is None or (stretch.recorded, stretch.replayed) != (entry.doing, snapshot.doing):
            self._open = stretch = Stretch(entry.tic, entry.tic, entry.doing, snapshot.doing, [])
            self.stretches.append(stretch)
        stretch.last_tic, stretch.controls = entry.tic, sorted({*stretch.controls, *names})


def _event_after(
    entry: RecordedTic, before: Snapshot, now: RecordedTic, kind: str, cause: str
) -> Event:
    weapon = before.scene.known.weapon if before.scene else None
    ranges = sorted(round(one.range_units) for one in before.scene.enemies) if before.scene else []
    seconds, health = round(now.tic / TICS_PER_SECOND, 2), entry.status.health
    killer = now.scorer if kind == "death" else None
    return Event(now.tic, seconds, kind, cause, health, weapon, ranges, entry.doing, killer)


def _differ(name: str, old: float, new: float) -> bool:
    if name.endswith("_deg"):
        return abs(wrap_deg(new - old)) > SAME_DEG
    return abs(new - old) > SAME_SHARE if name in ("forward", "right") else new != old
