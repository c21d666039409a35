"""Measure `bot join` against a separate `bot host`, over a link that may lose and delay packets."""

import argparse
import json
import tempfile
import time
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
    port, peak_mb = free_port(), 0.0
    with (
        tempfile.TemporaryDirectory() as folder,
        Link(port, flags.loss, flags.delay_ms / 1000) as link,
    ):
        box, wad = Harness(Path(folder)), ("--wad", setup.files.wad)
        host = box.host(port, *wad, "--map", setup.map, minutes=setup.rules.minutes, bots=7)
        join = box.join(link.port if flags.loss or flags.delay_ms else port, *wad)
        while join.process.poll() is None:
            with suppress(psutil.Error):
                family = [join.process, *join.process.children(recursive=True)]
                peak_mb = max(peak_mb, sum(one.memory_info().rss for one in family) / 1e6)
            time.sleep(2)
        ours, scores = join.result(), host.result()["players"]
    (hosts_count,) = (player["frags"] for player in scores if player["name"] == ours["name"])
    print(json.dumps({"map": setup.map, "host_frags": hosts_count, "peak_mb": peak_mb, **ours}))
    return hosts_count * 10 / setup.rules.minutes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", choices=("validation", "unknown"), default="validation")
    parser.add_argument("--matches", type=int, default=8)
    parser.add_argument("--minutes", type=float)
    parser.add_argument("--loss", type=float, default=0.0, help="share of packets, each way")
    parser.add_argument("--delay-ms", type=float, default=0.0, help="each way")
    parser.add_argument("--workers", type=int, default=1)
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(flags.workers) as pool:
        prepared = PreparedSuite.prepare(flags.suite, None, None, (), Path(scratch))
        setups = [prepared.setup(number, 0, flags.minutes) for number in range(flags.matches)]
        scores = list(pool.map(play, setups, [flags] * len(setups)))
    print(json.dumps({"frags_per_10_minutes": asdict(estimate(scores))}))


if __name__ == "__main__":
    main()
