"""Time the ace's tick beside another release's, on the same frames of a suite's maps.

python tests/long/measure_tick.py RELEASE/bin/python [SUITE] [TICS ON EACH MAP]

The other release runs `replay` too, so that function keeps to what 0.1.0 has.
"""

import json
import os
import pickle
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, fields
from functools import partial
from pathlib import Path

import numpy as np

from combobot.agent.agent import load_agent
from combobot.agent.spec import AgentSpec
from combobot.world.controls import Controls
from combobot.world.observation import BAND_SHAPE, FRAME_SHAPE, TICS_PER_SECOND, Observation, Status

FLAT_OUT_RUNS, PACED_RUNS = 5, 3
ONE_THREAD = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}


def record(suite, tics, folder):
    from combobot.arena.evaluation.suites import PreparedSuite
    from combobot.engine.process.parent import call_in_child
    from combobot.tools.bench import record_game

    course, games = PreparedSuite.prepare(suite, None, None, (), folder), []
    for number, name in enumerate(course.suite.maps):
        setup, player = course.setup(number, 0, 10), AgentSpec.checked("ace", None, "cpu")
        game = call_in_child(record_game, setup, player, tics, folder / name)
        games.append((game.path, [tuple(map(asdict, tic)) for tic in game.tics]))
    (folder / "games").write_bytes(pickle.dumps(games))


def replay(folder, models, period_s):
    agent = load_agent(AgentSpec.checked("ace", None if models == "default" else models, "cpu"), 0)
    frame, band = np.empty(FRAME_SHAPE, np.uint8), np.empty(BAND_SHAPE, np.uint8)
    known, times_ms, begun = [one.name for one in fields(Status)], [], time.perf_counter()
    for path, tics in pickle.loads((folder / "games").read_bytes()):
        agent.reset()
        with path.open("rb") as file:
            for tic, (status, controls) in enumerate(tics, 1):
                file.readinto(frame.data), file.readinto(band.data)
                now = Status(**{name: status[name] for name in known})
                seen = Observation(tic, frame, now, band=band if agent.rendering.sharp else None)
                given = Controls(**controls)
                time.sleep(max(0, begun + len(times_ms) * period_s - time.perf_counter()))
                started = time.perf_counter()
                agent.act(seen, given)
                times_ms.append(1000 * (time.perf_counter() - started))
    print(json.dumps([np.mean(times_ms), np.percentile(times_ms, 99)]))


def compare(pythons, folder, models, period_s, runs):
    """Each figure is the median of its runs. Flat out, the releases take turns.

    Paced, they run side by side, so that both meet the same disturbances of the machine.
    """
    words = __file__, "--replay", folder, models, str(period_s)
    run, commands = partial(subprocess.check_output, env=ONE_THREAD), [[p, *words] for p in pythons]
    with ThreadPoolExecutor(2 if period_s else 1) as pool:
        rounds = [list(map(json.loads, pool.map(run, commands))) for _ in range(runs)]
    ours, theirs = np.median(rounds, 0)
    for name, new, old in zip(("mean", "p99"), ours, theirs, strict=True):
        pace = "at 35 Hz" if period_s else "flat out"
        print(f"{models}, {pace}, {name}: {new:.3f} ms against {old:.3f}, or {new / old:.2f}")


if __name__ == "__main__" and sys.argv[1] == "--replay":
    replay(Path(sys.argv[2]), sys.argv[3], float(sys.argv[4]))
elif __name__ == "__main__":
    other, suite, tics = sys.argv[1:] + ["unknown", "700"][len(sys.argv) - 2 :]
    with tempfile.TemporaryDirectory() as scratch:
        record(suite, int(tics), Path(scratch))
        for models in ("default", "fast"):
            for pace in ((0, FLAT_OUT_RUNS), (1 / TICS_PER_SECOND, PACED_RUNS)):
                compare([sys.executable, other], Path(scratch), models, *pace)
