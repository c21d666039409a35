"""Timing the whole tick on real frames. These functions run in child processes."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import psutil

from combobot.agent.agent import LoadedAgent, load_agent
from combobot.agent.spec import AgentSpec
from combobot.agent.vision.model import choose_runner
from combobot.agent.vision.sessions import WARM_UP_RUNS, Runner, blanks_for, open_session
from combobot.agent.vision.sight import JointSight, NetworkSight
from combobot.engine.lockstep import lockstep_game
from combobot.engine.metronome import LEAST_LEAD_S
from combobot.engine.process import child
from combobot.engine.setup import Setup
from combobot.lockstep.loop import play_agent
from combobot.support.errors import CheckFailed
from combobot.world.controls import Controls
from combobot.world.observation import (
    BAND_SHAPE,
    FRAME_SHAPE,
    TICS_PER_SECOND,
    Observation,
    Status,
)

PEER_S = 1.5
BUSY_SHARE = 0.02  # A thread counts as used if it took this share of the processor time.
BUDGET_MS = 1000 / TICS_PER_SECOND
TICK_LIMIT_MS = 20.0  # The engine and the network need the rest of a tic.


@dataclass(frozen=True)
class RecordedGame:
    """Frames wait in a file, so that they do not count as the player's memory."""

    path: Path
    tics: tuple[tuple[Status, Controls], ...]
    sharp: bool  # Each frame is followed by its band.
    engine_ms: float  # The engine took this much processor time for a tic.

    def __iter__(self) -> Iterator[tuple[Observation, Controls]]:
        frame = np.empty(FRAME_SHAPE, np.uint8)
        band = np.empty(BAND_SHAPE, np.uint8) if self.sharp else None
        with self.path.open("rb") as file:
            for tic, (status, controls) in enumerate(self.tics, 1):
                file.readinto(frame.data)
                if band is not None:
                    file.readinto(band.data)
                yield Observation(tic, frame, status, band=band), controls


@dataclass(frozen=True)
class Verdict:
    """Whether a tick is fast enough for a match, and how many players fit on a core."""

    ok: bool
    budget_ms: float
    headroom_ms: float  # This much of a tic is left after 99 ticks in 100.
    players_per_core: int
    summary: str
    fix: str | None

    @classmethod
    def of(
        cls, mean_ms: float, p99_ms: float, processor_ms: float, engine_ms: float, fast: bool
    ) -> "Verdict":
        """Judge a tick at 35 Hz. `fast` says that the fast models are already in use."""
        ok, headroom_ms = p99_ms <= TICK_LIMIT_MS, BUDGET_MS - p99_ms
        players = int(TICK_LIMIT_MS / (processor_ms + engine_ms))
        summary = (
            f"{mean_ms:.1f} ms on average ({processor_ms:.1f} of processor time) and "
            f"{p99_ms:.1f} at p99 leave {headroom_ms:.1f} of a tic's {BUDGET_MS:.1f}. With "
            f"{engine_ms:.1f} ms for each engine, a core has room for {players} "
            f"player{'s' * (players != 1)}"
        )
        fixes = ["give the bot a core of its own", *["use --models fast"] * (not fast)]
        fix = None if ok else ", or ".join(fixes)
        return cls(ok, round(BUDGET_MS, 1), round(headroom_ms, 1), players, summary, fix)


def record_game(setup: Setup, player: AgentSpec, tics: int, path: Path) -> RecordedGame:
    """Record the player's own game, leaving out the tics in which it is dead."""
    agent, kept, played = load_agent(player, setup.seed), [], 0
    with (
        lockstep_game(
            setup, with_truth=False, rendering=agent.rendering, hears=agent.profile.hears
        ) as game,
        path.open("wb") as file,
    ):
        before_s = _engine_s()
        for tick in play_agent(game, agent):
            seen, played = tick.observation, played + 1
            if not seen.status.dead:
                file.write(seen.frame.tobytes())
                if seen.band is not None:
                    file.write(seen.band.tobytes())
                kept.append((seen.status, tick.controls))
            if len(kept) == tics:
                break
        if not kept:
            raise CheckFailed(f"the player was never alive on {setup.map}")
        engine_ms = 1000 * (_engine_s() - before_s) / played
    return RecordedGame(path, tuple(kept), agent.rendering.sharp, engine_ms)


def _engine_s() -> float:
    return sum(sum(engine.cpu_times()[:2]) for engine in psutil.Process().children())


def write_peers(folder: Path) -> dict[str, tuple[Path, float]]:
    """The peers are built with torch, so the export package offers them through an entry point."""
    return dict(entry_points(group="combobot.bench")["peers"].load()(folder))


