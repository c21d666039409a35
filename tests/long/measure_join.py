"""Measure `bot join` against a separate `bot host`: its frags, its lag and what it costs.

The first guest's link may lose and delay packets. Flags after `--` go to `bot join`.

    PYTHONPATH=tests/support python tests/long/measure_join.py --guests 4 --minutes 1
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import psutil

from combobot.arena.evaluation.statistics import estimate
from combobot.arena.evaluation.suites import PreparedSuite
from harness import Harness, free_port
from link import Link


def play(setup, flags):
    """Print each guest's report, and return them."""
    port, peak_mb, engine_share = free_port(), 0.0, None
    with (
        tempfile.TemporaryDirectory() as folder,
        Link(port, flags.loss, flags.delay_ms / 1000) as link,
    ):
        box, wad = Harness(Path(folder)), ("--wad", setup.files.wad)
        rules = (
            "--map",
            setup.map,
            "--players",
            flags.guests,
            "--respawn-delay",
            flags.respawn_delay,
        )
        host = box.host(port, *wad, *rules, minutes=setup.rules.minutes, bots=8 - flags.guests)
        ports = link.port if flags.loss or flags.delay_ms else port, *[port] * (flags.guests - 1)
        joins = [
            box.join(one, *wad, "--name", f"guest{number}", *flags.join_flags)
            for number, one in enumerate(ports)
        ]
        while (first := joins[0].process).poll() is None:
            with suppress(psutil.Error):
                family = [first, *first.children(recursive=True)]
                peak_mb = max(peak_mb, sum(one.memory_info().rss for one in family) / 1e6)
                for engine in joins[0].engines():
                    engine_share = sum(engine.cpu_times()[:2]) / (
                        time.time() - engine.create_time()
                    )
            time.sleep(2)
        frags = {player["name"]: player["frags"] for player in host.result()["players"]}
        reports = [join.result() for join in joins]
    reports[0] |= {"peak_mb": peak_mb, "engine_share_of_a_core": engine_share}
    for report in reports:
        del report["ledger"]
        report["host_frags_per_10_minutes"] = frags[report["name"]] * 10 / setup.rules.minutes
        print(json.dumps({"map": setup.map, **report}), flush=True)
    return reports


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", choices=("validation", "unknown"), default="validation")
    parser.add_argument("--matches", type=int, default=8)
    parser.add_argument("--minutes", type=float)
    parser.add_argument("--loss", type=float, default=0.0, help="share of packets, each way")
    parser.add_argument("--delay-ms", type=float, default=0.0, help="each way")
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--guests", type=int, default=1, choices=range(1, 9), help="of 8 players")
    parser.add_argument("--respawn-delay", type=int, default=10)
    parser.add_argument("join_flags", nargs="*")
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(flags.workers) as pool:
        prepared = PreparedSuite.prepare(flags.suite, None, None, (), Path(scratch))
        setups = [prepared.setup(number, 0, flags.minutes) for number in range(flags.matches)]
        reports = [one for match in pool.map(play, setups, [flags] * len(setups)) for one in match]
    score = estimate([one["host_frags_per_10_minutes"] for one in reports])
    lags = Counter(one["lag_tics"] for one in reports)
    print(json.dumps({"frags_per_10_minutes": asdict(score), "reports_by_lag_tics": lags}))


if __name__ == "__main__":
    main()
