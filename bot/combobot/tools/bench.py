"""Timing the whole tick on real frames. These functions run in child processes."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import psutil

from combobot.agent.ace.policy import AcePolicy
from combobot.agent.agent import LoadedAgent, load_agent
from combobot.agent.combos.scheduler import Scheduler
from combobot.agent.spec import AgentSpec
from combobot.agent.vision.model import choose_runner
from combobot.agent.vision.sessions import WARM_UP_RUNS, Runner, blanks_for, open_session
from combobot.agent.vision.sight import NetworkSight
from combobot.engine.lockstep import lockstep_game
from combobot.engine.process import child
from combobot.engine.setup import Setup
from combobot.lockstep.loop import play_agent
from combobot.world.observation import (
    BAND_SHAPE,
    FRAME_SHAPE,
    TICS_PER_SECOND,
    Observation,
    Status,
)

PEER_S = 1.5
BUSY_SHARE = 0.02  # A thread counts as used if it took this share of the processor time.


@dataclass(frozen=True)
class RecordedFrames:
    """Frames wait in a file, so that they do not count as the player's memory."""

    path: Path
    statuses: tuple[Status, ...]
    sharp: bool  # Each frame is followed by its band.

    def __iter__(self) -> Iterator[Observation]:
        frame = np.empty(FRAME_SHAPE, np.uint8)
        band = np.empty(BAND_SHAPE, np.uint8) if self.sharp else None
        with self.path.open("rb") as file:
            for tic, status in enumerate(self.statuses, 1):
                file.readinto(frame.data)
                if band is not None:
                    file.readinto(band.data)
                yield Observation(tic, frame, status, band=band)


def record_frames(setup: Setup, player: AgentSpec, tics: int, path: Path) -> RecordedFrames:
    """Record the player's own game, leaving out the tics in which it is dead."""
    agent, statuses = load_agent(player, setup.seed), []
    with (
        lockstep_game(
            setup, with_truth=False, rendering=agent.rendering, hears=agent.profile.hears
        ) as game,
        path.open("wb") as file,
    ):
        for tick in play_agent(game, agent):
            if not tick.observation.status.dead:
                file.write(tick.observation.frame.tobytes())
                if tick.observation.band is not None:
                    file.write(tick.observation.band.tobytes())
                statuses.append(tick.observation.status)
            if len(statuses) == tics:
                break
    return RecordedFrames(path, tuple(statuses), agent.rendering.sharp)


def write_peers(folder: Path) -> dict[str, tuple[Path, float]]:
    """The peers are built with torch, so the export package offers them through an entry point."""
    return dict(entry_points(group="combobot.bench")["peers"].load()(folder))


def measure(
    player: AgentSpec,
    frames: RecordedFrames,
    launched_at: float,
    peers: Mapping[str, tuple[Path, float]],
) -> dict[str, Any]:
    agent = load_agent(player, seed=0)
    assert isinstance(agent.sight, NetworkSight)
    startup_s, process = time.time() - launched_at, psutil.Process()
    stages = _Stages(agent)
    before = {thread.id: thread.user_time + thread.system_time for thread in process.threads()}
    flat_out = _replay(agent, frames, stages, period_s=0.0)
    paced = _replay(agent, frames, stages, period_s=1 / TICS_PER_SECOND)
    used = [t.user_time + t.system_time - before.get(t.id, 0.0) for t in process.threads()]
    result = {
        **paced,
        "flat_out": flat_out,
        "tics": len(frames.statuses),
        "provider": agent.sight.provider,
        "threads": sum(seconds >= BUSY_SHARE * sum(used) for seconds in used),
        "startup_s": round(startup_s, 2),
        "memory_mb": round(process.memory_info().rss / 1e6),
        "gflop": sum(model.metadata.metrics.get("gflop", 0.0) for model in agent.sight.models),
    }
    if peers:
        result["peers"] = {name: _time_peer(*peer, player.device) for name, peer in peers.items()}
    return result


class _Stages:
    """Puts a stopwatch round each part of the tick."""

    def __init__(self, agent: LoadedAgent) -> None:
        self.times_ms: dict[str, list[float]] = defaultdict(list)
        self.total_ms = 0.0
        policy = agent.policy
        assert isinstance(policy, Scheduler | AcePolicy)
        chooser = policy.network if isinstance(policy, AcePolicy) else policy.chooser
        for stage, part, method in (
            ("detector", agent.sight, "find_boxes"),
            ("depth", agent.sight, "find_space"),
            ("memory", agent.memory, "follow"),
            ("supervisor", chooser, "choose"),
        ):
            setattr(part, method, self._timed(stage, getattr(part, method)))

    def _timed(self, stage: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*arguments: object) -> Any:
            started = time.perf_counter()
            result = function(*arguments)
            self.times_ms[stage].append(spent_ms := 1000 * (time.perf_counter() - started))
            self.total_ms += spent_ms
            return result

        return timed


def _replay(
    agent: LoadedAgent, frames: RecordedFrames, stages: _Stages, period_s: float
) -> dict[str, Any]:
    agent.reset()
    stages.times_ms.clear()
    ticks_ms, begun = [], time.perf_counter()
    for observation in frames:
        time.sleep(max(0.0, begun + observation.tic * period_s - time.perf_counter()))
        stages.total_ms, started = 0.0, time.perf_counter()
        agent.act(observation)
        ticks_ms.append(1000 * (time.perf_counter() - started))
        stages.times_ms["rest"].append(ticks_ms[-1] - stages.total_ms)
        if observation.tic % TICS_PER_SECOND == 0:
            child.report(observation.tic)
    return {
        "tick_ms": _percentiles(ticks_ms),
        "stages": {stage: _percentiles(times) for stage, times in stages.times_ms.items()},
        "frames_per_s": round(len(ticks_ms) / (time.perf_counter() - begun), 1),
    }


def _time_peer(path: Path, gflop: float, device: str) -> dict[str, float]:
    """Time a peer after a warm-up: the network alone, with none of the work around it."""
    runner = choose_runner(path, device, [Runner(open_session(path))])
    run = partial(runner, blanks_for(runner.session))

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