def measure(
    player: AgentSpec,
    games: Sequence[RecordedGame],
    launched_at: float,
    peers: Mapping[str, tuple[Path, float]],
) -> dict[str, Any]:
    agent = load_agent(player, seed=0)
    assert isinstance(agent.sight, NetworkSight)
    startup_s, process, models = time.time() - launched_at, psutil.Process(), agent.sight.models
    stages = _Stages(agent)
    before = {thread.id: thread.user_time + thread.system_time for thread in process.threads()}
    flat_out = _replay(agent, games, stages, period_s=0.0)
    paced = _replay(agent, games, stages, period_s=1 / TICS_PER_SECOND)
    used = [t.user_time + t.system_time - before.get(t.id, 0.0) for t in process.threads()]
    # A guest's engine also spins from the tick of its clock until the host's move comes.
    engine_ms = round(fmean(game.engine_ms for game in games) + 1000 * LEAST_LEAD_S, 3)
    times_ms = paced["tick_ms"]["mean"], paced["tick_ms"]["p99"], paced["processor_ms"], engine_ms
    fast = isinstance(agent.sight, JointSight) and not agent.rendering.sharp
    result = {
        **paced,
        "flat_out": flat_out,
        "verdict": asdict(Verdict.of(*times_ms, fast)),
        "engine_ms": engine_ms,
        "tics": sum(len(game.tics) for game in games),
        "provider": agent.sight.provider,
        "int8": models[0].int8,
        "threads": sum(seconds >= BUSY_SHARE * sum(used) for seconds in used),
        "startup_s": round(startup_s, 2),
        "memory_mb": round(process.memory_info().rss / 1e6),
        "gflop": sum(model.metadata.metrics.get("gflop", 0.0) for model in models),
    }
    if peers:
        result["peers"] = {name: _time_peer(*peer, player.device) for name, peer in peers.items()}
    return result


class _Stages:
    """Puts a stopwatch round each part of the tick. A part's time leaves out the parts in it."""

    def __init__(self, agent: LoadedAgent) -> None:
        sight = agent.sight
        parts: list[tuple[str, object, str]] = [("sight", sight, "see")]
        if isinstance(sight, JointSight):
            held = {model.metadata.network for model in sight.models}
            inner = ("refiner", sight.detector, "refine"), ("sparks", sight, "judge_sparks")
            parts += (part for part in inner if part[0] in held)
        parts += ("memory", agent.memory, "follow"), ("policy", agent.policy, "act")
        self.spent_ms = {stage: 0.0 for stage, *_ in parts}
        for stage, part, method in parts:
            setattr(part, method, partial(self._timed, stage, getattr(part, method)))

    def _timed(self, stage: str, function: Callable[..., Any], *arguments: object) -> Any:
        before_ms, started = sum(self.spent_ms.values()), time.perf_counter()
        result = function(*arguments)
        whole_ms = 1000 * (time.perf_counter() - started)
        self.spent_ms[stage] += whole_ms - (sum(self.spent_ms.values()) - before_ms)
        return result


def _replay(
    agent: LoadedAgent, games: Sequence[RecordedGame], stages: _Stages, period_s: float
) -> dict[str, Any]:
    """Every stage has a time for every tic, so their means add up to the tick's."""
    rows: list[dict[str, float]] = []
    processor_s, begun = 0.0, time.perf_counter()
    for game in games:
        agent.reset()
        for observation, controls in game:
            time.sleep(max(0.0, begun + (len(rows) + 1) * period_s - time.perf_counter()))
            stages.spent_ms = dict.fromkeys(stages.spent_ms, 0.0)
            before_s, started = time.process_time(), time.perf_counter()
            agent.act(observation, controls)
            tick_ms = 1000 * (time.perf_counter() - started)
            processor_s += time.process_time() - before_s
            rows.append(stages.spent_ms | {"rest": tick_ms - sum(stages.spent_ms.values())})
            if len(rows) % TICS_PER_SECOND == 0:
                child.report(len(rows))
    return {
        "tick_ms": _percentiles([sum(row.values()) for row in rows]),
        "processor_ms": round(1000 * processor_s / len(rows), 3),
        "stages": {stage: _percentiles([row[stage] for row in rows]) for stage in rows[0]},
        "frames_per_s": round(len(rows) / (time.perf_counter() - begun), 1),
    }


def _time_peer(path: Path, gflop: float, device: str) -> dict[str, float]:
    """Time a peer after a warm-up: the network alone, with none of the work around it."""
    blanks = blanks_for(session := open_session(path))
    run = partial(choose_runner(path, device, [Runner(session)], blanks), blanks)

    def timed(period_s: float) -> dict[str, float]:
        times_ms, begun = list[float](), time.perf_counter()
        while len(times_ms) <= WARM_UP_RUNS or time.perf_counter() - begun < PEER_S:
            time.sleep(max(0.0, begun + len(times_ms) * period_s - time.perf_counter()))
            started = time.perf_counter()
            run()
            times_ms.append(1000 * (time.perf_counter() - started))
        child.report(path.name)
        return _percentiles(times_ms[WARM_UP_RUNS:])

    flat_out, paced = timed(0.0), timed(1 / TICS_PER_SECOND)
    rate = round(1000 * gflop / flat_out["p50"], 1)
    return {**flat_out, "paced_p50": paced["p50"], "gflop_per_s": rate}


def _percentiles(times_ms: Sequence[float]) -> dict[str, float]:
    p50, p99, most = np.percentile(times_ms, (50, 99, 100)).round(3).tolist()
    return {"p50": p50, "p99": p99, "max": most, "mean": round(fmean(times_ms), 3)}
