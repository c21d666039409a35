"""Running a player over a recording, with no engine."""

import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass

from combobot.agent.agent import load_agent
from combobot.agent.spec import AgentSpec
from combobot.view.moment import Moment
from combobot.view.recording import Entry, Recording
from combobot.world.controls import wrap_deg

# Processors round differently, so less than this is the same decision.
SAME_DEG = 0.5
SAME_SHARE = 0.05


@dataclass
class Stretch:
    """Successive tics in which the same two Combo-Actions disagree."""

    first_tic: int
    last_tic: int
    recorded: str
    replayed: str
    controls: list[str]  # those that differ


def replay(recording: Recording, player: AgentSpec) -> Iterator[tuple[Entry, Moment]]:
    """The frames followed from the recorded controls, so the player is told that it gave those."""
    agent = load_agent(player, recording.opening.seed)
    for observation, entry in recording:
        started = time.perf_counter()
        controls = agent.act(observation, given=entry.controls)
        tick_ms = 1000 * (time.perf_counter() - started)
        yield entry, Moment.of(agent, observation, controls, tick_ms)


class Comparison:
    def __init__(self) -> None:
        self.tics = self.differing_tics = 0
        self.stretches: list[Stretch] = []
        self._open: Stretch | None = None

    def add(self, entry: Entry, moment: Moment) -> None:
        self.tics += 1
        ours = asdict(moment.controls)
        names = [key for key, old in asdict(entry.controls).items() if _differ(key, old, ours[key])]
        if not names and entry.doing == moment.doing:
            self._open = None
            return
        self.differing_tics += 1
        stretch = self._open
        if stretch is None or (stretch.recorded, stretch.replayed) != (entry.doing, moment.doing):
            self._open = stretch = Stretch(entry.tic, entry.tic, entry.doing, moment.doing, [])
            self.stretches.append(stretch)
        stretch.last_tic, stretch.controls = entry.tic, sorted({*stretch.controls, *names})


def _differ(name: str, old: float, new: float) -> bool:
    if name.endswith("_deg"):
        return abs(wrap_deg(new - old)) > SAME_DEG
    return abs(new - old) > SAME_SHARE if name in ("forward", "right") else new != old
